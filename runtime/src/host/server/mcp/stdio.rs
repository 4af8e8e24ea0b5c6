//! MCP over standard input and output. Calls start here, and rmcp gets every other message.

use std::collections::HashMap;
use std::io;
use std::pin::pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures_util::FutureExt as _;
use rmcp::model::{
    ClientJsonRpcMessage, ErrorData, JsonRpcMessage, ProtocolVersion, RequestId,
    ServerJsonRpcMessage, ServerResult,
};
use rmcp::service::ServerInitializeError;
use rmcp::transport::Transport;
use rmcp::{RoleServer, ServiceExt as _};
use tokio::sync::{mpsc, oneshot, watch};
use tokio::time::timeout;

use super::call::{Client, Route};
use super::in_flight::{InFlight, Session};
use super::pipes::{self, Line, Lines};
use super::reply::Reply;
use super::wire::{self, ENVELOPE_BYTES, Incoming};
use super::{ServeError, Server, streams};
use crate::host::server::lifecycle::TIME_TO_READ;
use crate::host::server::outbox::{self, Outbox, Outgoing};
use crate::host::server::served::Served;
use crate::host::server::without_bom;

/// Input waits while this many calls are unanswered.
const MOST_CALLS: usize = 1024;

/// After waiting this long it is read on, to hear cancellations and its end, and calls are refused.
const TIME_FOR_ROOM: Duration = Duration::from_secs(5);

/// After each run of this many, the server gives their answers a moment to show that nobody reads.
const BURST: usize = 64;

pub(super) async fn serve(
    server: Server,
    stop: impl Future<Output = ()>,
) -> Result<(), ServeError> {
    let served = server.served.clone();
    let [input, output] = streams::take()?;
    let lines = pipes::read(input, served.toolset().max_input_bytes.saturating_add(ENVELOPE_BYTES));
    let (outbox, written) = pipes::write(output);
    let (to_rmcp, messages) = mpsc::channel(1);
    let awaited = Awaited::default();
    let transport = ToRmcp { messages, outbox: outbox.clone(), awaited: awaited.clone() };
    let rmcp = tokio::spawn(async move {
        match server.serve(transport).await {
            Ok(running) => running.waiting().await.map(drop).map_err(io::Error::other),
            // In 2026-07-28 a client may make its calls and leave without rmcp hearing a word.
            Err(
                ServerInitializeError::ConnectionClosed(_)
                | ServerInitializeError::TransportError { .. },
            ) => Ok(()),
            Err(error) => Err(io::Error::other(error)),
        }
    });
    let host = Arc::clone(&served.host);
    let reader = Reader {
        served,
        outbox,
        to_rmcp,
        awaited,
        in_flight: Arc::default(),
        calls: watch::Sender::new(0),
        is_full: false,
        handshake: None,
    };

    let mut stop = pin!(stop);
    let read = tokio::select! {
        read = reader.read_all(lines) => Some(read),
        () = &mut stop => None,
    };
    host.lifecycle.stop(host.settings.time_to_finish).await;
    let finishing = async {
        rmcp.await.map_err(io::Error::other)??;
        written.await.map_err(io::Error::other)?.or_else(|error| match error.kind() {
            io::ErrorKind::BrokenPipe => Ok(()),
            _ => Err(error),
        })
    };
    // A client that does not read cannot keep a server alive that has been told to stop.
    let out_of_patience = async {
        if read.is_some() {
            stop.await;
        }
        tokio::time::sleep(TIME_TO_READ).await;
    };
    tokio::select! {
        finished = finishing => finished?,
        () = out_of_patience => {}
    }
    Ok(read.unwrap_or(Ok(()))?)
}

/// The requests whose answers from rmcp need more than being written.
#[derive(Clone, Default)]
struct Awaited(Arc<Mutex<HashMap<RequestId, Purpose>>>);

enum Purpose {
    /// Hears the revision that was agreed.
    Handshake(oneshot::Sender<ProtocolVersion>),
    Batch(Outbox),
}

impl Awaited {
    fn lock(&self) -> MutexGuard<'_, HashMap<RequestId, Purpose>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

struct Reader {
    served: Served,
    outbox: Outbox,
    to_rmcp: mpsc::Sender<ClientJsonRpcMessage>,
    awaited: Awaited,
    in_flight: Arc<InFlight>,
    /// How many are unanswered.
    calls: watch::Sender<usize>,
    /// The last wait for room was in vain.
    is_full: bool,
    handshake: Option<Client>,
}

/// Counts a call until it is dropped.
struct Counted(watch::Sender<usize>);

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.send_modify(|calls| *calls -= 1);
    }
}

impl Reader {
    async fn read_all(mut self, mut lines: Lines) -> io::Result<()> {
        loop {
            let (has_room, line) = tokio::select! {
                biased;
                () = self.outbox.closed() => return Ok(()),
                () = self.to_rmcp.closed() => return Ok(()),
                next = async { (self.room().await, lines.next().await) } => next,
            };
            self.is_full = !has_room && *self.calls.borrow() >= MOST_CALLS;
            match line.transpose()? {
                Some(Line::Whole(line)) => self.read(without_bom(&line).trim_ascii()).await,
                Some(Line::TooLong(outline)) => self.refuse_too_long(without_bom(&outline)).await,
                None => return Ok(()),
            }
        }
    }

    /// Holds up the input while answers pile up, which bounds their memory.
    async fn room(&self) -> bool {
        let now = *self.calls.borrow();
        let mut has_room = true;
        if now >= BURST && !self.is_full {
            let mut calls = self.calls.subscribe();
            if now.is_multiple_of(BURST) {
                let _ =
                    timeout(Duration::from_millis(10), calls.wait_for(|&calls| calls < now)).await;
            }
            let _ = self.outbox.reserve().await;
            has_room =
                timeout(TIME_FOR_ROOM, calls.wait_for(|&calls| calls < MOST_CALLS)).await.is_ok();
        }
        let _ = self.outbox.reserve().await;
        has_room && !self.is_full
    }

