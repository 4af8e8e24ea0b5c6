#![allow(unused)]

use webmcp_tool::*;

struct Board;

impl Board {
    /// Docs.
    #[webmcp_tool]
    fn consume(self) {}
}

/// Docs.
#[webmcp_tool]
fn unnamed((x, y): (u8, u8)) {}

/// Docs.
#[webmcp_tool]
fn nested(words: Vec<&str>) {}

/// Docs.
#[webmcp_tool]
fn in_place(items: &mut [u8]) {}

/// Docs.
#[webmcp_tool]
fn twice(board: &mut Board, name: &String) {}

/// Docs.
#[webmcp_tool]
fn handled(board: &Board);

fn main() {}
