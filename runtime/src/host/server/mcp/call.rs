//! `tools/call`, in every revision and over every transport.

use rmcp::model::{ElicitRequest, ErrorData, ProgressNotificationParam, ProgressToken};
use serde_json::Value;
use tokio::time::timeout;

use super::confirm::{self, Postponed, Resumption};
use super::reply::{Reply, unsendable};
use crate::Progress;
use crate::host::server::{self, Caller, Consent, Served, ServedTool};

pub(crate) struct ToolCall {
    pub name: String,
    /// JSON text.
    pub arguments: String,
    pub client: Client,
    pub progress_token: Option<ProgressToken>,
    pub resumption: Resumption,
    /// The URL that was called, if any. An answer given at one does not count at another.
    pub address: String,
}

#[derive(Clone, Copy)]
pub(crate) struct Client {
    /// It speaks 2026-07-28, where a server sends no requests of its own.
    pub modern: bool,
    /// It can show the person a form.
    pub can_ask: bool,
}

/// The way back to the client while its call is open.
pub(super) trait Link: Sync {
    /// Gives the client's result, or `None` if it sent an error or has gone.
    fn ask(&self, question: ElicitRequest) -> impl Future<Output = Option<Value>> + Send;

    fn notify(&self, progress: ProgressNotificationParam) -> impl Future<Output = ()> + Send;
}

impl ToolCall {
    pub(super) async fn answer(
        mut self,
        served: &Served,
        link: &impl Link,
    ) -> Result<Reply, ErrorData> {
        let tool = served.tool(&self.name).map_err(|why| ErrorData::invalid_params(why, None))?;
        let arguments = std::mem::take(&mut self.arguments);
        let mut caller = McpCaller { call: self, link, reported: f64::NEG_INFINITY };
        match server::run(&tool, arguments, &mut caller).await {
            Ok(Ok(output)) => Reply::output(&tool, output).map_err(unsendable),
            Ok(Err(failure)) => Ok(Reply::failure(failure.message())),
            Err(postponed) => match *postponed {
                Postponed::Question(question) => Ok(Reply::InputRequired(question)),
                Postponed::Refused(error) => Err(error),
            },
        }
    }
}

struct McpCaller<'a, L> {
    call: ToolCall,
    link: &'a L,
    reported: f64,
}

impl<L: Link> Caller for McpCaller<'_, L> {
    type Postponed = Box<Postponed>;

    async fn confirm(
        &mut self,
        tool: &ServedTool,
        arguments: &str,
    ) -> Result<Consent, Self::Postponed> {
        let ToolCall { client, resumption, address, .. } = &self.call;
        if !client.can_ask {
            return Ok(Consent::NobodyToAsk);
        }
        if client.modern {
            return resumption.consent(address, tool, arguments);
        }
        let asking = self.link.ask(confirm::question(tool, arguments));
        let answer = timeout(confirm::PATIENCE, asking).await.ok().flatten();
        Ok(answer.as_ref().and_then(confirm::consent).unwrap_or(Consent::NobodyToAsk))
    }

    fn wants_progress(&self) -> bool {
        self.call.progress_token.is_some()
    }

    async fn report(&mut self, Progress { progress, total, message, .. }: Progress) {
        // The protocol requires progress to increase.
        if let Some(token) = &self.call.progress_token
            && progress.is_finite()
            && progress > self.reported
        {
            self.reported = progress;
            let mut notification = ProgressNotificationParam::new(token.clone(), progress);
            notification.total = total.filter(|total| total.is_finite());
            notification.message = message;
            self.link.notify(notification).await;
        }
    }
}
