//! What a request's head says about its caller.

use std::fmt::Write as _;

use axum::extract::OriginalUri;
use axum::http::header::{AUTHORIZATION, COOKIE};
use axum::http::request::Parts;
use axum::http::{HeaderName, Uri};

use super::headers::text;
use crate::host::server::log::Trace;
use crate::host::server::mcp::call::Route;

/// Where apps look for credentials.
static CREDENTIALS: [HeaderName; 3] = [AUTHORIZATION, COOKIE, HeaderName::from_static("x-api-key")];

static TRACE: [HeaderName; 3] = [
    HeaderName::from_static("traceparent"),
    HeaderName::from_static("tracestate"),
    HeaderName::from_static("baggage"),
];

/// The address that the client asked for, which is the same at every replica.
pub(super) fn address(request: &Parts) -> &Uri {
    request.extensions.get().map_or(&request.uri, |OriginalUri(uri)| uri)
}

/// Without an `identity` from the app, callers are told apart by their credentials.
pub(in crate::host::server) fn route(request: &Parts, identity: Option<String>) -> Route {
    let mut caller = address(request).path_and_query().map_or("", |it| it.as_str()).to_owned();
    match identity {
        Some(identity) => caller.extend(["\n", &identity]),
        None => {
            for value in CREDENTIALS.iter().flat_map(|name| request.headers.get_all(name)) {
                let _ = write!(caller, "\n{}", String::from_utf8_lossy(value.as_bytes()));
            }
        }
    }
    Route::Http(caller.into())
}

pub(super) fn trace(request: &Parts) -> Trace {
    let [traceparent, tracestate, baggage] =
        TRACE.each_ref().map(|name| Some(text(request.headers.get(name)?).to_owned()));
    Trace { traceparent, tracestate, baggage }
}
