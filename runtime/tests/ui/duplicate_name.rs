#![allow(unused)]

use webmcp_tool::*;

/// Docs.
#[webmcp_tool]
fn search() {}

/// Docs.
#[webmcp_tool(name = "search")]
fn find() {}

mod old {
    /// Docs.
    #[webmcp_tool::webmcp_tool(name = "old_search")]
    pub fn search() {}
}

toolset!(SameName { search, find });
toolset!(SameKey { search, old::search });

fn main() {}
