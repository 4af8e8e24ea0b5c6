//! MCP over standard input and output. Calls start here, and rmcp gets every other message.

use std::io;
use std::sync::Arc;

use rmcp::model::{
    ClientJsonRpcMessage, ErrorData, JsonRpcMessage, RequestId, ServerJsonRpcMessage, ServerResult,
};
use rmcp::service::ServerInitializeError;
use rmcp::transport::Transport;
use rmcp::{RoleServer, ServiceExt as _};
use serde::Deserialize as _;
use serde_json::Value;
use tokio::sync::mpsc;

use super::call::Client;
use super::in_flight::{InFlight, Session};
use super::pipes::{self, Line, Outline};
use super::reply::Reply;
use super::wire::{self, ENVELOPE_BYTES, Incoming};
use super::{ServeError, Server};
use crate::host::server::{Outbox, Outgoing, Served, without_bom};

pub(super) async fn serve(server: Server) -> Result<(), ServeError> {
    let served = server.served.clone();
    let (outbox, written) = pipes::write_stdout();
    let (read_failure, mut read_failures) = mpsc::unbounded_channel();
    let transport = Stdio {
        lines: pipes::read_stdin(served.toolset().max_input_bytes.saturating_add(ENVELOPE_BYTES)),
        read_failure,
        served,
        outbox,
        in_flight: Arc::default(),
        session: Session::default(),
        offered: None,
        handshake: None,
    };
    match server.serve(transport).await {
        Ok(running) => drop(running.waiting().await.map_err(io::Error::other)?),
        // In 2026-07-28 a client may make its calls and leave without rmcp hearing a word.
        Err(ServerInitializeError::ConnectionClosed(_)) => {}
        Err(ServerInitializeError::TransportError { .. }) => {}
        Err(error) => return Err(io::Error::other(error).into()),
    }
    match written.await.map_err(io::Error::other)? {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => Err(error.into()),
        _ => read_failures.try_recv().map_or(Ok(()), |error: io::Error| Err(error.into())),
    }
}

struct Stdio {
    lines: mpsc::Receiver<io::Result<Line>>,
    read_failure: mpsc::UnboundedSender<io::Error>,
    served: Served,
    outbox: Outbox,
    in_flight: Arc<InFlight>,
    session: Session,
    /// The client as `initialize` described it, before and after rmcp has agreed.
    offered: Option<Client>,
    handshake: Option<Client>,
}

impl Stdio {
    /// Gives the message back if it is rmcp's.
    fn dispatch(&mut self, line: &[u8]) -> Option<ClientJsonRpcMessage> {
        let line = without_bom(line).trim_ascii();
        match Incoming::read(line) {
            Incoming::Call(id, params) => {
                if let Some(client) = params.client(self.handshake) {
                    let call = params.into_call(client, String::new());
                    let key = (Some(self.session.clone()), id);
                    self.in_flight.start(self.served.clone(), key, call, self.outbox.clone());
                    return None;
                }
            }
            Incoming::Cancel(id) => {
                if self.in_flight.cancel(self.session.clone(), id) {
                    return None;
                }
            }
            Incoming::Answer(id, result) => {
                // Before a handshake rmcp has asked nothing, and would quit on a stray answer.
                if self.in_flight.answer(&id, result) || self.handshake.is_none() {
                    return None;
                }
            }
            Incoming::Initialize { can_ask } => {
                self.offered = Some(Client { modern: false, can_ask });
            }
            Incoming::Other if line.is_empty() => return None,
            Incoming::Other => {}
        }
        serde_json::from_slice(line).inspect_err(|_| self.refuse_malformed(line)).ok()
    }

    fn refuse_malformed(&self, line: &[u8]) {
        self.post(match serde_json::from_slice::<Value>(line) {
            Err(error) => {
                wire::error(None, ErrorData::parse_error(format!("Parse error: {error}"), None))
            }
            Ok(message) => {
                let id = RequestId::deserialize(&message["id"]).ok();
                wire::error(id, ErrorData::invalid_request("Invalid request", None))
            }
        });
    }

    fn refuse_too_long(&self, outline: Option<Box<Outline>>) {
        let why = self.served.too_large();
        self.post(match outline {
            Some(call) if call.method == "tools/call" => {
                let modern = call.params.meta.version.is_some();
                wire::response(&call.id, &Reply::failure(why.message()).for_revision(modern))
            }
            other => {
                let error = ErrorData::invalid_request(why.to_string(), None);
                wire::error(other.map(|request| request.id), error)
            }
        });
    }

    /// Does not wait, because rmcp may drop `receive` at any await.
    fn post(&self, message: String) {
        let outbox = self.outbox.clone();
        tokio::spawn(async move { outbox.send(Outgoing::Last(message)).await });
    }
}

impl Transport<RoleServer> for Stdio {
    type Error = io::Error;

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            let line = tokio::select! {
                biased;
                line = self.lines.recv() => line?,
                () = self.outbox.closed() => return None,
            };
            match line {
                Ok(Line::Whole(line)) => {
                    if let Some(message) = self.dispatch(&line) {
                        return Some(message);
                    }
                }
                Ok(Line::TooLong(outline)) => self.refuse_too_long(outline),
                Err(error) => drop(self.read_failure.send(error)),
            }
        }
    }

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        if let JsonRpcMessage::Response(response) = &message
            && let ServerResult::InitializeResult(_) = response.result
        {
            self.handshake = self.offered;
        }
        let outbox = self.outbox.clone();
        let message = Outgoing::Last(wire::encode(&message));
        async move { outbox.send(message).await.map_err(|_| io::ErrorKind::BrokenPipe.into()) }
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Drop for Stdio {
    fn drop(&mut self) {
        self.in_flight.end_input();
    }
}
