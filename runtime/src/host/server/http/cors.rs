//! Lets the pages of an origin that was given to `allow_origin` make requests and read the answers.
//!
//! It allows no cookies. An app that wants those has a CORS layer of its own in front.

use axum::http::header::{
    ACCESS_CONTROL_ALLOW_HEADERS, ACCESS_CONTROL_ALLOW_METHODS, ACCESS_CONTROL_ALLOW_ORIGIN,
    ACCESS_CONTROL_EXPOSE_HEADERS, ACCESS_CONTROL_MAX_AGE, ACCESS_CONTROL_REQUEST_HEADERS, VARY,
};
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, StatusCode};
use axum::response::{IntoResponse as _, Response};

pub(super) fn preflight(request: &Parts) -> Response {
    let allowed = [(ACCESS_CONTROL_ALLOW_METHODS, "POST"), (ACCESS_CONTROL_MAX_AGE, "600")];
    let mut response = (StatusCode::NO_CONTENT, allowed).into_response();
    // The app's own headers, and those of `x-mcp-header`, can have any name.
    for names in request.headers.get_all(ACCESS_CONTROL_REQUEST_HEADERS) {
        response.headers_mut().append(ACCESS_CONTROL_ALLOW_HEADERS, names.clone());
    }
    response
}

pub(super) fn allow(origin: HeaderValue, response: &mut HeaderMap) {
    let exposed = HeaderValue::from_static("Mcp-Session-Id, Retry-After, WWW-Authenticate");
    response.insert(ACCESS_CONTROL_ALLOW_ORIGIN, origin);
    response.insert(ACCESS_CONTROL_EXPOSE_HEADERS, exposed);
    response.append(VARY, HeaderValue::from_static("Origin"));
}
