//! The endpoint behind the bindings' `remote(url)`: one POST is one call.

use std::convert::Infallible;

use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::Response;
use serde_json::json;
use tracing::Instrument as _;

use super::Refusal;
use super::body::RequestBody;
use super::headers::text;
use super::response::{self, Framing};
use crate::Progress;
use crate::call::Outcome;
use crate::host::server::{
    self, Caller, Consent, Outbox, Outgoing, Served, ServedTool, without_bom,
};

pub(super) async fn handle(
    served: Served,
    request: &Parts,
    body: RequestBody,
) -> Result<Response, Refusal> {
    let bad_request = |message| Refusal::new(StatusCode::BAD_REQUEST, message);
    let flag = |name| request.headers.get(name).is_some_and(|value| value == "1");

    let name = request.headers.get("webmcp-tool").map(text).ok_or_else(|| {
        bad_request("The Webmcp-Tool header is missing. This endpoint is for `remote()`, not MCP.")
    })?;
    let tool = served.tool(name).map_err(|why| Refusal::new(StatusCode::NOT_FOUND, why))?;
    let arguments = String::from_utf8(without_bom(&body.read(&served, 0).await?).to_owned())
        .map_err(|_| bad_request("The arguments are not UTF-8."))?;
    if flag("webmcp-check") {
        return Ok(response::json(answer(server::check(&tool, arguments).await)));
    }

    let (outbox, messages) = server::outbox();
    let mut page = Page {
        confirmed: flag("webmcp-confirmed"),
        streams: response::accepts(&request.headers, Framing::Lines.media_type()),
        outbox: outbox.clone(),
    };
    let task = async move {
        tokio::select! {
            () = outbox.closed() => {}
            Ok(outcome) = server::run(&tool, arguments, &mut page) => {
                let _ = outbox.send(Outgoing::Last(answer(outcome))).await;
            }
        }
    };
    tokio::spawn(task.in_current_span());
    Ok(response::relay(messages, Framing::Lines).await)
}

fn answer(outcome: Outcome) -> String {
    match outcome {
        Ok(output) => format!(r#"{{"result":{output}}}"#),
        Err(failure) => failure.to_json(),
    }
}

pub(super) fn error(message: &str) -> String {
    json!({ "error": message }).to_string()
}

struct Page {
    /// The page has asked the person itself.
    confirmed: bool,
    streams: bool,
    outbox: Outbox,
}

impl Caller for Page {
    type Postponed = Infallible;

    async fn confirm(&mut self, _: &ServedTool, _: &str) -> Result<Consent, Infallible> {
        Ok(if self.confirmed { Consent::Given } else { Consent::NobodyToAsk })
    }

    fn wants_progress(&self) -> bool {
        self.streams
    }

    async fn report(&mut self, progress: Progress) {
        let line = json!({ "progress": progress }).to_string();
        let _ = self.outbox.send(Outgoing::Interim(line)).await;
    }
}
