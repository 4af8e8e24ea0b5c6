#![allow(unused)]

use webmcp_tool::*;

#[derive(serde::Deserialize)]
struct Point;

/// Docs.
#[webmcp_tool]
fn plot(point: Point) {}

toolset!(Tools { plot });

fn main() {}
