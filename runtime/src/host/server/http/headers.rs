//! Reads the values of headers.

use axum::http::HeaderValue;

/// A header's value, or nothing if it is not ASCII.
pub(super) fn text(value: &HeaderValue) -> &str {
    value.to_str().unwrap_or_default()
}

/// A media type without its parameters.
pub(super) fn essence(media_type: &str) -> &str {
    media_type.split(';').next().unwrap_or_default().trim()
}
