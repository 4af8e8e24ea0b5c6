//! Tools for measuring how cost grows with the payload and with the state.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use webmcp_tool::{toolset, webmcp_tool};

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

toolset!(pub Rows: Table { echo, touch });
