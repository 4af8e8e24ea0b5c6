//! The calls that our own transports have started and not yet answered.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rmcp::model::{
    CancelledNotification, CancelledNotificationParam, ElicitRequest, ErrorData,
    ProgressNotification, ProgressNotificationParam, RequestId, ServerJsonRpcMessage,
};
use serde_json::Value;
use uuid::Uuid;

use super::call::{Link, McpCall, Route};
use super::reply::Reply;
use super::waiters::Waiters;
use super::wire;
use crate::host::server::outbox::{Outbox, Outgoing};
use crate::host::server::served::Served;

/// Tells apart clients, which choose their request ids freely. Stdio has only one.
pub(in crate::host::server) type Session = Arc<str>;

#[derive(Default)]
pub(in crate::host::server) struct InFlight {
    cancellations: Waiters<(Route, Session, RequestId), ()>,
    answers: Waiters<(Route, RequestId), Option<Value>>,
}

impl InFlight {
    /// Admits `call`, and gives the rest of it, which must be run to its end. Closing `outbox` cancels
    /// it, and with a session so can the client's message.
    pub fn start(
        self: &Arc<Self>,
        served: Served,
        session: Option<Session>,
        call: McpCall,
        outbox: Outbox,
    ) -> impl Future<Output = ()> + Send + use<> {
        let (id, route) = (call.id.clone(), call.route.clone());
        let mut cancellation =
            session.map(|it| self.cancellations.wait((route.clone(), it, id.clone())));
        let has_status = route != Route::Stdio;
        let was_cancelled = Arc::new(AtomicBool::new(false));
        let gone = {
            let (outbox, was_cancelled) = (outbox.clone(), Arc::clone(&was_cancelled));
            async move {
                match &mut cancellation {
                    Some(cancellation) => tokio::select! {
                        () = cancellation.delivered() => {}
                        () = outbox.closed() => {}
                    },
                    None => outbox.closed().await,
                }
                was_cancelled.store(true, Ordering::Relaxed);
            }
        };
        let link = OutboxLink { in_flight: Arc::clone(self), route, outbox: outbox.clone() };
        let answering = call.answer(served, link, gone);
        async move {
            let message = match answering.await {
                _ if was_cancelled.load(Ordering::Relaxed) => return,
                Reply::Refusal(result, status, headers) if has_status => {
                    let error = ErrorData::invalid_request(
                        result.text().unwrap_or_default().to_owned(),
                        None,
                    );
                    Outgoing::Refusal(wire::error(Some(id), error), status, headers)
                }
                reply => Outgoing::Last(wire::response(id, reply)),
            };
            let _ = outbox.send(message).await;
        }
    }

    /// Whether that call was running here.
    pub fn cancel(&self, route: Route, session: Session, id: RequestId) -> bool {
        self.cancellations.deliver(&(route, session, id), ())
    }

    /// Whether that question was open here.
    pub fn answer(&self, route: Route, id: RequestId, result: Option<Value>) -> bool {
        self.answers.deliver(&(route, id), result)
    }
}

struct OutboxLink {
    in_flight: Arc<InFlight>,
    route: Route,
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
        let mut answer = self.in_flight.answers.wait((self.route.clone(), id.clone()));
        self.send(ServerJsonRpcMessage::request(question.into(), id.clone())).await;
        let mut open = OpenQuestion { id: Some(id), outbox: &self.outbox };
        let result = answer.delivered().await;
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
