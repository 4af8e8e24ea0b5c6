//! The same tool as an MCP server on standard input and output.

#[tokio::main]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    webmcp_tool::mcp::serve_stdio(hello::Hello::new()).await?;
    Ok(())
}
