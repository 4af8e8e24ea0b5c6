//! What HTTP alone costs: it answers each request with its own body.

use axum::body::Bytes;
use axum::routing::post;

#[tokio::main]
async fn main() -> std::io::Result<()> {
    server_bench::serve(axum::Router::new().route("/mcp", post(async |body: Bytes| body))).await
}
