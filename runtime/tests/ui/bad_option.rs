#![allow(unused)]

use webmcp_tool::*;

/// Docs.
#[webmcp_tool(readonly)]
fn unknown() {}

/// Docs.
#[webmcp_tool(confirm, confirm)]
fn repeated() {}

/// Docs.
#[webmcp_tool(name = pin, idempotent = "yes", rename_all = "camel")]
fn wrong_values() {}

/// Docs.
#[webmcp_tool(timeout_ms = 0)]
fn no_time() {}

/// Docs.
#[webmcp_tool]
struct NotAFunction;

fn main() {}
