#![allow(unused)]

use webmcp_tool::*;

/// Docs.
#[webmcp_tool]
fn ping() {}

toolset!(Empty {});
toolset!(NoBraces: u8);
toolset!(NoState { ping, Self::clear });
toolset!(#[webmcp(max_bytes = 10)] Unknown { ping });
toolset!(#[webmcp(max_depth = 500)] Deep { ping });

fn main() {}
