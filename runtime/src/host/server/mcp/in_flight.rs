//! The calls that our own transports have started and not yet answered.

use std::sync::Arc;
use std::time::Duration;

use rmcp::model::{
    CancelledNotification, CancelledNotificationParam, ElicitRequest, ProgressNotification,
    ProgressNotificationParam, RequestId, ServerJsonRpcMessage,
};
use serde_json::Value;
use tokio_util::sync::CancellationToken;
use tracing::Instrument as _;
use uuid::Uuid;

use super::call::{Link, ToolCall};
use super::reply::Reply;
use super::waiters::Waiters;
use super::wire;
use crate::call::CANCELLED;
use crate::host::server::{Outbox, Outgoing, Served};

/// Once input has ended, how long a read-only call may go on. It may be waiting for good.
const GRACE_TO_READ: Duration = Duration::from_secs(5);

/// The same for any other call, which would leave its work half done.
const GRACE_TO_WRITE: Duration = Duration::from_secs(60);

/// Tells apart clients, which choose their request ids freely. Stdio has only one.
pub(crate) type Session = Arc<str>;

#[derive(Default)]
pub(crate) struct InFlight {
    cancellations: Waiters<(Session, RequestId), ()>,
    answers: Waiters<RequestId, Option<Value>>,
    input_ended: CancellationToken,
}

impl InFlight {
    /// Runs `call` in a task of its own, until it is answered or cancelled, or `outbox` closes.
    /// Without a session, only the last can cancel it.
    pub fn start(
        self: &Arc<Self>,
        served: Served,
        (session, id): (Option<Session>, RequestId),
        call: ToolCall,
        outbox: Outbox,
    ) {
        let mut cancellation =
            session.map(|session| self.cancellations.wait((session, id.clone())));
        let link = OutboxLink { in_flight: Arc::clone(self), outbox };
        let task = async move {
            let cancelled = async {
                match &mut cancellation {
                    Some(cancellation) => cancellation.delivered().await,
                    None => std::future::pending().await,
                }
            };
            let modern = call.client.modern;
            let read_only = served
                .tool(&call.name)
                .is_ok_and(|tool| tool.description.hints.read_only == Some(true));
            let reply = tokio::select! {
                biased;
                () = cancelled => return,
                () = link.outbox.closed() => return,
                reply = call.answer(&served, &link) => reply,
                () = link.in_flight.grace_ended(read_only) => Ok(Reply::failure(CANCELLED)),
            };
            let response = match reply {
                Ok(reply) => wire::response(&id, &reply.for_revision(modern)),
                Err(error) => wire::error(Some(id), error),
            };
            let _ = link.outbox.send(Outgoing::Last(response)).await;
        };
        tokio::spawn(task.in_current_span());
    }

    /// Whether that call was running here.
    pub fn cancel(&self, session: Session, id: RequestId) -> bool {
        self.cancellations.deliver(&(session, id), ())
    }

    /// Whether that question was open here.
    pub fn answer(&self, id: &RequestId, result: Option<Value>) -> bool {
        self.answers.deliver(id, result)
    }

    /// No answer and no cancellation can come any more.
    pub fn end_input(&self) {
        self.input_ended.cancel();
    }

    async fn grace_ended(&self, read_only: bool) {
        self.input_ended.cancelled().await;
        tokio::time::sleep(if read_only { GRACE_TO_READ } else { GRACE_TO_WRITE }).await;
    }
}

struct OutboxLink {
    in_flight: Arc<InFlight>,
    outbox: Outbox,
}

impl OutboxLink {
    async fn send(&self, message: ServerJsonRpcMessage) {
        let _ = self.outbox.send(Outgoing::Interim(wire::encode(&message))).await;
    }
}

impl Link for OutboxLink {
    async fn ask(&self, question: ElicitRequest) -> Option<Value> {
        // Random, so that only the client that was asked can answer.
        let id = RequestId::String(Uuid::new_v4().to_string().into());
        let mut answer = self.in_flight.answers.wait(id.clone());
        self.send(ServerJsonRpcMessage::request(question.into(), id.clone())).await;
        let mut open = OpenQuestion { id: Some(id), outbox: &self.outbox };
        let result = tokio::select! {
            biased;
            result = answer.delivered() => result,
            () = self.in_flight.input_ended.cancelled() => None,
        };
        open.id = None;
        result
    }

    async fn notify(&self, progress: ProgressNotificationParam) {
        let notification = ProgressNotification::new(progress).into();
        self.send(ServerJsonRpcMessage::notification(notification)).await;
    }
}

/// Withdraws a question whose call has ended, so that the client can close its dialog.
struct OpenQuestion<'a> {
    id: Option<RequestId>,
    outbox: &'a Outbox,
}

impl Drop for OpenQuestion<'_> {
    fn drop(&mut self) {
        if let Some(id) = self.id.take() {
            let withdrawal =
                CancelledNotification::new(CancelledNotificationParam::new(Some(id), None));
            let message = ServerJsonRpcMessage::notification(withdrawal.into());
            let _ = self.outbox.try_send(Outgoing::Interim(wire::encode(&message)));
        }
    }
}
