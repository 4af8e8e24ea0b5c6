//! Reads a request's body, up to a limit.

use std::time::Duration;

use axum::body::{Body, BodyDataStream, HttpBody as _};
use axum::http::StatusCode;
use futures_util::StreamExt as _;
use tokio::runtime::Handle;

use super::Refusal;
use crate::host::server::served::Served;

/// How long the rest of a refused body is read and thrown away.
const LINGER: Duration = Duration::from_secs(5);

pub(super) struct RequestBody {
    announced: u64,
    unread: Option<BodyDataStream>,
}

impl RequestBody {
    pub fn new(body: Body) -> Self {
        Self { announced: body.size_hint().lower(), unread: Some(body.into_data_stream()) }
    }

    /// Allows the toolset's largest input, and `envelope` bytes around it.
    pub async fn read(mut self, served: &Served, envelope: usize) -> Result<Vec<u8>, Refusal> {
        let limit = served.toolset().max_input_bytes.saturating_add(envelope);
        let too_large =
            || Refusal::new(StatusCode::PAYLOAD_TOO_LARGE, served.too_large().message());
        if self.announced > limit as u64 {
            return Err(too_large());
        }
        let mut bytes = Vec::with_capacity(self.announced as usize);
        while let Some(unread) = &mut self.unread {
            match unread.next().await {
                None => self.unread = None,
                Some(Ok(chunk)) if chunk.len() > limit - bytes.len() => return Err(too_large()),
                Some(Ok(chunk)) => bytes.extend_from_slice(&chunk),
                Some(Err(error)) => {
                    let message = format!("The request's body could not be read: {error}");
                    return Err(Refusal::new(StatusCode::BAD_REQUEST, message));
                }
            }
        }
        Ok(bytes)
    }
}

impl Drop for RequestBody {
    /// Closing on a client that is still sending resets the connection. It would lose the refusal,
    /// and with it the knowledge that its call did not run.
    fn drop(&mut self) {
        if let Some(mut unread) = self.unread.take()
            && let Ok(runtime) = Handle::try_current()
        {
            let discard = async move { while let Some(Ok(_)) = unread.next().await {} };
            runtime.spawn(tokio::time::timeout(LINGER, discard));
        }
    }
}
