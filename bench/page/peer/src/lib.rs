//! The same eight tools on webmcp-rs.

#[path = "../../shop.rs"]
pub mod shop;

use std::future::ready;

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use shop::{Order, Record, Status};
use wasm_bindgen::prelude::{JsError, wasm_bindgen};
use webmcp::{Tool, ToolResult};

shop::types! {
    struct Add { a: i32, b: i32 }
    struct Greet { #[schemars(length(min = 1, max = 80))] name: String }
    struct PlaceOrder { order: Order }
    struct ImportRecords { records: Vec<Record> }
    struct ListRecords { count: u32 }
    struct Total { prices: Vec<f64> }
    struct Search { query: String, limit: Option<u32> }
    struct Advance { status: Status }
}

fn offer<A: DeserializeOwned + JsonSchema + 'static>(
    name: &str,
    description: &str,
    run: fn(A) -> Result<ToolResult, &'static str>,
) -> Result<(), JsError> {
    let handle =
        Tool::new(name).description(description).register_typed(move |it| ready(run(it)))?;
    std::mem::forget(handle);
    Ok(())
}

fn json(value: &impl Serialize) -> Result<ToolResult, &'static str> {
    Ok(ToolResult::json(value))
}

#[wasm_bindgen]
pub fn register() -> Result<(), JsError> {
    offer("add", "Adds two integers.", |it: Add| json(&it.a.wrapping_add(it.b)))?;
    offer("greet", "Greets someone by name.", |it: Greet| {
        Ok(ToolResult::text(format!("Hello, {}!", it.name)))
    })?;
    offer("place_order", "Places an order.", |it: PlaceOrder| json(&shop::receipt(it.order)))?;
    offer("import_records", "Imports records.", |it: ImportRecords| {
        json(&shop::summary(&it.records))
    })?;
    offer("list_records", "Lists records.", |it: ListRecords| {
        json(&(0..it.count).map(shop::record).collect::<Vec<_>>())
    })?;
    offer("total", "Adds up prices.", |it: Total| json(&it.prices.iter().sum::<f64>()))?;
    offer("search", "Finds records by name.", |it: Search| {
        json(&shop::search(&it.query, it.limit))
    })?;
    offer("advance", "Moves an order on.", |it: Advance| json(&shop::advance(it.status)?))
}
