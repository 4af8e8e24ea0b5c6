#![allow(unused)]

use webmcp_tool::*;

struct Board;

impl Board {
    /// Docs.
    #[webmcp_tool(read_only)]
    fn clear(&mut self) {}
}

/// Docs.
#[webmcp_tool(read_only, destructive)]
fn erase() {}

/// Docs.
#[webmcp_tool(destructive)]
fn look(board: ReadOnly<Board>) {}

toolset!(Tools: Board { Self::clear, erase, look });

fn main() {}
