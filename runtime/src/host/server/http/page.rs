//! The endpoint behind the bindings' `remote(url)`: one POST is one call.

use std::convert::Infallible;

use axum::http::StatusCode;
use axum::http::request::Parts;
use axum::response::Response;
use serde_json::json;

use super::body::RequestBody;
use super::headers::text;
use super::response::{self, Framing};
use super::{Refusal, caller};
use crate::api::error::Sharing;
use crate::call::Outcome;
use crate::host::server::log::Origin;
use crate::host::server::outbox::{Outbox, Outgoing, outbox};
use crate::host::server::run::{Caller, Consent, Request, run};
use crate::host::server::served::{Served, ServedTool};
use crate::host::server::without_bom;
use crate::{ErrorKind, Progress, ToolError};

pub(super) async fn handle(
    served: Served,
    request: &Parts,
    body: RequestBody,
) -> Result<Response, Refusal> {
    let bad_request = |message| Refusal::new(StatusCode::BAD_REQUEST, message);
    let flag = |name| request.headers.get(name).is_some_and(|value| value == "1");
    if flag("webmcp-list") {
        return Ok(response::json(list(&served).await));
    }
    let name = request.headers.get("webmcp-tool").map(text).ok_or_else(|| {
        bad_request("The Webmcp-Tool header is missing. This endpoint is for `remote()`, not MCP.")
    })?;
    let arguments = String::from_utf8(without_bom(&body.read(&served, 0).await?).to_owned())
        .map_err(|_| bad_request("The arguments are not UTF-8."))?;
    let arguments = match flag("webmcp-check") {
        false => Ok(arguments),
        true => match async { served.tool(name)?.check(arguments).await }.await {
            Ok(checked) => return Ok(response::only(answer(Ok(checked)))),
            // The page's call ends here, so the hooks and the log must hear of it.
            refused => refused,
        },
    };

    let (outbox, messages) = outbox();
    let page = Page {
        confirmed: flag("webmcp-confirmed"),
        streams: response::accepts(&request.headers, [Framing::Lines.media_type()]),
        outbox: outbox.clone(),
    };
    let origin =
        Origin { transport: Some("tcp"), trace: caller::trace(request), ..Origin::default() };
    // The page limits what it passes on to an agent.
    let request = Request {
        name: name.to_owned(),
        arguments,
        origin,
        is_from_owner: false,
        is_from_agent: false,
    };
    let watched = outbox.clone();
    let running = run(served, request, page, async move { watched.closed().await });
    response::begin(async move {
        let Ok(outcome) = running.await;
        let _ = outbox.send(answer(outcome)).await;
    });
    Ok(response::relay(messages, Framing::Lines).await)
}

/// Each tool that the caller may use, with the choices that its arguments have now.
async fn list(served: &Served) -> String {
    let mut entries = Vec::new();
    for tool in Vec::from_iter(served.tools()) {
        entries.push(format!("{}:{}", json!(tool.description.name), tool.choices().await));
    }
    format!(r#"{{"result":{{{}}}}}"#, entries.join(","))
}

fn answer(outcome: Outcome) -> Outgoing {
    match outcome {
        Ok(output) => Outgoing::Last(format!(r#"{{"result":{output}}}"#)),
        Err(failure) => match &failure.sharing {
            Sharing::NoSuchTool => Outgoing::Refusal(failure.to_json(), 404, Vec::new()),
            Sharing::Refusal(status, headers) => {
                Outgoing::Refusal(failure.to_json(), *status, headers.clone())
            }
            _ => Outgoing::Last(failure.to_json()),
        },
    }
}

pub(super) fn error(message: &str) -> String {
    ToolError::new(message).with_kind(ErrorKind::Unavailable).to_json()
}

struct Page {
    /// The page has asked the person itself.
    confirmed: bool,
    streams: bool,
    outbox: Outbox,
}

impl Caller for Page {
    type Postponed = Infallible;

    fn consent(&self, _: &ServedTool, _: &str) -> Result<Option<Consent>, Infallible> {
        Ok(Some(if self.confirmed { Consent::Given } else { Consent::NobodyToAsk }))
    }

    fn wants_progress(&self) -> bool {
        self.streams
    }

    async fn report(&self, progress: Progress) {
        let line = json!({ "progress": progress }).to_string();
        let _ = self.outbox.send(Outgoing::Interim(line)).await;
    }
}
