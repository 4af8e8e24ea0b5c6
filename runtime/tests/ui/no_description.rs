#![allow(unused)]

use webmcp_tool::*;

#[webmcp_tool]
fn undocumented() {}

const EMPTY: &str = " ";

#[webmcp_tool(description = EMPTY)]
fn blank() {}

toolset!(Tools { undocumented, blank });

fn main() {}
