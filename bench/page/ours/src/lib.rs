//! Eight tools on webmcp-tool.

#[path = "../../shop.rs"]
pub mod shop;

use shop::{Order, Receipt, Record, Status, Summary};
use webmcp_tool::{toolset, webmcp_tool};

/// Adds two integers.
#[webmcp_tool(read_only)]
pub fn add(a: i32, b: i32) -> i32 {
    a.wrapping_add(b)
}

/// Greets someone by name.
#[webmcp_tool(read_only)]
pub fn greet(#[schemars(length(min = 1, max = 80))] name: &str) -> String {
    format!("Hello, {name}!")
}

/// Places an order.
#[webmcp_tool]
pub fn place_order(order: Order) -> Receipt {
    shop::receipt(order)
}

/// Imports records.
#[webmcp_tool]
pub fn import_records(records: &[Record]) -> Summary {
    shop::summary(records)
}

/// Lists records.
#[webmcp_tool(read_only)]
pub fn list_records(count: u32) -> Vec<Record> {
    (0..count).map(shop::record).collect()
}

/// Adds up prices.
#[webmcp_tool(read_only)]
pub fn total(prices: &[f64]) -> f64 {
    prices.iter().sum()
}

/// Finds records by name.
#[webmcp_tool(read_only)]
pub fn search(query: &str, limit: Option<u32>) -> Vec<Record> {
    shop::search(query, limit)
}

/// Moves an order on.
#[webmcp_tool]
pub fn advance(status: Status) -> Result<Status, &'static str> {
    shop::advance(status)
}

toolset!(pub Shop { add, greet, place_order, import_records, list_records, total, search, advance });
