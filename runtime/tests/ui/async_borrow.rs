#![allow(unused)]

use webmcp_tool::*;

struct Board;

impl Board {
    /// Docs.
    #[webmcp_tool]
    async fn save(&mut self) {}
}

/// Docs.
#[webmcp_tool]
async fn wait(board: ReadOnly<Board>, again: webmcp_tool::Shared<Board>) {}

toolset!(Tools: Board { Self::save, wait });

fn main() {}
