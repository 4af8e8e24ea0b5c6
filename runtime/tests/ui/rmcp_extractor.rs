use webmcp_tool::webmcp_tool;

struct RoleServer;
struct RequestContext<R>(R);
type JsonObject = serde_json::Map<String, serde_json::Value>;

/// Takes the context.
#[webmcp_tool]
fn first(_context: RequestContext<RoleServer>) {}

/// Takes every argument.
#[webmcp_tool]
fn second(_arguments: JsonObject) {}

/// Has a scope that would break its header.
#[webmcp_tool(scopes = ["read write"])]
fn third() {}

fn main() {}
