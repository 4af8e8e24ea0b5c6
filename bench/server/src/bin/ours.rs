//! Serves on stdio, or with the argument `http` on a loopback port.

use server_bench::{Address, Item, Receipt, Record, Records, Shipping, Sum, receipt};
use webmcp_tool::http::{Endpoints, ServeError};
use webmcp_tool::{toolset, webmcp_tool};

/// Adds two integers.
#[webmcp_tool]
fn add(a: i32, b: i32) -> Sum {
    Sum { sum: i64::from(a) + i64::from(b) }
}

/// Places an order.
#[webmcp_tool]
fn place_order(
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
fn echo(records: Vec<Record>) -> Records {
    Records { records }
}

toolset!(
    #[webmcp(server_only, max_result_bytes = 8_000_000)]
    Bench { add, place_order, echo }
);

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), ServeError> {
    if std::env::args().nth(1).as_deref() != Some("http") {
        return webmcp_tool::mcp::serve_stdio(Bench::new()).await;
    }
    let bench = Endpoints::new(Bench::new())?;
    let app =
        axum::Router::new().route_service("/mcp", bench.mcp()).route_service("/page", bench.page());
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    println!("http://{}/", listener.local_addr()?);
    Ok(axum::serve(listener, app).await?)
}
