//! Serves on stdio, or with the argument `http` on a loopback port.

use server_bench::{Address, Item, Receipt, Record, Records, Shipping, Sum, receipt};
use turbomcp::prelude::*;

#[derive(Clone)]
struct Bench;

#[server(name = "bench", version = "0.0.0")]
impl Bench {
    /// Adds two integers.
    #[tool]
    async fn add(&self, a: i32, b: i32) -> Json<Sum> {
        Json(Sum { sum: i64::from(a) + i64::from(b) })
    }

    /// The same, since its tools must be async.
    #[tool]
    async fn add_sync(&self, a: i32, b: i32) -> Json<Sum> {
        Json(Sum { sum: i64::from(a) + i64::from(b) })
    }

    /// Places an order.
    #[tool]
    async fn place_order(
        &self,
        items: Vec<Item>,
        address: Option<Address>,
        shipping: Shipping,
        note: Option<String>,
    ) -> Json<Receipt> {
        Json(receipt(&items, address, shipping, note))
    }

    /// Gives the records back.
    #[tool]
    async fn echo(&self, records: Vec<Record>) -> Json<Records> {
        Json(Records { records })
    }
}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    if !server_bench::wants_http() {
        return Ok(Bench.run_stdio().await?);
    }
    Ok(server_bench::serve(Bench.builder().into_axum_router()).await?)
}
