use webmcp_tool::{toolset, webmcp_tool};

/// Greets someone by name.
#[webmcp_tool(read_only)]
pub fn say_hello(
    /// Who to greet.
    #[schemars(length(min = 1, max = 80))]
    name: &str,
) -> String {
    format!("Hello, {name}!")
}

toolset!(pub Hello { say_hello });
