//! Tools for measuring how cost grows with the payload and with the state.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use wasm_bindgen::prelude::*;
use webmcp_tool::{Call, Progress, toolset, webmcp_tool};

#[derive(Deserialize, Serialize, JsonSchema)]
pub struct Row {
    id: u32,
    text: String,
}

#[derive(Default, Deserialize, Serialize, JsonSchema)]
pub struct Table {
    rows: Vec<Row>,
    writes: u32,
}

/// Returns the rows that it is given.
#[webmcp_tool(read_only)]
pub fn echo(rows: Vec<Row>) -> Vec<Row> {
    rows
}

/// Makes the smallest possible change.
#[webmcp_tool]
pub fn touch(table: &mut Table) -> u32 {
    table.writes += 1;
    table.writes
}

/// Does that, and calls JavaScript.
#[webmcp_tool]
pub fn stamp(table: &mut Table) -> f64 {
    table.writes += 1;
    now()
}

/// Does that, and takes the memory's buffer, which no journal can follow.
#[webmcp_tool]
pub fn expose(table: &mut Table) -> u32 {
    table.writes += 1;
    size_of(&wasm_bindgen::memory())
}

/// Panics.
#[webmcp_tool]
pub fn crash(table: &mut Table) {
    table.rows.pop();
    panic!("crash");
}

/// Says that it has begun, and then runs until its worker is stopped.
#[webmcp_tool]
pub fn spin(table: &mut Table, call: Call) {
    call.progress(Progress::new(0));
    loop {
        table.writes = std::hint::black_box(table.writes);
    }
}

/// Adds rows, each of which takes 53 bytes of JSON.
#[webmcp_tool]
pub fn add_rows(table: &mut Table, count: u32) {
    let row = |id| Row { id: 100_000 + id, text: "Größe und Gewicht, geprüft".to_owned() };
    table.rows.extend((0..count).map(row));
}

#[wasm_bindgen(inline_js = "export const size_of = (memory) => memory.buffer.byteLength;")]
extern "C" {
    fn size_of(memory: &JsValue) -> u32;
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = Date)]
    fn now() -> f64;
}

toolset!(pub Rows: Table { echo, touch, stamp, expose, crash, spin, add_rows });
