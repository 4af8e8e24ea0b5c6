#![allow(unused)]

use webmcp_tool::*;

/// Docs.
#[webmcp_tool]
fn show<T: ToString>(value: T) {}

/// Docs.
#[webmcp_tool]
fn take(value: impl ToString) {}

/// Docs.
#[webmcp_tool]
fn give() -> impl ToString {
    1
}

toolset!(Tools { show, take, give });

fn main() {}
