use webmcp_tool::{toolset, webmcp_tool};

struct Board;

fn size() -> u8 {
    1
}

impl Board {
    /// Docs.
    #[webmcp_tool]
    fn size() -> u8 {
        2
    }
}

toolset!(Tools: Board { Self::size });

fn main() {}
