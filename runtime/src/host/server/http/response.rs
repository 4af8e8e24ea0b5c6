//! Turns a call's messages into a response: plain JSON if there is only one, else a stream.

use std::convert::Infallible;
use std::time::Duration;

use axum::body::Body;
use axum::http::header::{ACCEPT, CONTENT_TYPE};
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode};
use axum::response::{IntoResponse as _, Response};
use futures_util::{FutureExt as _, StreamExt as _, stream};
use tokio::sync::mpsc::Receiver;

use super::headers::{essence, text};
use crate::host::server::outbox::Outgoing;

/// Proxies commonly drop a response that is silent for a minute.
const KEEP_ALIVE: Duration = Duration::from_secs(15);

#[derive(Clone, Copy)]
pub(super) enum Framing {
    Events,
    Lines,
}

impl Framing {
    pub fn media_type(self) -> &'static str {
        match self {
            Self::Events => "text/event-stream",
            Self::Lines => "application/x-ndjson",
        }
    }

    /// The next message, or `Some(None)` when it is time for a sign of life.
    async fn next(self, messages: &mut Receiver<Outgoing>) -> Option<Option<Outgoing>> {
        tokio::select! {
            biased;
            message = messages.recv() => message.map(Some),
            () = tokio::time::sleep(KEEP_ALIVE), if matches!(self, Self::Events) => Some(None),
        }
    }

    fn frame(self, message: Option<Outgoing>) -> String {
        match (self, message.map(Outgoing::into_line)) {
            (_, None) => ":\n\n".to_owned(),
            (Self::Events, Some(line)) => format!("data: {line}\n\n"),
            (Self::Lines, Some(line)) => line + "\n",
        }
    }
}

/// Runs a call to its end, even if its request is dropped. One that need not wait costs no task.
pub(super) fn begin(call: impl Future<Output = ()> + Send + 'static) {
    let mut call = Box::pin(call);
    if (&mut call).now_or_never().is_none() {
        tokio::spawn(call);
    }
}

/// When the client disconnects, `messages` is dropped, which cancels the call.
pub(super) async fn relay(mut messages: Receiver<Outgoing>, framing: Framing) -> Response {
    let first = match framing.next(&mut messages).await {
        Some(Some(last @ (Outgoing::Last(_) | Outgoing::Refusal(..)))) => return only(last),
        first => first,
    };
    let rest = stream::unfold(messages, move |mut messages| async move {
        Some((framing.next(&mut messages).await?, messages))
    });
    let frames = stream::iter(first).chain(rest).map(move |message| framing.frame(message));
    // Without the second header, nginx holds progress back until the call ends.
    let headers = [(CONTENT_TYPE.as_str(), framing.media_type()), ("x-accel-buffering", "no")];
    (headers, Body::from_stream(frames.map(Ok::<_, Infallible>))).into_response()
}

/// The response that is this one message.
pub(super) fn only(message: Outgoing) -> Response {
    match message {
        Outgoing::Interim(text) | Outgoing::Last(text) => json(text),
        Outgoing::Refusal(text, status, headers) => {
            let header = |(name, value)| {
                Some((HeaderName::try_from(name).ok()?, HeaderValue::try_from(value).ok()?))
            };
            let headers: HeaderMap = headers.into_iter().filter_map(header).collect();
            (StatusCode::from_u16(status).unwrap_or(StatusCode::FORBIDDEN), headers, json(text))
                .into_response()
        }
    }
}

pub(super) fn json(text: String) -> Response {
    let mut response = Response::new(text.into());
    response.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static("application/json"));
    response
}

/// Whether the request takes all of them.
pub(super) fn accepts<const N: usize>(headers: &HeaderMap, media_types: [&str; N]) -> bool {
    let mut missing = media_types.map(Some);
    for accepted in
        headers.get_all(ACCEPT).iter().flat_map(|list| text(list).split(',')).map(essence)
    {
        missing.iter_mut().for_each(|it| _ = it.take_if(|it| accepted.eq_ignore_ascii_case(it)));
    }
    missing == [None; N]
}
