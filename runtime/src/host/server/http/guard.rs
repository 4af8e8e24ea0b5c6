//! Refuses what another site could make a browser send: by a form, by `fetch`, or by pointing its
//! own name at this server's address.

use std::net::IpAddr;

use axum::http::header::{ALLOW, CONTENT_TYPE, HOST, ORIGIN};
use axum::http::request::Parts;
use axum::http::uri::Authority;
use axum::http::{HeaderName, HeaderValue, Method, StatusCode, Uri};

use super::Refusal;
use super::headers::{essence, text};

#[derive(Clone, Default)]
pub(super) struct Guard {
    hosts: Vec<Authority>,
    origins: Vec<Origin>,
}

#[derive(Clone, PartialEq)]
struct Origin {
    scheme: String,
    host: String,
    port: Option<u16>,
}

impl Guard {
    #[track_caller]
    pub fn allow_host(&mut self, host: &str) {
        let Some(host) = parse_host(host) else {
            panic!("`allow_host({host:?})` takes one host, such as \"app.example.com\"");
        };
        self.hosts.push(host);
    }

    #[track_caller]
    pub fn allow_origin(&mut self, origin: &str) {
        let Some(origin) = Origin::parse(origin) else {
            panic!("`allow_origin({origin:?})` takes one origin, such as \"https://example.com\"");
        };
        self.origins.push(origin);
    }

    /// The request's origin, if it was given to `allow_origin`.
    pub fn allowed_origin(&self, request: &Parts) -> Option<HeaderValue> {
        let header = request.headers.get(ORIGIN).filter(|_| !self.origins.is_empty())?;
        self.origins.contains(&Origin::parse(text(header))?).then(|| header.clone())
    }

    pub fn check_site(&self, request: &Parts) -> Result<(), Refusal> {
        self.check_origin(request, &self.check_host(request)?)
    }

    pub fn check_form(request: &Parts) -> Result<(), Refusal> {
        if request.method != Method::POST {
            let refusal = Refusal::new(StatusCode::METHOD_NOT_ALLOWED, "Only POST is allowed.");
            return Err(refusal.with_header(ALLOW, HeaderValue::from_static("POST")));
        }
        // No form can send this type, and no `fetch` from another origin without asking first.
        let content_type = request.headers.get(CONTENT_TYPE).map(text).unwrap_or_default();
        if !essence(content_type).eq_ignore_ascii_case("application/json") {
            let message = "The Content-Type must be application/json.";
            return Err(Refusal::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, message));
        }
        Ok(())
    }

    fn check_host(&self, request: &Parts) -> Result<Authority, Refusal> {
        let mut headers = request.headers.get_all(HOST).iter();
        let host = match (headers.next(), headers.next()) {
            (Some(header), None) => parse_host(text(header)),
            // HTTP/2 has the host in the URI.
            (None, _) => request.uri.authority().cloned(),
            _ => None,
        };
        let Some(host) = host else {
            return Err(Refusal::new(StatusCode::BAD_REQUEST, "One valid Host is required."));
        };
        let names_host = |allowed: &Authority| {
            allowed.host().eq_ignore_ascii_case(host.host())
                && allowed.port_u16().is_none_or(|port| match host.port_u16() {
                    Some(requested) => requested == port,
                    None => matches!(port, 80 | 443),
                })
        };
        if is_loopback(host.host()) || self.hosts.iter().any(names_host) {
            return Ok(host);
        }
        Err(forbid(format!(
            "The host {host} is not allowed. If it is this server's, allow it with \
             `.allow_host(\"{}\")`.",
            host.host()
        )))
    }

    fn check_origin(&self, request: &Parts, host: &Authority) -> Result<(), Refusal> {
        // Only the browser knows the scheme that this request was sent with.
        let fetch_site =
            request.headers.get(const { HeaderName::from_static("sec-fetch-site") }).map(text);
        let cross_origin = matches!(fetch_site, Some("cross-site" | "same-site"));
        if cross_origin && !request.headers.contains_key(ORIGIN) {
            return Err(forbid("Requests from other sites are not allowed.".to_owned()));
        }
        for header in request.headers.get_all(ORIGIN).iter().map(text) {
            let spelt = header.strip_prefix("http://").or_else(|| header.strip_prefix("https://"));
            // The usual case, which needs no parsing.
            if !cross_origin && spelt == Some(host.as_str()) {
                continue;
            }
            let Some(origin) = Origin::parse(header) else {
                return Err(forbid(format!("The origin {header:?} is not allowed.")));
            };
            // A proxy may have put its upstream's address in the Host header.
            let is_ours = origin.is_at(host) || self.hosts.iter().any(|host| origin.is_at(host));
            if (cross_origin || !is_ours) && !self.origins.contains(&origin) {
                return Err(forbid(format!(
                    "The origin {header} is not allowed. If this server is reached there, allow it \
                     with `.allow_host(\"{}\")`. If it is another site that you trust, with \
                     `.allow_origin(\"{header}\")`.",
                    header.split_once("://").map_or(header, |(_, host)| host)
                )));
            }
        }
        Ok(())
    }
}

impl Origin {
    fn parse(text: &str) -> Option<Self> {
        let uri = text.parse::<Uri>().ok().filter(|uri| uri.path() == "/")?;
        let scheme = uri.scheme_str()?.to_ascii_lowercase();
        let host = parse_host(uri.authority()?.as_str())?;
        let port = host.port_u16().or(default_port(&scheme));
        Some(Self { scheme, host: host.host().to_ascii_lowercase(), port })
    }

    fn is_at(&self, host: &Authority) -> bool {
        host.host().eq_ignore_ascii_case(&self.host)
            && host.port_u16().or(default_port(&self.scheme)) == self.port
    }
}

fn default_port(scheme: &str) -> Option<u16> {
    match scheme {
        "http" => Some(80),
        "https" => Some(443),
        _ => None,
    }
}

fn parse_host(text: &str) -> Option<Authority> {
    let host: Authority = text.parse().ok()?;
    let is_plain = !text.contains(['@', '*']) && (host.port().is_some() || host.host() == text);
    is_plain.then_some(host)
}

fn is_loopback(host: &str) -> bool {
    let last_label = host.rsplit('.').next().unwrap_or_default();
    last_label.eq_ignore_ascii_case("localhost")
        || host.trim_matches(['[', ']']).parse().is_ok_and(|address: IpAddr| address.is_loopback())
}

fn forbid(message: String) -> Refusal {
    tracing::warn!("{message}");
    Refusal::new(StatusCode::FORBIDDEN, message)
}

#[cfg(test)]
mod tests {
    use super::{Guard, Origin, parse_host};

    #[test]
    fn a_setting_that_could_never_match_is_rejected() {
        for host in ["", "*", "*.example.com", "example.com/", "me@example.com", "example.com:x"] {
            assert!(parse_host(host).is_none(), "{host}");
        }
        for origin in ["*", "null", "example.com", "https://example.com/app", "https://*.com"] {
            assert!(Origin::parse(origin).is_none(), "{origin}");
        }
    }

    #[test]
    #[should_panic = "takes one host, such as"]
    fn a_url_is_not_a_host() {
        Guard::default().allow_host("https://app.example.com");
    }
}
