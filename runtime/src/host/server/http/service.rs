use std::convert::Infallible;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;
use std::task::{Context, Poll};

use axum::BoxError;
use axum::body::{Body, Bytes, HttpBody};
use axum::http::header::{CACHE_CONTROL, HeaderValue, X_CONTENT_TYPE_OPTIONS};
use axum::http::request::Parts;
use axum::http::{Method, Request};
use axum::response::Response;
use futures_util::FutureExt as _;
use futures_util::future::BoxFuture;

use super::body::RequestBody;
use super::guard::Guard;
use super::mcp::{self, Exchange};
use super::oauth::OAuth;
use super::{Refusal, caller, cors, page};
use crate::host::server::log;
use crate::host::server::mcp::in_flight::InFlight;
use crate::host::server::served::Served;

/// Runs the app's provider. Gives the tools as this request sees them, and who the app says it is from.
pub(super) type Admit =
    dyn Fn(&mut Parts) -> BoxFuture<'_, Result<(Served, Option<String>), Refusal>> + Send + Sync;

pub(super) enum Protocol {
    Mcp(Arc<InFlight>),
    Page,
    Metadata,
}

/// A tower service made by [`Endpoints`](super::Endpoints). Mount it with axum's `route_service`.
#[derive(Clone)]
pub struct Endpoint(pub(super) Arc<Stages>);

pub(super) struct Stages {
    pub guard: Guard,
    pub oauth: Option<Arc<OAuth>>,
    pub admit: Box<Admit>,
    pub protocol: Protocol,
}

impl Stages {
    async fn handle(&self, request: &mut Parts, body: RequestBody) -> Result<Response, Refusal> {
        self.guard.check_site(request)?;
        if request.method == Method::OPTIONS && self.guard.allowed_origin(request).is_some() {
            return Ok(cors::preflight(request));
        }
        Guard::check_form(request)?;
        let (served, identity) = (self.admit)(request).await?;
        match &self.protocol {
            Protocol::Mcp(in_flight) => {
                let route = caller::route(request, identity);
                Exchange::new(in_flight, served, route, request).handle(body).await
            }
            _ => Box::pin(page::handle(served, request, body)).await,
        }
    }

    async fn respond(&self, request: Request<Body>) -> Response {
        let (mut request, body) = request.into_parts();
        if let (Protocol::Metadata, Some(oauth)) = (&self.protocol, &self.oauth) {
            return oauth.metadata(&request);
        }
        let origin = self.guard.allowed_origin(&request);
        let challenge = self.oauth.as_ref().map(|oauth| oauth.challenge(&request));
        let handling =
            AssertUnwindSafe(self.handle(&mut request, RequestBody::new(body))).catch_unwind();
        let handled = handling.await.unwrap_or_else(|panic| {
            Err(Refusal::internal(format_args!("it panicked: {}", log::panic_text(&*panic))))
        });
        let mut response = handled.unwrap_or_else(|refusal| {
            refusal.into_response(match self.protocol {
                Protocol::Mcp(_) => mcp::error,
                _ => page::error,
            })
        });
        if let Some(challenge) = challenge {
            challenge.add_to(&mut response);
        }
        let headers = response.headers_mut();
        headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-store, no-transform"));
        headers.insert(X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
        if let Some(origin) = origin {
            cors::allow(origin, headers);
        }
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
