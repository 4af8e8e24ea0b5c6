//! Reads the messages that concern a call, and writes their answers.
//!
//! The arguments stay the text that the client sent. So they meet the same checker, with the same
//! words, as in a page, and cost no tree of `Value`s. No `tools/call` goes on to rmcp.

use rmcp::model::{
    ClientCapabilities, ErrorData, InputResponses, JsonRpcError, JsonRpcVersion2_0, ProgressToken,
    ProtocolVersion, RequestId,
};
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::call::{Client, McpCall, Route};
use super::confirm::{Resumption, can_ask};
use super::reply::Reply;
use crate::host::server::log::Trace;

/// Room for a message's other members, beside arguments of the largest size.
pub(in crate::host::server) const ENVELOPE_BYTES: usize = 64 << 10;

const LARGEST_BATCH: usize = 100;

pub(in crate::host::server) enum Incoming<'a> {
    Call(RequestId, Result<Box<CallParams<'a>>, ErrorData>),
    Cancel(RequestId),
    /// The client's result for a request of ours, or `None` for its error.
    Answer(RequestId, Option<Value>),
    /// With whether the client can ask the person.
    Initialize(RequestId, bool),
    Request(RequestId),
    Notification,
    Batch(Vec<&'a RawValue>),
    Malformed(Option<RequestId>, ErrorData),
}

#[derive(Deserialize)]
struct Envelope<'a> {
    #[serde(borrow)]
    jsonrpc: Option<&'a RawValue>,
    #[serde(borrow, default, deserialize_with = "present")]
    id: Option<&'a RawValue>,
    #[serde(borrow)]
    method: Option<&'a RawValue>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
    #[serde(borrow, default, deserialize_with = "present")]
    result: Option<&'a RawValue>,
    error: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(in crate::host::server) struct CallParams<'a> {
    pub name: String,
    #[serde(borrow)]
    arguments: Option<&'a RawValue>,
    #[serde(rename = "_meta")]
    meta: Option<Meta>,
    #[serde(default, deserialize_with = "present")]
    input_responses: Option<InputResponses>,
    #[serde(default, deserialize_with = "present")]
    request_state: Option<String>,
}

#[derive(Default, Deserialize)]
struct Meta {
    #[serde(rename = "io.modelcontextprotocol/protocolVersion")]
    version: Option<ProtocolVersion>,
    #[serde(rename = "io.modelcontextprotocol/clientCapabilities")]
    capabilities: Option<ClientCapabilities>,
    #[serde(rename = "progressToken")]
    progress_token: Option<ProgressToken>,
    // A malformed one must not fail the call.
    traceparent: Option<Value>,
    tracestate: Option<Value>,
    baggage: Option<Value>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct CancelParams {
    request_id: RequestId,
}

#[derive(Deserialize)]
struct Bulk<'a> {
    #[serde(borrow)]
    arguments: &'a RawValue,
}

#[derive(Deserialize)]
struct InitializeParams {
    capabilities: ClientCapabilities,
}

/// Does not read `null` as absent.
fn present<'de, D: Deserializer<'de>, T: Deserialize<'de>>(from: D) -> Result<Option<T>, D::Error> {
    T::deserialize(from).map(Some)
}

/// `None` also for a part that is too large to be read into `Value`s.
fn read<'a, T: Deserialize<'a>>(part: Option<&'a RawValue>) -> Option<T> {
    serde_json::from_str(Some(part?.get()).filter(|it| it.len() <= ENVELOPE_BYTES)?).ok()
}

impl<'a> Incoming<'a> {
    /// `revision` is the one that the client is taken to speak. Only one has batches.
    pub fn read(message: &'a [u8], revision: Option<&ProtocolVersion>) -> Self {
        let invalid =
            |id, why: &'static str| Self::Malformed(id, ErrorData::invalid_request(why, None));
        let unparsed = |error: serde_json::Error| match error.is_data() {
            true => invalid(None, "Invalid request"),
            false => {
                Self::Malformed(None, ErrorData::parse_error(format!("Parse error: {error}"), None))
            }
        };
        if message.trim_ascii_start().starts_with(b"[") {
            return match serde_json::from_slice::<Vec<&RawValue>>(message) {
                Err(error) => unparsed(error),
                _ if revision != Some(&ProtocolVersion::V_2025_03_26) => invalid(
                    None,
                    "Only revision 2025-03-26 has batches. Send one message at a time.",
                ),
                Ok(batch) if (1..=LARGEST_BATCH).contains(&batch.len()) => Self::Batch(batch),
                Ok(_) => invalid(None, "A batch must hold 1 to 100 messages."),
            };
        }
        // From bytes, each part would be checked for UTF-8 on its own.
        let parsed = str::from_utf8(message)
            .map_or_else(|_| serde_json::from_slice(message), serde_json::from_str);
        let envelope: Envelope = match parsed {
            Ok(envelope) => envelope,
            Err(error) => return unparsed(error),
        };
        let (id, method) = (read::<RequestId>(envelope.id), read::<String>(envelope.method));
        if read::<JsonRpcVersion2_0>(envelope.jsonrpc).is_none() {
            return invalid(id, "Invalid request");
        }
        match (method.as_deref(), id) {
            (Some("tools/call"), Some(id)) => {
                Self::Call(id, CallParams::read(envelope.params, message.len()))
            }
            (Some("initialize"), Some(id)) => Self::Initialize(
                id,
                read::<InitializeParams>(envelope.params)
                    .is_some_and(|it| can_ask(&it.capabilities)),
            ),
            (Some(_), Some(id)) => Self::Request(id),
            (Some(_), None) if envelope.id.is_some() => {
                invalid(None, "An `id` must be a string or an integer.")
            }
            (Some("notifications/cancelled"), None) => read::<CancelParams>(envelope.params)
                .map_or(Self::Notification, |it| Self::Cancel(it.request_id)),
            (Some(_), None) => Self::Notification,
            (None, Some(id)) if envelope.result.is_some() != envelope.error.is_some() => {
                Self::Answer(id, read(envelope.result))
            }
            (None, id) => invalid(id, "Invalid request"),
        }
    }
}

