//! Asks the person to confirm a call, through elicitation.

use std::fmt::Write as _;
use std::time::{Duration, SystemTime};

use rmcp::model::{
    ClientCapabilities, ElicitRequest, ElicitRequestParams, ElicitationSchema, ErrorData,
    InputRequest, InputRequiredResult, InputResponses,
};
use serde_json::Value;
use sha2::{Digest as _, Sha256};
use webmcp_tool_core::description::ToolDescription;

use super::reply::Reply;
use crate::host::server::run::Consent;
use crate::host::server::served::ServedTool;

/// How long a person has to answer.
pub(super) const PATIENCE: Duration = Duration::from_secs(600);

/// More arguments than this would not be read, and may not fit a client's dialog.
const SHOWN_BYTES: usize = 4000;

/// Names our question among a call's input requests.
const KEY: &str = "confirm";

pub(super) fn can_ask(capabilities: &ClientCapabilities) -> bool {
    capabilities.elicitation.as_ref().is_some_and(|modes| modes.supports_form())
}

/// A form without fields: accepting it is the answer.
pub(super) fn question(tool: &ServedTool, arguments: &str) -> ElicitRequest {
    let ToolDescription { title, name, .. } = tool.description;
    let mut message = format!("Allow \"{}\" to run?", title.as_ref().unwrap_or(name));
    if arguments != "{}" {
        let (shown, hidden) = arguments.split_at(arguments.floor_char_boundary(SHOWN_BYTES));
        message = format!("{message}\n\n{shown}");
        if !hidden.is_empty() {
            message = format!("{message}… and {} more bytes that are not shown", hidden.len());
        }
    }
    ElicitRequest::new(ElicitRequestParams::FormElicitationParams {
        meta: None,
        message,
        requested_schema: ElicitationSchema::new(Default::default()),
    })
}

/// Reads an elicitation's result. `None` if it is not one.
pub(super) fn consent(answer: &Value) -> Option<Consent> {
    match answer["action"].as_str()? {
        "accept" => Some(Consent::Given),
        "decline" | "cancel" => Some(Consent::Declined),
        _ => None,
    }
}

/// What a 2026-07-28 client sends when it makes a call again, having asked the person.
#[derive(Default)]
pub(in crate::host::server) struct Resumption {
    pub answers: Option<InputResponses>,
    pub state: Option<String>,
}

impl Resumption {
    /// Takes the answer if it is fresh and is about this very call, and otherwise asks.
    ///
    /// The request state is a digest that any replica can compute again. It needs no secret: it
    /// grants nothing that the client, whose word the answer is, could not grant by accepting.
    pub(super) fn consent(
        &self,
        caller: &str,
        tool: &ServedTool,
        arguments: &str,
    ) -> Result<Consent, Box<Reply>> {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_secs();
        let seal = |expiry| seal(expiry, [caller, &tool.description.name, arguments]);
        if let Some(state) = &self.state {
            let expiry = state.split('.').next().and_then(|expiry| expiry.parse().ok());
            let Some(expiry) = expiry.filter(|&expiry| *state == seal(expiry)) else {
                let message = "This `requestState` is not for this caller, this tool and these arguments. \
                               Call again without it.";
                return Err(Reply::Error(ErrorData::invalid_params(message, None)).into());
            };
            let answer = self.answers.as_ref().and_then(|answers| answers.get(KEY));
            if let Some(consent) = answer.and_then(consent).filter(|_| now <= expiry) {
                return Ok(consent);
            }
        }
        let requests = [(KEY.to_owned(), InputRequest::Elicitation(question(tool, arguments)))];
        let state = seal(now + PATIENCE.as_secs());
        Err(Reply::InputRequired(InputRequiredResult::new(Some(requests.into()), Some(state)))
            .into())
    }
}

fn seal(expiry: u64, call: [&str; 3]) -> String {
    let mut digest = Sha256::new_with_prefix(expiry.to_be_bytes());
    for part in call {
        digest.update((part.len() as u64).to_be_bytes());
        digest.update(part);
    }
    digest.finalize().iter().fold(format!("{expiry}."), |mut state, byte| {
        let _ = write!(state, "{byte:02x}");
        state
    })
}
