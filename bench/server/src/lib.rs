//! The types and the work that the servers share.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

#[derive(Serialize, JsonSchema)]
pub struct Sum {
    pub sum: i64,
}

#[derive(Deserialize, JsonSchema)]
pub struct Item {
    /// The product's code.
    #[schemars(length(min = 1, max = 8))]
    pub sku: String,
    #[schemars(range(min = 1, max = 10))]
    pub qty: u32,
    pub size: Option<Size>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Size {
    Small,
    Medium,
    Large,
}

#[derive(Deserialize, JsonSchema)]
pub struct Address {
    pub street: String,
    pub city: String,
    #[schemars(pattern("^[0-9]{5}$"))]
    pub zip: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Shipping {
    Standard,
    Express,
}

#[derive(Serialize, JsonSchema)]
pub struct Receipt {
    pub units: u32,
    pub delivered: bool,
    pub express: bool,
    pub note: Option<String>,
}

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Record {
    pub id: u32,
    pub name: String,
    pub score: f64,
}

#[derive(Serialize, JsonSchema)]
pub struct Records {
    pub records: Vec<Record>,
}

pub fn receipt(
    items: &[Item],
    address: Option<Address>,
    shipping: Shipping,
    note: Option<String>,
) -> Receipt {
    Receipt {
        units: items.iter().map(|item| item.qty).sum(),
        delivered: address.is_some(),
        express: matches!(shipping, Shipping::Express),
        note,
    }
}

pub fn wants_http() -> bool {
    std::env::args().any(|argument| argument == "http")
}

/// Serves on a loopback port, whose address it prints.
pub async fn serve(app: axum::Router) -> std::io::Result<()> {
    let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await?;
    println!("http://{}/", listener.local_addr()?);
    axum::serve(listener, app).await
}
