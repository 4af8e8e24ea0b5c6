use webmcp_tool::{Provided, toolset, webmcp_tool};

pub struct User;

/// Pings.
#[webmcp_tool]
fn ping() {}

/// Greets.
#[webmcp_tool(scopes = ["greet"])]
fn greet(_user: Provided<User>) {}

toolset!(#[webmcp(server_only)] Secret { ping });
toolset!(#[webmcp(max_input_bytes = 100)] Strict { ping });
toolset!(Plain { ping });
toolset!(Greeting with User { greet });

toolset!(Public { ..Secret });
toolset!(Loose { ..Strict });
toolset!(Twice { ping, ..Plain });
toolset!(PartlyGuarded with User { ..Greeting, ping });

fn main() {}
