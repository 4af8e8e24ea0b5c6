//! MCP's streamable HTTP. Calls start here, and rmcp gets every other request.
//!
//! Nothing is kept between requests, so any replica can answer any of them. Revisions before
//! 2026-07-28 still get a session id, which no server stores: it carries the one fact needed from
//! the handshake, and tells whose call a cancellation is about.

use std::sync::Arc;

use axum::body::Body;
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderName, HeaderValue, Request, StatusCode};
use axum::response::{IntoResponse as _, Response};
use rmcp::model::{ErrorData, ProtocolVersion, RequestId};
use rmcp::transport::streamable_http_server::session::never::NeverSessionManager;
use rmcp::transport::{StreamableHttpServerConfig, StreamableHttpService};
use serde::Deserialize as _;
use serde::de::value::StrDeserializer;
use serde_json::{Error, json};
use uuid::Uuid;

use super::body::RequestBody;
use super::headers::text;
use super::response::{self, Framing, accepts};
use super::{Refusal, caller, mirrored};
use crate::host::server::mcp::Server;
use crate::host::server::mcp::call::{Client, McpCall, Route};
use crate::host::server::mcp::in_flight::{InFlight, Session};
use crate::host::server::mcp::wire::{self, CallParams, ENVELOPE_BYTES, Incoming};
use crate::host::server::outbox::{self, Outbox, Outgoing, outbox};
use crate::host::server::served::Served;
use crate::host::server::without_bom;

const SESSION: HeaderName = HeaderName::from_static("mcp-session-id");
const VERSION: HeaderName = HeaderName::from_static("mcp-protocol-version");

/// Ends the session id of a client that can ask the person.
const CAN_ASK: &str = "-asks";

/// One request, whose body may be a batch of messages.
pub(super) struct Exchange<'a> {
    in_flight: &'a Arc<InFlight>,
    served: Served,
    route: Route,
    request: &'a Parts,
    revision: ProtocolVersion,
    session: Option<&'a str>,
}

impl<'a> Exchange<'a> {
    pub fn new(
        in_flight: &'a Arc<InFlight>,
        served: Served,
        route: Route,
        request: &'a Parts,
    ) -> Self {
        let (revision, session) = (revision(&request.headers), only(&request.headers, SESSION));
        Self { in_flight, served, route, request, revision, session }
    }

    pub async fn handle(self, body: RequestBody) -> Result<Response, Refusal> {
        let body = body.read(&self.served, ENVELOPE_BYTES).await?;
        if !accepts(&self.request.headers, ["application/json", Framing::Events.media_type()]) {
            let message = "The Accept header must list application/json and text/event-stream.";
            return Err(Refusal::new(StatusCode::NOT_ACCEPTABLE, message));
        }
        let (outbox, messages) = outbox();
        let message = without_bom(&body);
        match Incoming::read(message, Some(&self.revision)) {
            Incoming::Batch(parts) => {
                let (batch, mut is_answered) = (outbox::batch(outbox), false);
                for part in parts.iter().map(|it| it.get().as_bytes()) {
                    let response = self.dispatch(Incoming::read(part, None), part, &batch).await;
                    is_answered |=
                        response.as_ref().is_none_or(|it| it.status() != StatusCode::ACCEPTED);
                    response.map(|response| tokio::spawn(add_to_batch(response, batch.clone())));
                }
                if !is_answered {
                    return Ok(StatusCode::ACCEPTED.into_response());
                }
            }
            incoming => {
                if let Some(response) = self.dispatch(incoming, message, &outbox).await {
                    return Ok(response);
                }
                drop(outbox);
            }
        }
        drop(body);
        Ok(response::relay(messages, Framing::Events).await)
    }

