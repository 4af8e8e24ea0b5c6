//! Reads the messages that concern a call, and writes their answers.
//!
//! The arguments stay the text that the client sent. So they meet the same checker, with the same
//! words, as in a page, and cost no tree of `Value`s. Whatever is not plainly such a message is
//! left to rmcp, which knows the protocol's errors.

use rmcp::model::{
    ClientCapabilities, ErrorData, InputResponses, JsonRpcError, JsonRpcVersion2_0, ProgressToken,
    ProtocolVersion, RequestId,
};
use serde::de::IgnoredAny;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;
use serde_json::value::RawValue;

use super::call::{Client, ToolCall};
use super::confirm::{Resumption, can_ask};
use super::reply::Reply;

/// Room for a message's other members, beside arguments of the largest size.
pub(crate) const ENVELOPE_BYTES: usize = 64 << 10;

pub(crate) enum Incoming<'a> {
    Call(RequestId, Box<CallParams<'a>>),
    Cancel(RequestId),
    /// The client's result for a request of ours, or `None` for its error.
    Answer(RequestId, Option<Value>),
    Initialize {
        can_ask: bool,
    },
    Other,
}

#[derive(Deserialize)]
struct Envelope<'a> {
    #[serde(rename = "jsonrpc")]
    _version: JsonRpcVersion2_0,
    id: Option<RequestId>,
    method: Option<&'a str>,
    #[serde(borrow)]
    params: Option<&'a RawValue>,
    #[serde(borrow)]
    result: Option<&'a RawValue>,
    error: Option<IgnoredAny>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct CallParams<'a> {
    pub name: String,
    #[serde(borrow, default, deserialize_with = "present")]
    arguments: Option<&'a RawValue>,
    #[serde(rename = "_meta", default)]
    pub meta: Meta,
    #[serde(default, deserialize_with = "present")]
    input_responses: Option<InputResponses>,
    #[serde(default, deserialize_with = "present")]
    request_state: Option<String>,
}

#[derive(Default, Deserialize)]
pub(crate) struct Meta {
    #[serde(rename = "io.modelcontextprotocol/protocolVersion")]
    pub version: Option<ProtocolVersion>,
    #[serde(rename = "io.modelcontextprotocol/clientCapabilities")]
    capabilities: Option<ClientCapabilities>,
    #[serde(rename = "progressToken")]
    progress_token: Option<ProgressToken>,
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

impl<'a> Incoming<'a> {
    pub fn read(message: &'a [u8]) -> Self {
        Self::recognise(message).unwrap_or(Self::Other)
    }

    fn recognise(message: &'a [u8]) -> Option<Self> {
        let envelope: Envelope = serde_json::from_slice(message).ok()?;
        let params = envelope.params.map_or("", RawValue::get);
        if message.len() > ENVELOPE_BYTES {
            // The rest is read into `Value`s, so only the arguments may be large.
            let Bulk { arguments } = serde_json::from_str(params).ok()?;
            if message.len() - arguments.get().len() > ENVELOPE_BYTES {
                return None;
            }
        }
        match (envelope.method, envelope.id) {
            (Some("tools/call"), Some(id)) => {
                let params: Box<CallParams> = serde_json::from_str(params).ok()?;
                params.arguments().starts_with('{').then_some(Self::Call(id, params))
            }
            (Some("notifications/cancelled"), None) => {
                Some(Self::Cancel(serde_json::from_str::<CancelParams>(params).ok()?.request_id))
            }
            (Some("initialize"), Some(_)) => {
                let InitializeParams { capabilities } = serde_json::from_str(params).ok()?;
                Some(Self::Initialize { can_ask: can_ask(&capabilities) })
            }
            (None, Some(id)) if envelope.result.is_some() != envelope.error.is_some() => {
                let result = envelope.result.and_then(|result| result.get().parse().ok());
                Some(Self::Answer(id, result))
            }
            _ => None,
        }
    }
}

impl CallParams<'_> {
    fn arguments(&self) -> &str {
        self.arguments.map_or("{}", RawValue::get)
    }

    /// The client as the request describes it, or else as its handshake did.
    pub fn client(&self, handshake: Option<Client>) -> Option<Client> {
        let Some(version) = &self.meta.version else { return handshake };
        let can_ask = can_ask(self.meta.capabilities.as_ref()?);
        (*version == ProtocolVersion::V_2026_07_28).then_some(Client { modern: true, can_ask })
    }

    pub fn into_call(self, client: Client, address: String) -> ToolCall {
        ToolCall {
            arguments: self.arguments().to_owned(),
            name: self.name,
            client,
            progress_token: self.meta.progress_token,
            resumption: Resumption { answers: self.input_responses, state: self.request_state },
            address,
        }
    }
}

pub(super) fn response(id: &RequestId, result: &Reply) -> String {
    #[derive(Serialize)]
    struct Response<'a> {
        jsonrpc: JsonRpcVersion2_0,
        id: &'a RequestId,
        result: &'a Reply,
    }
    encode(&Response { jsonrpc: JsonRpcVersion2_0, id, result })
}

pub(crate) fn error(id: Option<RequestId>, error: ErrorData) -> String {
    encode(&JsonRpcError::new(id, error))
}

pub(super) fn encode(message: &impl Serialize) -> String {
    serde_json::to_string(message).expect("a protocol message is JSON")
}
