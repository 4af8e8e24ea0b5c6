use webmcp_tool::{toolset, webmcp_tool};

mod tools {
    /// Pings.
    #[webmcp_tool::webmcp_tool]
    pub fn ping() {}
}

#[allow(unused_imports)]
use tools::ping;

struct Board;

impl Board {
    /// Clears.
    #[webmcp_tool]
    fn clear(&mut self) {}

    /// Has no attribute.
    fn size(&self) {}
}

toolset!(Tools: Board { ping, Self::clear, Self::size });

fn main() {}
