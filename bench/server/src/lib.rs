//! The types and the work that both servers share.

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
