#![allow(unused)]

use webmcp_tool::*;

/// Docs.
#[webmcp_tool(name = "pin note")]
fn spaced() {}

/// Docs.
#[webmcp_tool]
fn größe() {}

/// Docs.
#[webmcp_tool]
fn constructor() {}

toolset!(Tools { spaced, größe, constructor });

fn main() {}
