//! `tools/call`, in every revision and over every transport.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use rmcp::model::{
    ElicitRequest, ProgressNotificationParam, ProgressToken, ProtocolVersion, RequestId,
};
use serde_json::Value;
use tokio::time::timeout;

use super::confirm::{self, Resumption};
use super::reply::Reply;
use super::views;
use crate::Progress;
use crate::host::server::log::{Origin, Trace};
use crate::host::server::run::{Caller, Consent, Request, run};
use crate::host::server::served::{Served, ServedTool};

pub(in crate::host::server) struct McpCall {
    pub id: RequestId,
    pub name: String,
    /// JSON text.
    pub arguments: String,
    pub client: Client,
    pub progress_token: Option<ProgressToken>,
    pub resumption: Resumption,
    pub trace: Trace,
    pub route: Route,
}

#[derive(Clone)]
pub(in crate::host::server) struct Client {
    pub revision: ProtocolVersion,
    /// It can show the person a form.
    pub can_ask: bool,
}

impl Client {
    /// It speaks 2026-07-28, where a server sends no requests of its own.
    pub fn is_modern(&self) -> bool {
        !self.revision.has_initialize()
    }
}

#[derive(Clone, PartialEq, Eq)]
pub(in crate::host::server) enum Route {
    Stdio,
    /// With who called, and at which URL. An answer or a cancellation counts only for the same.
    #[cfg_attr(not(feature = "http"), expect(dead_code, reason = "it is made by the feature"))]
    Http(Arc<str>),
    /// One of rmcp's own transports, which may be anything.
    Unknown,
}

/// The way back to the client while its call is open.
pub(super) trait Link: Send + Sync + 'static {
    /// Gives the client's result, or `None` if it sent an error or has gone.
    fn ask(&self, question: ElicitRequest) -> impl Future<Output = Option<Value>> + Send;

    fn notify(&self, progress: ProgressNotificationParam) -> impl Future<Output = ()> + Send;
}

impl McpCall {
    /// As for `run`, the future must be run to its end.
    pub(super) fn answer<L: Link, Gone: Future<Output = ()> + Send>(
        self,
        served: Served,
        link: L,
        gone: Gone,
    ) -> impl Future<Output = Reply> + Send + use<L, Gone> {
        let Self { id, name, arguments, client, progress_token, resumption, trace, route } = self;
        let transport = match route {
            Route::Stdio => Some("pipe"),
            Route::Http(_) => Some("tcp"),
            Route::Unknown => None,
        };
        let origin =
            Origin { transport, id: Some(id), revision: Some(client.revision.clone()), trace };
        let tool = served.known_name(&name);
        let stamp = views::stamp(&served, &name, &arguments);
        let request = Request {
            name,
            arguments: Ok(arguments),
            origin,
            is_from_owner: route == Route::Stdio,
            is_from_agent: true,
        };
        let reported = AtomicU64::new(f64::NEG_INFINITY.to_bits());
        let caller =
            McpCaller { client: client.clone(), progress_token, resumption, route, link, reported };
        let running = Box::pin(run(served.clone(), request, caller, gone));
        async move {
            let stamp = match stamp {
                Some(stamp) => Some(stamp.await),
                None => None,
            };
            let reply = match running.await {
                Ok(Ok(output)) => Reply::output(&served, tool.unwrap_or_default(), output, &client),
                Ok(Err(failure)) => Reply::failure(failure, served.toolset().max_result_bytes),
                Err(postponed) => *postponed,
            };
            reply.with_meta(stamp).for_client(&client, &served)
        }
    }
}

struct McpCaller<L> {
    client: Client,
    progress_token: Option<ProgressToken>,
    resumption: Resumption,
    route: Route,
    link: L,
    /// The bits of the highest progress so far.
    reported: AtomicU64,
}

impl<L: Link> Caller for McpCaller<L> {
    type Postponed = Box<Reply>;

    fn consent(&self, tool: &ServedTool, arguments: &str) -> Result<Option<Consent>, Box<Reply>> {
        let caller = if let Route::Http(caller) = &self.route { &**caller } else { "" };
        match &self.client {
            Client { can_ask: false, .. } => Ok(Some(Consent::NobodyToAsk)),
            client if client.is_modern() => {
                self.resumption.consent(caller, tool, arguments).map(Some)
            }
            _ => Ok(None),
        }
    }

    async fn ask(&self, tool: &ServedTool, arguments: &str) -> Consent {
        let asking = self.link.ask(confirm::question(tool, arguments));
        let answer = timeout(confirm::PATIENCE, asking).await.ok().flatten();
        answer.as_ref().and_then(confirm::consent).unwrap_or(Consent::NobodyToAsk)
    }

    fn wants_progress(&self) -> bool {
        self.progress_token.is_some()
    }

    async fn report(&self, Progress { progress, total, message, .. }: Progress) {
        // The protocol requires progress to increase.
        if let Some(token) = &self.progress_token
            && progress.is_finite()
            && progress > f64::from_bits(self.reported.load(Ordering::Relaxed))
        {
            self.reported.store(progress.to_bits(), Ordering::Relaxed);
            let mut notification = ProgressNotificationParam::new(token.clone(), progress);
            notification.total = total.filter(|total| total.is_finite());
            notification.message = message;
            self.link.notify(notification).await;
        }
    }
}
