//! Reads the messages that concern a call, and writes their answers.
//!
//! The arguments stay the text that the client sent. So they meet the same checker, with the same
//! words, as in a page, and cost no tree of `Value`s. No `tools/call` goes on to rmcp.

use rmcp::model::{
    ClientCapabilities, ErrorData, JsonRpcError, ProgressToken, ProtocolVersion, RequestId,
};
use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;
use webmcp_tool_core::json::push_string;

use super::call::{Client, McpCall, Route};
use super::confirm::{Resumption, can_ask};
use super::reply::Reply;
use crate::host::server::log::Trace;

/// Room for a message's other members, beside arguments of the largest size.
pub(in crate::host::server) const ENVELOPE_BYTES: usize = 64 << 10;

const LARGEST_BATCH: usize = 100;

pub(in crate::host::server) enum Incoming<'a> {
    Call(RequestId, Result<CallParams<'a>, ErrorData>),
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
    #[serde(rename = "jsonrpc")]
    _version: Version,
    #[serde(borrow, default, deserialize_with = "present")]
    id: Option<&'a RawValue>,
    method: Option<Method>,
    #[serde(borrow)]
    params: Option<Params<'a>>,
    #[serde(borrow, default, deserialize_with = "present")]
    result: Option<&'a RawValue>,
    error: Option<IgnoredAny>,
}

/// What is left to read of a message that is no [`Envelope`].
#[derive(Default, Deserialize)]
#[serde(default, bound = "'de: 'a")]
struct Remains<'a> {
    jsonrpc: Option<&'a RawValue>,
    #[serde(deserialize_with = "present")]
    id: Option<&'a RawValue>,
    method: Option<&'a RawValue>,
}

#[derive(Deserialize)]
#[serde(variant_identifier)]
enum Version {
    #[serde(rename = "2.0")]
    Two,
}

#[derive(Deserialize)]
#[serde(field_identifier)]
enum Method {
    #[serde(rename = "tools/call")]
    Call,
    #[serde(rename = "initialize")]
    Initialize,
    #[serde(rename = "notifications/cancelled")]
    Cancel,
    #[serde(other)]
    Other,
}

/// Those of any [`Method`], which may come after them. So the message is scanned only once.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase", bound = "'de: 'a")]
struct Params<'a> {
    name: Option<&'a RawValue>,
    arguments: Option<&'a RawValue>,
    #[serde(rename = "_meta")]
    meta: Option<&'a RawValue>,
    #[serde(deserialize_with = "present")]
    input_responses: Option<&'a RawValue>,
    #[serde(deserialize_with = "present")]
    request_state: Option<&'a RawValue>,
    request_id: Option<&'a RawValue>,
    capabilities: Option<&'a RawValue>,
}

pub(in crate::host::server) struct CallParams<'a> {
    name: String,
    arguments: &'a str,
    meta: Option<Box<Meta>>,
    resumption: Resumption,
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
            true => {
                let Remains { jsonrpc, id, method } =
                    serde_json::from_slice(message).unwrap_or_default();
                match (read::<Version>(jsonrpc), read::<Method>(method), id) {
                    (Some(_), Some(_), None) => Self::Notification,
                    _ => invalid(read(id), "Invalid request"),
                }
            }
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
        let params = envelope.params.unwrap_or_default();
        match (envelope.method, read(envelope.id)) {
            (Some(Method::Call), Some(id)) => Self::Call(id, params.of_call(message.len())),
            (Some(Method::Initialize), Some(id)) => {
                Self::Initialize(id, read(params.capabilities).as_ref().is_some_and(can_ask))
            }
            (Some(_), Some(id)) => Self::Request(id),
            (Some(_), None) if envelope.id.is_some() => {
                invalid(None, "An `id` must be a string or an integer.")
            }
            (Some(Method::Cancel), None) => {
                read(params.request_id).map_or(Self::Notification, Self::Cancel)
            }
            (Some(_), None) => Self::Notification,
            (None, Some(id)) if envelope.result.is_some() != envelope.error.is_some() => {
                Self::Answer(id, read(envelope.result))
            }
            (None, id) => invalid(id, "Invalid request"),
        }
    }
}

impl<'a> Params<'a> {
    fn of_call(self, message_len: usize) -> Result<CallParams<'a>, ErrorData> {
        let arguments = self.arguments.map_or("{}", RawValue::get);
        // The rest is read into `Value`s, so only the arguments may be large.
        if message_len > ENVELOPE_BYTES + arguments.len() {
            return Err(too_large());
        }
        if !arguments.starts_with('{') {
            return Err(invalid_params("`arguments` must be an object"));
        }
        Ok(CallParams {
            name: param("name", self.name)?.ok_or_else(|| invalid_params("`name` is missing"))?,
            arguments,
            meta: param("_meta", self.meta)?,
            resumption: Resumption {
                answers: param("inputResponses", self.input_responses)?,
                state: param("requestState", self.request_state)?,
            },
        })
    }
}

fn param<T: DeserializeOwned>(key: &str, value: Option<&RawValue>) -> Result<Option<T>, ErrorData> {
    let read = value.map(|it| serde_json::from_str(it.get())).transpose();
    read.map_err(|error| invalid_params(&format!("in `{key}`, {error}")))
}

fn invalid_params(why: &str) -> ErrorData {
    ErrorData::invalid_params(format!("Invalid params: {why}"), None)
}

pub(in crate::host::server) fn too_large() -> ErrorData {
    ErrorData::invalid_request("Only the arguments of a call may be larger than 64 KiB.", None)
}

impl CallParams<'_> {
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
        let arguments = self.arguments.to_owned();
        let Meta { version, capabilities, progress_token, traceparent, tracestate, baggage } =
            self.meta.map(|meta| *meta).unwrap_or_default();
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
                return Err(invalid_params(
                    "without `initialize`, a request's `_meta` needs \
                     io.modelcontextprotocol/protocolVersion and io.modelcontextprotocol/clientCapabilities",
                ));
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
            resumption: self.resumption,
            trace: Trace { traceparent, tracestate, baggage },
            route,
        })
    }
}

pub(super) fn response(id: RequestId, reply: Reply) -> String {
    let mut json = String::with_capacity(256);
    json += r#"{"jsonrpc":"2.0","id":"#;
    match &id {
        RequestId::Number(id) => json += itoa::Buffer::new().format(*id),
        RequestId::String(id) => push_string(&mut json, id),
    }
    json += r#","result":"#;
    match reply {
        Reply::Complete(result) | Reply::Refusal(result, ..) => result.write(&mut json),
        Reply::InputRequired(result) => json += &encode(&result),
        Reply::Error(data) => return error(Some(id), data),
    }
    json + "}"
}

pub(in crate::host::server) fn error(id: Option<RequestId>, error: ErrorData) -> String {
    encode(&JsonRpcError::new(id, error))
}

pub(super) fn encode(message: &impl Serialize) -> String {
    serde_json::to_string(message).expect("a protocol message is JSON")
}
