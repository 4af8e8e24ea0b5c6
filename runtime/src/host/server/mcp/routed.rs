//! Calls that rmcp has parsed and hands to us: on its transports, or through its router.

use rmcp::RoleServer;
use rmcp::model::{
    CallToolResponse, ElicitRequest, ErrorData, JsonObject, ProgressNotificationParam,
};
use rmcp::service::RequestContext;
use serde_json::Value;

use super::call::{Client, Link, ToolCall};
use super::confirm::{Resumption, can_ask};
use super::reply::Reply;
use crate::call::CANCELLED;
use crate::host::server::Served;

pub(super) async fn answer(
    served: &Served,
    name: &str,
    arguments: Option<JsonObject>,
    resumption: Resumption,
    context: RequestContext<RoleServer>,
) -> Result<CallToolResponse, ErrorData> {
    let call = ToolCall {
        name: name.to_owned(),
        arguments: Value::Object(arguments.unwrap_or_default()).to_string(),
        client: Client {
            modern: context.protocol_version().is_some_and(|version| !version.has_initialize()),
            can_ask: context.client_capabilities().as_ref().is_some_and(can_ask),
        },
        progress_token: context.meta.get_progress_token(),
        resumption,
        #[cfg(feature = "http")]
        address: context.extensions.get().map(crate::host::server::address).unwrap_or_default(),
        #[cfg(not(feature = "http"))]
        address: String::new(),
    };
    // rmcp only sets the token, and would let the call run on.
    let reply = context.ct.run_until_cancelled(call.answer(served, &context)).await;
    reply.unwrap_or_else(|| Ok(Reply::failure(CANCELLED)))?.into_rmcp()
}

impl Link for RequestContext<RoleServer> {
    async fn ask(&self, question: ElicitRequest) -> Option<Value> {
        serde_json::to_value(self.peer.send_request(question.into()).await.ok()?).ok()
    }

    async fn notify(&self, progress: ProgressNotificationParam) {
        let _ = self.peer.notify_progress(progress).await;
    }
}