impl<'a> CallParams<'a> {
    fn read(params: Option<&'a RawValue>, message_len: usize) -> Result<Box<Self>, ErrorData> {
        let invalid = |why| ErrorData::invalid_params(format!("Invalid params: {why}"), None);
        let params = params.map_or("{}", RawValue::get);
        // The rest is read into `Value`s, so only the arguments may be large.
        let bulk =
            || serde_json::from_str(params).map_or(0, |Bulk { arguments }| arguments.get().len());
        if message_len > ENVELOPE_BYTES && message_len - bulk() > ENVELOPE_BYTES {
            return Err(ErrorData::invalid_request(
                "Only the arguments of a call may be larger than 64 KiB.",
                None,
            ));
        }
        let params: Box<Self> =
            serde_json::from_str(params).map_err(|error| invalid(error.to_string()))?;
        match params.arguments().starts_with('{') {
            true => Ok(params),
            false => Err(invalid("`arguments` must be an object".to_owned())),
        }
    }

    pub fn arguments(&self) -> &str {
        self.arguments.map_or("{}", RawValue::get)
    }

    #[cfg(feature = "http")]
    pub fn revision(&self) -> Option<&ProtocolVersion> {
        self.meta.as_ref()?.version.as_ref()
    }

    /// The client is as the request describes it, or else as its handshake did.
    pub fn into_call(
        self,
        id: RequestId,
        handshake: Option<&Client>,
        route: Route,
    ) -> Result<McpCall, ErrorData> {
        let arguments = self.arguments().to_owned();
        let Meta { version, capabilities, progress_token, traceparent, tracestate, baggage } =
            self.meta.unwrap_or_default();
        let known = ProtocolVersion::KNOWN_VERSIONS;
        let client = match (version, capabilities, handshake) {
            (Some(revision), ..) if !known.contains(&revision) => {
                return Err(ErrorData::unsupported_protocol_version(revision, known));
            }
            (Some(revision), Some(capabilities), _) => {
                Client { revision, can_ask: can_ask(&capabilities) }
            }
            (revision, _, Some(handshake))
                if revision.as_ref().is_none_or(ProtocolVersion::has_initialize) =>
            {
                handshake.clone()
            }
            _ => {
                let message = "Invalid params: without `initialize`, a request's `_meta` needs \
                    io.modelcontextprotocol/protocolVersion and io.modelcontextprotocol/clientCapabilities";
                return Err(ErrorData::invalid_params(message, None));
            }
        };
        let [traceparent, tracestate, baggage] =
            [traceparent, tracestate, baggage].map(|it| Some(it?.as_str()?.to_owned()));
        Ok(McpCall {
            id,
            name: self.name,
            arguments,
            client,
            progress_token,
            resumption: Resumption { answers: self.input_responses, state: self.request_state },
            trace: Trace { traceparent, tracestate, baggage },
            route,
        })
    }
}

pub(super) fn response(id: RequestId, reply: Reply) -> String {
    #[derive(Serialize)]
    struct Response<T> {
        jsonrpc: JsonRpcVersion2_0,
        id: RequestId,
        result: T,
    }
    let jsonrpc = JsonRpcVersion2_0;
    match reply {
        Reply::Complete(result) | Reply::Refusal(result, ..) => {
            encode(&Response { jsonrpc, id, result })
        }
        Reply::InputRequired(result) => encode(&Response { jsonrpc, id, result }),
        Reply::Error(data) => error(Some(id), data),
    }
}

pub(in crate::host::server) fn error(id: Option<RequestId>, error: ErrorData) -> String {
    encode(&JsonRpcError::new(id, error))
}

pub(super) fn encode(message: &impl Serialize) -> String {
    serde_json::to_string(message).expect("a protocol message is JSON")
}
