//! Where an HTTP request was sent.

use axum::extract::OriginalUri;
use axum::http::request::Parts;

/// The path and query that the client asked for, which are the same at every replica.
pub(crate) fn address(request: &Parts) -> String {
    let uri = request.extensions.get().map_or(&request.uri, |OriginalUri(uri)| uri);
    uri.path_and_query().map(ToString::to_string).unwrap_or_default()
}
