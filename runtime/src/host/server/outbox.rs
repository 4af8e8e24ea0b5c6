//! The messages that a call sends to its client.

use tokio::sync::mpsc;

/// Closes when the client has gone, which cancels the call.
pub(crate) type Outbox = mpsc::Sender<Outgoing>;

/// Bounded, so that a client that does not read costs no memory.
pub(crate) fn outbox() -> (Outbox, mpsc::Receiver<Outgoing>) {
    mpsc::channel(16)
}

/// JSON text.
pub(crate) enum Outgoing {
    Interim(String),
    Last(String),
}

impl Outgoing {
    /// Every stream ends a message at a line break, and an output's `RawValue` may hold some.
    pub fn into_line(self) -> String {
        let (Self::Interim(text) | Self::Last(text)) = self;
        let has_break = text.contains('\n') || text.contains('\r');
        if has_break { text.replace(['\n', '\r'], " ") } else { text }
    }
}
