//! Serves on stdio, or with the argument `http` on a loopback port.

use server_bench::{Address, Item, Receipt, Record, Records, Shipping, Sum, receipt};
use webmcp_tool::http::{Endpoints, ServeError};
use webmcp_tool::{toolset, webmcp_tool};

/// Adds two integers.
#[webmcp_tool]
async fn add(a: i32, b: i32) -> Sum {
    Sum { sum: i64::from(a) + i64::from(b) }
}

/// Adds two integers, in a function that may block.
#[webmcp_tool]
fn add_sync(a: i32, b: i32) -> Sum {
    Sum { sum: i64::from(a) + i64::from(b) }
}

/// Places an order.
#[webmcp_tool]
async fn place_order(
    /// What to buy.
    #[schemars(length(min = 1))]
    items: Vec<Item>,
    address: Option<Address>,
    shipping: Shipping,
    note: Option<String>,
) -> Receipt {
    receipt(&items, address, shipping, note)
}

/// Gives the records back.
#[webmcp_tool]
async fn echo(records: Vec<Record>) -> Records {
    Records { records }
}

toolset!(
    #[webmcp(server_only, max_result_bytes = 8_000_000)]
    Bench { add, add_sync, place_order, echo }
);

#[tokio::main]
async fn main() -> Result<(), ServeError> {
    if !server_bench::wants_http() {
        return webmcp_tool::mcp::serve_stdio(Bench::new()).await;
    }
    let bench = Endpoints::new(Bench::new())?;
    let app =
        axum::Router::new().route_service("/mcp", bench.mcp()).route_service("/page", bench.page());
    Ok(server_bench::serve(app).await?)
}
