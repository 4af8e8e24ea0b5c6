//! What MCP's authorization text asks of a resource server, short of verifying tokens: the metadata
//! of RFC 9728, and challenges that lead to it.

use axum::http::header::{ACCESS_CONTROL_ALLOW_ORIGIN, ALLOW, AUTHORIZATION, WWW_AUTHENTICATE};
use axum::http::request::Parts;
use axum::http::{HeaderValue, Method, StatusCode, Uri};
use axum::response::{IntoResponse as _, Response};
use serde_json::json;

use super::caller::address;
use super::headers::text;
use super::{cors, response};

const WELL_KNOWN: &str = "/.well-known/oauth-protected-resource";

pub(super) struct OAuth {
    /// Without a slash at its end.
    origin: String,
    issuers: Vec<String>,
    scopes: Vec<&'static str>,
}

impl OAuth {
    #[track_caller]
    pub fn new(origin: &str, issuers: Vec<String>, scopes: Vec<&'static str>) -> Self {
        let is_origin =
            |uri: Uri| uri.scheme().is_some() && uri.path() == "/" && uri.query().is_none();
        assert!(
            origin.parse().is_ok_and(is_origin),
            "`oauth({origin:?}, ..)` takes this server's public origin, such as \"https://app.example.com\""
        );
        assert!(
            !issuers.is_empty(),
            "`oauth(..)` needs the URL of at least one authorization server"
        );
        Self { origin: origin.trim_end_matches('/').to_owned(), issuers, scopes }
    }

    /// It describes the resource whose path follows the well-known one. Anyone may read it.
    pub fn metadata(&self, request: &Parts) -> Response {
        let mut response = match (&request.method, address(request).path().strip_prefix(WELL_KNOWN))
        {
            (&Method::OPTIONS, _) => cors::preflight(request),
            (&Method::GET | &Method::HEAD, Some(path)) => {
                let mut metadata = json!({
                    "resource": format!("{}{path}", self.origin),
                    "authorization_servers": self.issuers,
                    "bearer_methods_supported": ["header"],
                });
                if !self.scopes.is_empty() {
                    metadata["scopes_supported"] = json!(self.scopes);
                }
                response::json(metadata.to_string())
            }
            (_, Some(_)) => (StatusCode::METHOD_NOT_ALLOWED, [(ALLOW, "GET")]).into_response(),
            (_, None) => (StatusCode::NOT_FOUND, format!("Mount `metadata()` under {WELL_KNOWN}."))
                .into_response(),
        };
        response.headers_mut().insert(ACCESS_CONTROL_ALLOW_ORIGIN, HeaderValue::from_static("*"));
        response
    }

    /// The challenge for a 401 to this request.
    pub fn challenge(&self, request: &Parts) -> Challenge {
        let path =
            address(request).path().trim_end_matches('/').replace('\\', "%5C").replace('"', "%22");
        Challenge {
            metadata: format!(r#"resource_metadata="{}{WELL_KNOWN}{path}""#, self.origin),
            had_token: request.headers.contains_key(AUTHORIZATION),
        }
    }
}

pub(super) struct Challenge {
    metadata: String,
    had_token: bool,
}

impl Challenge {
    /// Gives a 401 a challenge, and makes any Bearer challenge lead to the metadata.
    pub fn add_to(self, response: &mut Response) {
        let Self { metadata, had_token } = self;
        let challenge = match response.headers().get(WWW_AUTHENTICATE).map(|it| text(it).trim()) {
            Some(given) if given.contains("resource_metadata=") => return,
            Some(given) if given.starts_with("Bearer ") => format!("{given}, {metadata}"),
            Some("Bearer") | None if response.status() == StatusCode::UNAUTHORIZED => {
                let error = if had_token { r#"error="invalid_token", "# } else { "" };
                format!("Bearer {error}{metadata}")
            }
            _ => return,
        };
        if let Ok(challenge) = HeaderValue::try_from(challenge) {
            response.headers_mut().insert(WWW_AUTHENTICATE, challenge);
        }
    }
}
