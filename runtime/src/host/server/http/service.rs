use std::convert::Infallible;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::task::{Context, Poll};

use axum::BoxError;
use axum::body::{Body, Bytes, HttpBody};
use axum::http::Request;
use axum::http::header::{CACHE_CONTROL, HeaderValue, X_CONTENT_TYPE_OPTIONS};
use axum::http::request::Parts;
use axum::response::Response;
use futures_util::FutureExt as _;
use futures_util::future::BoxFuture;

use super::body::RequestBody;
use super::guard::Guard;
use super::mcp::{self, Mcp};
use super::{Refusal, page};
use crate::host::server::Served;

/// Runs the app's provider, and gives the tools as this request sees them.
pub(super) type Admit = dyn Fn(&mut Parts) -> BoxFuture<'_, Result<Served, Refusal>> + Send + Sync;

pub(super) enum Protocol {
    Mcp(Mcp),
    Page,
}

/// A tower service made by [`Endpoints`](super::Endpoints). Mount it with axum's `route_service`.
#[derive(Clone)]
pub struct Endpoint(Arc<Stages>);

struct Stages {
    guard: Guard,
    admit: Box<Admit>,
    protocol: Protocol,
}

impl Endpoint {
    pub(super) fn new(guard: Guard, admit: Box<Admit>, protocol: Protocol) -> Self {
        Self(Arc::new(Stages { guard, admit, protocol }))
    }
}

impl Stages {
    async fn handle(&self, mut request: Parts, body: RequestBody) -> Result<Response, Refusal> {
        self.guard.check(&request)?;
        let admitting = AssertUnwindSafe((self.admit)(&mut request)).catch_unwind();
        let served = admitting.await.map_err(|panic| {
            let formatted = panic.downcast_ref::<String>().map(String::as_str);
            let text = formatted.or_else(|| panic.downcast_ref().copied()).unwrap_or_default();
            Refusal::internal(format_args!("it panicked: {text}"))
        })??;
        match &self.protocol {
            Protocol::Mcp(mcp) => mcp.handle(served, request, body).await,
            Protocol::Page => page::handle(served, &request, body).await,
        }
    }

    async fn respond(&self, request: Request<Body>) -> Response {
        let (request, body) = request.into_parts();
        let mut response = match self.handle(request, RequestBody::new(body)).await {
            Ok(response) => response,
            Err(refusal) => refusal.into_response(match self.protocol {
                Protocol::Mcp(_) => mcp::error,
                Protocol::Page => page::error,
            }),
        };
        let headers = response.headers_mut();
        headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-store, no-transform"));
        headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
        response
    }
}

impl<B> tower_service::Service<Request<B>> for Endpoint
where
    B: HttpBody<Data = Bytes, Error: Into<BoxError>> + Send + 'static,
{
    type Response = Response;
    type Error = Infallible;
    type Future = BoxFuture<'static, Result<Response, Infallible>>;

    fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), Infallible>> {
        Poll::Ready(Ok(()))
    }

    fn call(&mut self, request: Request<B>) -> Self::Future {
        let (stages, request) = (Arc::clone(&self.0), request.map(Body::new));
        Box::pin(async move { Ok(stages.respond(request).await) })
    }
}
