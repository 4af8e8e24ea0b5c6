#![allow(unused)]

use webmcp_tool::*;

#[derive(schemars::JsonSchema)]
struct Point;

/// Docs.
#[webmcp_tool]
fn plot(point: Point) {}

toolset!(Tools { plot });

fn main() {}
