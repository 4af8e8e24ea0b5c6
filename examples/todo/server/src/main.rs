//! The same tools, as an MCP server on standard input and output.

use todo_tools::Todos;
use webmcp_tool::mcp::{ServeError, serve_stdio};

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), ServeError> {
    serve_stdio(Todos::new()).await
}
