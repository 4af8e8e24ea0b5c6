//! Calls that rmcp has parsed and hands to us: on its transports, or through its router.

use rmcp::RoleServer;
use rmcp::model::{
    CallToolResponse, ElicitRequest, ErrorData, JsonObject, ProgressNotificationParam,
    ProtocolVersion,
};
use rmcp::service::{Peer, RequestContext};
use serde_json::Value;

use super::call::{Client, Link, McpCall, Route};
use super::confirm::{Resumption, can_ask};
#[cfg(feature = "http")]
use crate::host::server::http;
use crate::host::server::log::Trace;
use crate::host::server::served::Served;

pub(super) async fn answer(
    served: Served,
    name: &str,
    arguments: Option<JsonObject>,
    resumption: Resumption,
    context: RequestContext<RoleServer>,
) -> Result<CallToolResponse, ErrorData> {
    #[cfg(feature = "http")]
    let route =
        context.extensions.get().map_or(Route::Unknown, |request| http::route(request, None));
    #[cfg(not(feature = "http"))]
    let route = Route::Unknown;
    let [traceparent, tracestate, baggage] = ["traceparent", "tracestate", "baggage"]
        .map(|key| Some(context.meta.get(key)?.as_str()?.to_owned()));
    let call = McpCall {
        id: context.id.clone(),
        name: name.to_owned(),
        arguments: Value::Object(arguments.unwrap_or_default()).to_string(),
        client: Client {
            revision: context.protocol_version().unwrap_or(ProtocolVersion::V_2025_03_26),
            can_ask: context.client_capabilities().as_ref().is_some_and(can_ask),
        },
        progress_token: context.meta.get_progress_token(),
        resumption,
        trace: Trace { traceparent, tracestate, baggage },
        route,
    };
    // In a task of its own, so that a write goes on even if rmcp drops this future.
    let gone = context.ct.child_token();
    let _cancels_on_drop = gone.clone().drop_guard();
    let reply = tokio::spawn(call.answer(served, context.peer, gone.cancelled_owned())).await;
    reply
        .map_err(|_| ErrorData::internal_error("The server failed with an internal error.", None))?
        .into_rmcp()
}

impl Link for Peer<RoleServer> {
    async fn ask(&self, question: ElicitRequest) -> Option<Value> {
        serde_json::to_value(self.send_request(question.into()).await.ok()?).ok()
    }

    async fn notify(&self, progress: ProgressNotificationParam) {
        let _ = self.notify_progress(progress).await;
    }
}
