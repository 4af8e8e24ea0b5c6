//! The routes, and the providers that decide who may use them.

use std::error::Error;
use std::sync::Arc;

use axum::Router;
use axum::extract::{Path, State};
use axum::http::request::Parts;
use axum::http::{StatusCode, Uri};
use tokio::net::TcpListener;
use tower_http::services::ServeDir;
use webmcp_tool::Servable;
use webmcp_tool::http::{Endpoints, Refusal, signal};

use crate::{Account, Context, Database, Review, Tokens, Workspace, hooks};

pub struct App {
    pub database: Database,
    pub tokens: Tokens,
    pub calls_per_minute: u32,
}

/// Returns after Ctrl-C or SIGTERM, once the running calls have ended.
pub async fn serve(app: App, listener: TcpListener) -> Result<(), Box<dyn Error>> {
    let app = Arc::new(app);
    let workspace = Endpoints::providing_with_state(Workspace::new(), app.clone(), sign_in)?;
    let workspace = protect(workspace, &app, |(account, _)| account)?;
    let review = Endpoints::providing_with_state(Review::new(), app.clone(), open_context)?
        .visible(|(_, _, context), _tool| context.comments_on);
    let review = protect(review, &app, |(account, ..)| account)?;

    let routes = Router::new()
        .route_service("/mcp/contexts/{id}", review.mcp())
        .route_service("/tools/contexts/{id}", review.page())
        .route_service("/tools/workspace", workspace.page())
        .route_service("/.well-known/oauth-protected-resource/{*path}", review.metadata())
        .nest_service("/webmcp", ServeDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/webmcp")))
        .fallback_service(ServeDir::new(concat!(env!("CARGO_MANIFEST_DIR"), "/web")));

    let (review, workspace) = (review.shutdown_on(signal()), workspace.shutdown_on(signal()));
    let stopped = async {
        tokio::join!(review, workspace);
    };
    println!("Reviewing at http://{}/", listener.local_addr()?);
    Ok(axum::serve(listener, routes).with_graceful_shutdown(stopped).await?)
}

/// Gives both toolsets the same rules. `account` finds the caller among the provided values.
fn protect<T: Servable>(
    endpoints: Endpoints<T>,
    app: &App,
    account: fn(&T::Provided) -> &Account,
) -> Result<Endpoints<T>, Box<dyn Error>> {
    let (origin, per_minute) = (&app.tokens.audience, app.calls_per_minute);
    Ok(endpoints
        .allow_host(origin.parse::<Uri>()?.host().ok_or("The public URL has no host.")?)
        .oauth(origin, [&app.tokens.issuer])
        .identify(move |provided| account(provided).name.clone())
        .scopes(move |provided, scope| account(provided).scopes.iter().any(|it| it == scope))
        // The first is outermost, so the log has the calls that the limit refuses.
        .around(hooks::audit)
        .around(move |call, next| hooks::limit(per_minute, call, next)))
}

async fn sign_in(
    (State(app), request): (State<Arc<App>>, Parts),
) -> Result<(Account, Database), Refusal> {
    Ok((app.tokens.verify(&request)?, app.database.clone()))
}

/// The token is checked first, so that a stranger cannot learn which contexts exist.
async fn open_context(
    (State(app), request, Path(id)): (State<Arc<App>>, Parts, Path<String>),
) -> Result<(Account, Database, Context), Refusal> {
    let account = app.tokens.verify(&request)?;
    let found = app.database.run(|db| Context::find(db, id)).await?;
    let context =
        found.ok_or_else(|| Refusal::new(StatusCode::NOT_FOUND, "There is no such context."))?;
    Ok((account, app.database.clone(), context))
}