    /// Gives no response for a call that has started, and will answer through `outbox`.
    async fn dispatch(
        &self,
        incoming: Incoming<'_>,
        message: &[u8],
        outbox: &Outbox,
    ) -> Option<Response> {
        let session = self.session.map(Session::from);
        let (mut new_session, mut request_id) = (None, None);
        match incoming {
            Incoming::Call(id, params) => {
                return match self.admit(id.clone(), params).await {
                    Ok(call) => {
                        let (served, outbox) = (self.served.clone(), outbox.clone());
                        response::begin(self.in_flight.start(served, session, call, outbox));
                        None
                    }
                    Err(error) => Some(refusal(StatusCode::BAD_REQUEST, Some(id), error)),
                };
            }
            Incoming::Malformed(id, error) => {
                return Some(refusal(StatusCode::BAD_REQUEST, id, error));
            }
            Incoming::Cancel(id) => {
                session.map(|session| self.in_flight.cancel(self.route.clone(), session, id));
                return Some(StatusCode::ACCEPTED.into_response());
            }
            Incoming::Answer(id, result) => {
                if self.in_flight.answer(self.route.clone(), id, result) {
                    return Some(StatusCode::ACCEPTED.into_response());
                }
                let message = "No call here waits for this answer from this caller. The call has ended, or \
                               another replica asked: route requests by their Mcp-Session-Id header.";
                tracing::warn!("{message}");
                return Some(refusal(
                    StatusCode::CONFLICT,
                    None,
                    ErrorData::invalid_request(message, None),
                ));
            }
            Incoming::Initialize(id, can_ask) => {
                let suffix = if can_ask { CAN_ASK } else { "" };
                new_session = HeaderValue::try_from(format!("{}{suffix}", Uuid::new_v4())).ok();
                request_id = Some(id);
            }
            Incoming::Request(id) => request_id = Some(id),
            Incoming::Notification | Incoming::Batch(_) => {}
        }
        // rmcp would take a hundred times the message's size to read it.
        if message.len() > ENVELOPE_BYTES {
            return Some(refusal(StatusCode::BAD_REQUEST, request_id, wire::too_large()));
        }
        let mut response = Box::pin(self.hand_to_rmcp(message)).await;
        if let Some(session) = new_session.filter(|_| response.status().is_success()) {
            response.headers_mut().insert(SESSION, session);
        }
        Some(response)
    }

    /// Holds a call's headers to its body.
    async fn admit(
        &self,
        id: RequestId,
        params: Result<CallParams<'_>, ErrorData>,
    ) -> Result<McpCall, ErrorData> {
        let (params, headers, revision) = (params?, &self.request.headers, self.revision.clone());
        let mismatch = |why: String| ErrorData::header_mismatch(why, None);
        let is_repeated = headers.get_all(VERSION).iter().count() > 1;
        if is_repeated
            || params.revision().is_some_and(|it| only(headers, VERSION) != Some(it.as_str()))
        {
            return Err(mismatch(
                "The MCP-Protocol-Version header does not match the body's `_meta`.".into(),
            ));
        }
        if !ProtocolVersion::KNOWN_VERSIONS.contains(&revision) {
            return Err(ErrorData::unsupported_protocol_version(
                revision,
                ProtocolVersion::KNOWN_VERSIONS,
            ));
        }
        let can_ask = self.session.is_some_and(|session| session.ends_with(CAN_ASK));
        let handshake = Some(Client { revision, can_ask }).filter(|client| !client.is_modern());
        let mut call = params.into_call(id, handshake.as_ref(), self.route.clone())?;
        mirrored::check(headers, &call, &self.served).await.map_err(mismatch)?;
        if call.trace.traceparent.is_none() {
            call.trace = caller::trace(self.request);
        }
        Ok(call)
    }

    async fn hand_to_rmcp(&self, message: &[u8]) -> Response {
        // The host and the size have been checked already.
        let config = StreamableHttpServerConfig::default()
            .disable_allowed_hosts()
            .with_max_request_body_bytes(usize::MAX)
            .with_legacy_session_mode(false)
            .with_json_response(true);
        let server = Server::serving(self.served.clone());
        let sessions = Arc::new(NeverSessionManager::default());
        let service = StreamableHttpService::new(move || Ok(server.clone()), sessions, config);
        let request = Request::from_parts(self.request.clone(), Body::from(message.to_owned()));
        service.handle(request).await.map(Body::new)
    }
}

async fn add_to_batch(response: Response, batch: Outbox) {
    let body = axum::body::to_bytes(response.into_body(), usize::MAX).await.unwrap_or_default();
    if body.starts_with(b"{") {
        let _ = batch.send(Outgoing::Last(String::from_utf8_lossy(&body).into_owned())).await;
    }
}

/// The revision that had no header for it is 2025-03-26.
fn revision(headers: &HeaderMap) -> ProtocolVersion {
    let read = |it| ProtocolVersion::deserialize(StrDeserializer::<Error>::new(it)).ok();
    headers.get(VERSION).map(text).and_then(read).unwrap_or(ProtocolVersion::V_2025_03_26)
}

/// The value of a header that occurs once.
fn only(headers: &HeaderMap, name: HeaderName) -> Option<&str> {
    let mut values = headers.get_all(name).iter();
    values.next().filter(|_| values.next().is_none()).map(text)
}

fn refusal(status: StatusCode, id: Option<RequestId>, error: ErrorData) -> Response {
    let body = if id.is_some() { wire::error(id, error) } else { without_id(error) };
    (status, response::json(body)).into_response()
}

/// The official Python client reads the text of an error only if it has an `id`, even a null one.
fn without_id(error: ErrorData) -> String {
    json!({ "jsonrpc": "2.0", "id": null, "error": error }).to_string()
}

pub(super) fn error(message: &str) -> String {
    without_id(ErrorData::invalid_request(message.to_owned(), None))
}
