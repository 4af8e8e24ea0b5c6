//! Serves on stdio with the macro's default router, or with the argument `stored` a stored one.

use rmcp::handler::server::router::tool::ToolRouter;
use rmcp::handler::server::wrapper::Parameters;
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

macro_rules! tools {
    ($server:ident) => {
        #[tool_router]
        impl $server {
            #[tool(description = "Adds two integers.")]
            fn add(&self, Parameters(Add { a, b }): Parameters<Add>) -> Json<Sum> {
                Json(Sum { sum: i64::from(a) + i64::from(b) })
            }

            #[tool(description = "Places an order.")]
            fn place_order(&self, Parameters(order): Parameters<Order>) -> Json<Receipt> {
                Json(receipt(&order.items, order.address, order.shipping, order.note))
            }

            #[tool(description = "Gives the records back.")]
            fn echo(&self, Parameters(Echo { records }): Parameters<Echo>) -> Json<Records> {
                Json(Records { records })
            }
        }
    };
}

struct Rebuilt;
tools!(Rebuilt);

#[tool_handler]
impl ServerHandler for Rebuilt {}

struct Stored(ToolRouter<Self>);
tools!(Stored);

#[tool_handler(router = self.0)]
impl ServerHandler for Stored {}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let stdio = rmcp::transport::stdio();
    if std::env::args().nth(1).as_deref() == Some("stored") {
        Stored(Stored::tool_router()).serve(stdio).await?.waiting().await?;
    } else {
        Rebuilt.serve(stdio).await?.waiting().await?;
    }
    Ok(())
}
