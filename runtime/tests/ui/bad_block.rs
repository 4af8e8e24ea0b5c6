use webmcp_tool::{webmcp_tool, webmcp_tools};

pub struct Board;

#[webmcp_tools]
impl Board {
    /// Counts.
    #[webmcp_tool]
    fn count(&self) -> u32 {
        0
    }
}

#[webmcp_tools(pub Empty)]
impl Board {
    fn helper(&self) {}
}

#[webmcp_tools(pub Hidden)]
impl Board {
    /// Clears.
    #[cfg_attr(any(), webmcp_tool)]
    fn clear(&mut self) {}
}

#[webmcp_tools(pub OfTrait)]
impl Default for Board {
    fn default() -> Self {
        Self
    }
}

#[webmcp_tools(pub OfFunction)]
fn free() {}

fn main() {}
