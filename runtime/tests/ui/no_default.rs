#![allow(unused)]

use webmcp_tool::*;

struct Board;

/// Docs.
#[webmcp_tool]
fn clear(board: &mut Board) {}

toolset!(Notes: Board { clear });

fn main() {
    let notes = Notes::new();
}
