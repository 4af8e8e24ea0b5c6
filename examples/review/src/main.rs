//! Serves the page and its tools. `ADDRESS`, `DATABASE` and `PUBLIC_HOST` configure it.

use std::env;
use std::error::Error;
use std::future::ready;

use axum::Router;
use axum::extract::Path;
use axum::http::StatusCode;
use review::{Context, Database, Review, Workspace};
use tokio::net::TcpListener;
use tokio::task::spawn_blocking;
use tower_http::services::ServeDir;
use webmcp_tool::http::{Endpoints, Refusal, ServeError};

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    tracing_subscriber::fmt().with_writer(std::io::stderr).init();
    let setting = |name, default: &str| env::var(name).unwrap_or_else(|_| default.to_owned());

    let database = Database::open(setting("DATABASE", "review.sqlite"))?;
    let app = routes(database, &setting("PUBLIC_HOST", "localhost"))?;
    let listener = TcpListener::bind(setting("ADDRESS", "127.0.0.1:3000")).await?;
    println!("Reviewing at http://{}/", listener.local_addr()?);
    Ok(axum::serve(listener, app).await?)
}

fn routes(database: Database, host: &str) -> Result<Router, ServeError> {
    let shared = database.clone();
    let workspace = Endpoints::providing(Workspace::new(), move |()| ready(Ok(shared.clone())))?
        .allow_host(host);

    let review =
        Endpoints::providing(Review::new(), move |Path(id)| context(database.clone(), id))?
            .visible(|context, _tool| context.comments_on)
            .allow_host(host);

    Ok(Router::new()
        .route_service("/mcp/contexts/{id}", review.mcp())
        .route_service("/tools/contexts/{id}", review.page())
        .route_service("/tools/workspace", workspace.page())
        .nest_service("/webmcp", ServeDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/webmcp")))
        .fallback_service(ServeDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/web"))))
}

/// An app with accounts would check here that the caller may see this context.
async fn context(database: Database, id: String) -> Result<Context, Refusal> {
    let found = spawn_blocking(move || Context::find(database, id)).await??;
    found.ok_or_else(|| Refusal::new(StatusCode::NOT_FOUND, "There is no such context."))
}
