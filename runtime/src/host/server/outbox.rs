//! The messages that a call sends to its client.

use tokio::sync::mpsc;

/// Closes when the client has gone, which cancels the call.
pub(super) type Outbox = mpsc::Sender<Outgoing>;

/// Bounded, so that a client that does not read costs no memory.
pub(super) fn outbox() -> (Outbox, mpsc::Receiver<Outgoing>) {
    mpsc::channel(16)
}

/// JSON text.
pub(super) enum Outgoing {
    Interim(String),
    Last(String),
    /// The last, with the HTTP status and headers that it should have.
    #[cfg_attr(not(feature = "http"), expect(dead_code, reason = "only HTTP has a status"))]
    Refusal(String, u16, Vec<(String, Vec<u8>)>),
}

impl Outgoing {
    /// Every stream ends a message at a line break, and an output's `RawValue` may hold some.
    pub fn into_line(self) -> String {
        let (Self::Interim(text) | Self::Last(text) | Self::Refusal(text, ..)) = self;
        let has_break = text.contains('\n') || text.contains('\r');
        if has_break { text.replace(['\n', '\r'], " ") } else { text }
    }
}

/// An outbox for the messages of a JSON-RPC batch. Once all of its clones are gone, their answers
/// go to `outer` as one array.
pub(super) fn batch(outer: Outbox) -> Outbox {
    let (inner, mut messages) = outbox();
    tokio::spawn(async move {
        let mut answers = Vec::new();
        loop {
            let message = tokio::select! {
                message = messages.recv() => message,
                () = outer.closed() => return,
            };
            match message {
                Some(interim @ Outgoing::Interim(_)) => drop(outer.send(interim).await),
                Some(answer) => answers.push(answer.into_line()),
                None if answers.is_empty() => return,
                None => {
                    return drop(
                        outer.send(Outgoing::Last(format!("[{}]", answers.join(",")))).await,
                    );
                }
            }
        }
    });
    inner
}
