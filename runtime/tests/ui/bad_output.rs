#![allow(unused)]

use webmcp_tool::*;

#[derive(serde::Serialize)]
struct NoSchema;

#[derive(schemars::JsonSchema)]
struct NoSerialize;

struct NoDisplay;

/// Docs.
#[webmcp_tool]
fn first() -> Result<Vec<NoSchema>, String> {
    Ok(Vec::new())
}

/// Docs.
#[webmcp_tool]
async fn second() -> NoSerialize {
    NoSerialize
}

/// Docs.
#[webmcp_tool]
fn third() -> Result<u8, NoDisplay> {
    Ok(1)
}

toolset!(Tools { first, second, third });

fn main() {}
