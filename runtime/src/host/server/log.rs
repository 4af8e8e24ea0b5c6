//! What a server tells its developer: a span and an event for each call, and the errors that it hides.
//!
//! The fields have the names of OpenTelemetry's conventions for MCP.

use std::collections::HashMap;
use std::fmt::Display;
use std::time::Duration;

use rmcp::model::{ProtocolVersion, RequestId};
use tracing::field::Empty;
use tracing::{Level, Span};
use uuid::Uuid;

use crate::ToolError;
use crate::api::error::Sharing;
use crate::call::Outcome;

/// W3C trace context, from a request's `_meta` or else its headers.
#[derive(Default)]
pub(super) struct Trace {
    pub traceparent: Option<String>,
    pub tracestate: Option<String>,
    pub baggage: Option<String>,
}

impl Trace {
    /// The ids of the trace and of the caller's span, if `traceparent` is well formed.
    fn ids(&self) -> Option<[&str; 2]> {
        let mut parts = self.traceparent.as_ref()?.split('-');
        let is_hex = |part: &str| part.bytes().all(|it| matches!(it, b'0'..=b'9' | b'a'..=b'f'));
        let mut next = |len| parts.next().filter(|part| part.len() == len && is_hex(part));
        let (version, ids, _flags) = (next(2)?, [next(32)?, next(16)?], next(2)?);
        (version != "ff" && ids.iter().all(|id| id.bytes().any(|it| it != b'0'))).then_some(ids)
    }

    /// In the form that OpenTelemetry's propagators read.
    pub fn carrier(&self) -> HashMap<String, String> {
        let Self { traceparent, tracestate, baggage } = self;
        let entries =
            [("traceparent", traceparent), ("tracestate", tracestate), ("baggage", baggage)];
        entries
            .into_iter()
            .filter_map(|(key, value)| Some((key.to_owned(), value.clone()?)))
            .collect()
    }
}

/// Where a call came from.
#[derive(Default)]
pub(super) struct Origin {
    /// "pipe" or "tcp".
    pub transport: Option<&'static str>,
    pub id: Option<RequestId>,
    pub revision: Option<ProtocolVersion>,
    pub trace: Trace,
}

/// `tool` is `None` for a name that the client made up.
pub(super) fn span(tool: Option<&str>, origin: &Origin) -> Span {
    let ids = origin.trace.ids();
    tracing::info_span!(
        "tools/call",
        otel.name = tool.map(|tool| format!("tools/call {tool}")),
        otel.kind = "server",
        otel.status_code = Empty,
        mcp.method.name = "tools/call",
        mcp.protocol.version = origin.revision.as_ref().map(ProtocolVersion::as_str),
        gen_ai.operation.name = "execute_tool",
        gen_ai.tool.name = tool,
        jsonrpc.request.id = origin.id.as_ref().map(ToString::to_string),
        network.transport = origin.transport,
        trace_id = ids.map(|[trace, _]| trace),
        parent_span_id = ids.map(|[_, parent]| parent),
        "error.type" = Empty,
    )
}

/// `outcome` is `None` for a call that ends with a question to the person.
pub(super) fn ended(span: &Span, tool: Option<&str>, took: Duration, outcome: Option<&Outcome>) {
    if let Some(Err(error)) = outcome {
        span.record(
            "error.type",
            if error.sharing == Sharing::NoSuchTool { "-32602" } else { "tool_error" },
        );
        span.record("otel.status_code", "ERROR");
    }
    let outcome = match outcome {
        None => "input_required",
        Some(Ok(_)) => "ok",
        Some(Err(error)) => error.kind().as_str(),
    };
    let duration_ms = took.as_micros() as f64 / 1000.0;
    tracing::info!(parent: span, { gen_ai.tool.name = tool, duration_ms, outcome }, "a tool call ended");
}

/// Logs a failure, and gives the reference by which to find it.
pub(super) fn failure(what: impl Display, cause: impl Display) -> String {
    let mut reference = Uuid::new_v4().simple().to_string();
    reference.truncate(12);
    // As one quoted line, since it may hold what a client sent.
    let cause = cause.to_string();
    // A reference must lead somewhere, even in a server that has set up no logging.
    if tracing::enabled!(Level::ERROR) {
        tracing::error!(%reference, ?cause, "{what}");
    } else {
        eprintln!("ERROR webmcp_tool: {what} reference={reference} cause={cause:?}");
    }
    reference
}

/// Logs a failure, and gives words for the client that tell nothing of it.
pub(super) fn hidden(what: impl Display, cause: impl Display) -> ToolError {
    let reference = failure(what, cause);
    ToolError::new(format!(
        "The tool failed with an internal error. The server's log has it under the reference {reference}."
    ))
}

pub(super) fn panic_text(panic: &(dyn std::any::Any + Send)) -> &str {
    let formatted = panic.downcast_ref::<String>().map(String::as_str);
    formatted.or_else(|| panic.downcast_ref().copied()).unwrap_or_default()
}