    async fn read(&mut self, line: &[u8]) {
        match Incoming::read(line, self.handshake.as_ref().map(|client| &client.revision)) {
            _ if line.is_empty() => {}
            Incoming::Batch(messages) => {
                let batch = outbox::batch(self.outbox.clone());
                for message in messages.iter().map(|it| it.get().as_bytes()) {
                    self.dispatch(Incoming::read(message, None), message, Some(&batch)).await;
                }
            }
            incoming => self.dispatch(incoming, line, None).await,
        }
    }

    async fn dispatch(&mut self, incoming: Incoming<'_>, message: &[u8], batch: Option<&Outbox>) {
        let outbox = batch.unwrap_or(&self.outbox).clone();
        let refuse =
            async |id, error| drop(outbox.send(Outgoing::Last(wire::error(id, error))).await);
        let (id, can_ask) = match incoming {
            Incoming::Call(id, _) if self.is_full => {
                let why = format!("{MOST_CALLS} calls are unanswered, so this one did not run.");
                return refuse(Some(id), ErrorData::internal_error(why, None)).await;
            }
            Incoming::Call(id, params) => {
                match params
                    .and_then(|it| it.into_call(id.clone(), self.handshake.as_ref(), Route::Stdio))
                {
                    Ok(call) => {
                        self.calls.send_modify(|calls| *calls += 1);
                        let counted = Counted(self.calls.clone());
                        let (served, session) = (self.served.clone(), Some(Session::default()));
                        let answering = self.in_flight.start(served, session, call, outbox.clone());
                        tokio::spawn(answering.map(|()| drop(counted)));
                    }
                    Err(error) => refuse(Some(id), error).await,
                }
                return;
            }
            Incoming::Malformed(id, error) => return refuse(id, error).await,
            Incoming::Cancel(id) => {
                self.awaited.lock().remove(&id);
                if self.in_flight.cancel(Route::Stdio, Session::default(), id) {
                    return;
                }
                (None, None)
            }
            Incoming::Answer(id, result) => {
                // Before a handshake rmcp has asked nothing, and would quit on a stray answer.
                if self.in_flight.answer(Route::Stdio, id, result) || self.handshake.is_none() {
                    return;
                }
                (None, None)
            }
            Incoming::Initialize(id, can_ask) => (Some(id), batch.is_none().then_some(can_ask)),
            Incoming::Request(id) => (Some(id), None),
            Incoming::Notification | Incoming::Batch(_) => (None, None),
        };
        let (parsed, id) = match (serde_json::from_slice(message), id) {
            (Ok(parsed), id) => (parsed, id),
            (Err(_), None) => return,
            (Err(_), id) => {
                return refuse(id, ErrorData::invalid_request("Invalid request", None)).await;
            }
        };
        let (agree, agreed) = oneshot::channel();
        let purpose =
            can_ask.map(|_| Purpose::Handshake(agree)).or(batch.cloned().map(Purpose::Batch));
        self.awaited.lock().extend(id.zip(purpose));
        let is_sent = self.to_rmcp.send(parsed).await.is_ok();
        // A call may come right behind, and must find the handshake made.
        if let Some(can_ask) = can_ask
            && is_sent
            && let Ok(revision) = agreed.await
        {
            self.handshake = Some(Client { revision, can_ask });
        }
    }

    async fn refuse_too_long(&self, outline: &[u8]) {
        let why = self.served.too_large();
        let error = ErrorData::invalid_request(why.message().to_owned(), None);
        let message = match Incoming::read(outline, None) {
            Incoming::Call(id, _) => {
                let modern = Client { revision: ProtocolVersion::V_2026_07_28, can_ask: false };
                let reply = Reply::failure(why, usize::MAX);
                wire::response(
                    id,
                    reply.for_client(self.handshake.as_ref().unwrap_or(&modern), &self.served),
                )
            }
            Incoming::Request(id) | Incoming::Initialize(id, _) => wire::error(Some(id), error),
            Incoming::Malformed(id, _) => wire::error(id, error),
            _ => return,
        };
        let _ = self.outbox.send(Outgoing::Last(message)).await;
    }
}

struct ToRmcp {
    messages: mpsc::Receiver<ClientJsonRpcMessage>,
    outbox: Outbox,
    awaited: Awaited,
}

impl Transport<RoleServer> for ToRmcp {
    type Error = io::Error;

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        self.messages.recv().await
    }

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        let (id, result) = match &message {
            JsonRpcMessage::Response(response) => (Some(&response.id), Some(&response.result)),
            JsonRpcMessage::Error(error) => (error.id.as_ref(), None),
            _ => (None, None),
        };
        let mut outbox = self.outbox.clone();
        let mut agreement = None;
        match (id.and_then(|id| self.awaited.lock().remove(id)), result) {
            (Some(Purpose::Batch(batch)), _) => outbox = batch,
            (Some(Purpose::Handshake(agree)), Some(ServerResult::InitializeResult(result))) => {
                agreement = Some((agree, result.protocol_version.clone()));
            }
            _ => {}
        }
        let message = Outgoing::Last(wire::encode(&message));
        async move {
            outbox.send(message).await.map_err(|_| io::ErrorKind::BrokenPipe)?;
            agreement.map(|(agree, revision)| agree.send(revision));
            Ok(())
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for ToRmcp {
    /// No answer will come any more.
    fn drop(&mut self) {
        self.awaited.lock().clear();
    }
}
