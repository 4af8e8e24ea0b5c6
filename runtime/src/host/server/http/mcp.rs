//! MCP's streamable HTTP. Calls start here, and rmcp gets every other request.
//!
//! Nothing is kept between requests, so any replica can answer any of them. Revisions before
//! 2026-07-28 still get a session id, which no server stores: it carries the one fact needed from
//! the handshake, and tells whose call a cancellation is about.

use std::sync::Arc;

use axum::body::Body;
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue, Request, StatusCode};
use axum::response::{IntoResponse as _, Response};
use rmcp::model::{ErrorData, Implementation, ProtocolVersion};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde_json::Value;
use uuid::Uuid;

use super::Refusal;
use super::body::RequestBody;
use super::headers::text;
use super::response::{self, Framing, accepts};
use crate::host::server::mcp::Server;
use crate::host::server::mcp::call::Client;
use crate::host::server::mcp::in_flight::{InFlight, Session};
use crate::host::server::mcp::wire::{self, CallParams, ENVELOPE_BYTES, Incoming};
use crate::host::server::{Served, address, outbox, without_bom};

const SESSION: &str = "mcp-session-id";
const VERSION: &str = "mcp-protocol-version";

/// Ends the session id of a client that can ask the person.
const CAN_ASK: &str = "-asks";

pub(super) struct Mcp {
    identity: Option<Arc<Implementation>>,
    in_flight: Arc<InFlight>,
}

impl Mcp {
    pub fn new(identity: Option<Arc<Implementation>>) -> Self {
        Self { identity, in_flight: Arc::default() }
    }

    pub async fn handle(
        &self,
        served: Served,
        request: Parts,
        body: RequestBody,
    ) -> Result<Response, Refusal> {
        let body = body.read(&served, ENVELOPE_BYTES).await?;
        let message = without_bom(&body);
        let session = only(&request.headers, SESSION).map(Session::from);
        let (mut new_session, mut mirrors) = (None, false);
        match Incoming::read(message) {
            Incoming::Call(id, params) => {
                let tool = served.tool(&params.name);
                mirrors =
                    tool.is_ok_and(|tool| mirrors_headers(&tool.definition.tool["inputSchema"]));
                if let Some(client) = plain_caller(&request.headers, &params, mirrors) {
                    let (outbox, messages) = outbox();
                    let call = params.into_call(client, address(&request));
                    self.in_flight.start(served, (session, id), call, outbox);
                    drop(body);
                    return Ok(response::relay(messages, Framing::Events).await);
                }
            }
            Incoming::Cancel(id) => {
                if session.is_some_and(|session| self.in_flight.cancel(session, id)) {
                    return Ok(StatusCode::ACCEPTED.into_response());
                }
            }
            Incoming::Answer(id, result) => {
                if self.in_flight.answer(&id, result) {
                    return Ok(StatusCode::ACCEPTED.into_response());
                }
                let message = "No call here waits for this answer. The call has ended, or another \
                               replica asked: route requests by their Mcp-Session-Id header.";
                tracing::warn!("{message}");
                return Err(Refusal::new(StatusCode::CONFLICT, message));
            }
            Incoming::Initialize { can_ask } => {
                let suffix = if can_ask { CAN_ASK } else { "" };
                new_session = HeaderValue::try_from(format!("{}{suffix}", Uuid::new_v4())).ok();
            }
            Incoming::Other => {}
        }
        // rmcp would take a hundred times the message's size to find its fault.
        if message.len() > ENVELOPE_BYTES && !mirrors {
            let message = "A message this large must be a well-formed `tools/call` whose headers \
                           agree with it, and only its arguments may be large.";
            return Err(Refusal::new(StatusCode::BAD_REQUEST, message));
        }
        let request = Request::from_parts(request, Body::from(message.to_owned()));
        let mut response = self.hand_to_rmcp(served, request).await;
        if let Some(session) = new_session.filter(|_| response.status().is_success()) {
            response.headers_mut().insert(SESSION, session);
        }
        Ok(response)
    }

    async fn hand_to_rmcp(&self, served: Served, request: Request<Body>) -> Response {
        // The host and the size have been checked already.
        let config = StreamableHttpServerConfig::default()
            .disable_allowed_hosts()
            .with_max_request_body_bytes(usize::MAX)
            .with_legacy_session_mode(false)
            .with_json_response(true);
        let server = Server::serving(served, self.identity.clone());
        let sessions = Arc::new(NeverSessionManager::default());
        let service = StreamableHttpService::new(move || Ok(server.clone()), sessions, config);
        service.handle(request).await.map(Body::new)
    }
}

/// The client, if the call's headers plainly agree with its body. rmcp judges the other calls.
fn plain_caller(headers: &HeaderMap, call: &CallParams, mirrors: bool) -> Option<Client> {
    let can_ask = only(headers, SESSION).is_some_and(|session| session.ends_with(CAN_ASK));
    let client = call.client(Some(Client { modern: false, can_ask }))?;
    let version = only(headers, VERSION);
    let agree = if client.modern {
        version == Some(ProtocolVersion::V_2026_07_28.as_str())
            && only(headers, "mcp-method") == Some("tools/call")
            && only(headers, "mcp-name") == Some(&call.name)
            && !mirrors
    } else {
        let mut legacy = ProtocolVersion::KNOWN_VERSIONS.iter().filter(|old| old.has_initialize());
        !headers.contains_key(VERSION) || legacy.any(|old| version == Some(old.as_str()))
    };
    let understood = ["application/json", Framing::Events.media_type()];
    (agree && understood.iter().all(|media_type| accepts(headers, media_type))).then_some(client)
}

/// Whether clients repeat some argument in a header of its own.
fn mirrors_headers(schema: &Value) -> bool {
    let mut properties = schema["properties"].as_object().into_iter().flatten();
    properties
        .any(|(_, property)| property["x-mcp-header"].is_string() || mirrors_headers(property))
}

/// The value of a header that occurs once.
fn only<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    let mut values = headers.get_all(name).iter();
    values.next().filter(|_| values.next().is_none()).map(text)
}

pub(super) fn error(message: &str) -> String {
    wire::error(None, ErrorData::invalid_request(message.to_owned(), None))
}
