use std::error::Error;
use std::fmt::Display;

use axum::http::header::{CONTENT_LENGTH, CONTENT_TYPE};
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode};
use axum::response::Response;

use super::response;
use crate::api::error::Sharing;
use crate::host::server::log;
use crate::{ErrorKind, ToolError};

/// A provider's refusal of a request, or with `.into()` a hook's refusal of a call. No tool runs.
///
/// `?` turns any error, `anyhow`'s too, into a 500 whose cause goes to the log and not to the client.
///
/// ```
/// use axum::extract::Path;
/// use axum::http::StatusCode;
/// use webmcp_tool::http::Refusal;
///
/// pub struct Project(u32);
///
/// // A provider, for `Endpoints::providing`.
/// async fn project(Path(id): Path<u32>) -> Result<Project, Refusal> {
///     if !std::fs::exists(format!("projects/{id}"))? {
///         return Err(Refusal::new(StatusCode::NOT_FOUND, "There is no such project."));
///     }
///     Ok(Project(id))
/// }
/// ```
#[derive(Debug)]
pub struct Refusal {
    status: StatusCode,
    message: String,
    headers: Box<HeaderMap>,
}

impl Refusal {
    /// Refuses with this status. The client and its agent can read `message`.
    ///
    /// Use a 4xx status: after a 5xx, a page cannot tell whether its call ran.
    pub fn new(status: StatusCode, message: impl Into<String>) -> Self {
        Self { status, message: message.into(), headers: Box::default() }
    }

    /// A 500 that logs `cause` and tells the client nothing of it.
    pub fn internal(cause: impl Display) -> Self {
        let reference = log::failure("a request failed", cause);
        let message = format!(
            "The server failed with an internal error. Its log has it under the reference {reference}."
        );
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, message)
    }

    /// Adds a header to the response, such as `WWW-Authenticate` to a 401.
    #[must_use]
    pub fn with_header(mut self, name: HeaderName, value: HeaderValue) -> Self {
        self.headers.append(name, value);
        self
    }

    /// Reads an extractor's rejection.
    pub(super) async fn from_response(response: Response) -> Self {
        let (mut head, body) = response.into_parts();
        let text = axum::body::to_bytes(body, 64 << 10).await.unwrap_or_default();
        let message = match String::from_utf8_lossy(&text) {
            text if text.is_empty() => head.status.to_string(),
            text => text.into_owned(),
        };
        if head.status.is_server_error() {
            return Self::internal(message);
        }
        head.headers.remove(CONTENT_TYPE);
        head.headers.remove(CONTENT_LENGTH);
        Self { status: head.status, message, headers: Box::new(head.headers) }
    }

    pub(super) fn into_response(self, encode: fn(&str) -> String) -> Response {
        let mut response = response::json(encode(&self.message));
        *response.status_mut() = self.status;
        response.headers_mut().extend(*self.headers);
        response
    }
}

impl<'e, E: Into<Box<dyn Error + 'e>>> From<E> for Refusal {
    fn from(error: E) -> Self {
        let error = error.into();
        let causes = std::iter::successors(error.source(), |&cause| cause.source()).take(32);
        Self::internal(
            causes.fold(error.to_string(), |text, cause| format!("{text}\nCaused by: {cause}")),
        )
    }
}

impl From<Refusal> for ToolError {
    fn from(Refusal { status, message, headers }: Refusal) -> Self {
        let headers =
            headers.iter().map(|(name, value)| (name.to_string(), value.as_bytes().to_owned()));
        Self::new(message)
            .with_kind(ErrorKind::Unavailable)
            .shared_as(Sharing::Refusal(status.as_u16(), headers.collect()))
    }
}
