//! Serves on stdio, or with the argument `http` on a loopback port. It is rmcp at its cheapest: the
//! router is stored, and HTTP has no sessions and answers in plain JSON.

use std::sync::Arc;

use rmcp::handler::server::router::tool::ToolRouter;
use rmcp::handler::server::wrapper::Parameters;
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use rmcp::{Json, ServerHandler, ServiceExt as _, tool, tool_handler, tool_router};
use schemars::JsonSchema;
use serde::Deserialize;
use server_bench::{Address, Item, Receipt, Record, Records, Shipping, Sum, receipt};

#[derive(Deserialize, JsonSchema)]
struct Add {
    a: i32,
    b: i32,
}

#[derive(Deserialize, JsonSchema)]
struct Order {
    /// What to buy.
    #[schemars(length(min = 1))]
    items: Vec<Item>,
    address: Option<Address>,
    shipping: Shipping,
    note: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
struct Echo {
    records: Vec<Record>,
}

#[derive(Clone)]
struct Bench(Arc<ToolRouter<Self>>);

#[tool_router]
impl Bench {
    #[tool(description = "Adds two integers.")]
    async fn add(&self, Parameters(Add { a, b }): Parameters<Add>) -> Json<Sum> {
        Json(Sum { sum: i64::from(a) + i64::from(b) })
    }

    #[tool(description = "Adds two integers, in a function that may block.")]
    fn add_sync(&self, Parameters(Add { a, b }): Parameters<Add>) -> Json<Sum> {
        Json(Sum { sum: i64::from(a) + i64::from(b) })
    }

    #[tool(description = "Places an order.")]
    async fn place_order(&self, Parameters(order): Parameters<Order>) -> Json<Receipt> {
        Json(receipt(&order.items, order.address, order.shipping, order.note))
    }

    #[tool(description = "Gives the records back.")]
    async fn echo(&self, Parameters(Echo { records }): Parameters<Echo>) -> Json<Records> {
        Json(Records { records })
    }
}

#[tool_handler(router = self.0)]
impl ServerHandler for Bench {}

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let bench = Bench(Arc::new(Bench::tool_router()));
    if !server_bench::wants_http() {
        bench.serve(rmcp::transport::stdio()).await?.waiting().await?;
        return Ok(());
    }
    let config = StreamableHttpServerConfig::default()
        .with_legacy_session_mode(false)
        .with_json_response(true);
    let sessions = Arc::new(NeverSessionManager::default());
    let service = StreamableHttpService::new(move || Ok(bench.clone()), sessions, config);
    Ok(server_bench::serve(axum::Router::new().route_service("/mcp", service)).await?)
}
