use webmcp_tool::{Provided, toolset, webmcp_tool};

pub struct User;

/// Greets.
#[webmcp_tool]
fn greet(_user: Provided<User>) {}

toolset!(Greeting with User { greet });

toolset!(Unprovided { ..Greeting });
toolset!(NotClone with User, u8 { greet });

fn main() {}
