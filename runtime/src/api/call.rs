//! A tool's view of the call that it is serving.

use std::fmt::{self, Debug};
use std::future::poll_fn;
use std::sync::Arc;
use std::task::Poll;

use serde::Serialize;

use crate::api::signal::Signal;

/// The running call, through which a tool reports progress and notices cancellation.
///
/// ```
/// use webmcp_tool::{Call, Progress, webmcp_tool};
///
/// /// Counts the words in some pages.
/// #[webmcp_tool(read_only)]
/// pub async fn count_words(call: Call, pages: Vec<String>) -> usize {
///     let mut words = 0;
///     for (index, page) in pages.iter().enumerate() {
///         words += page.split_whitespace().count();
///         call.progress(Progress::new(index + 1).of(pages.len()));
///         call.yield_now().await;
///     }
///     words
/// }
/// ```
///
/// In a page, cancelling drops an `async fn`'s future by itself. A server does that only to a
/// read-only tool, and lets any other run to its end. Such a tool can ask
/// [`is_cancelled`](Self::is_cancelled) to stop early at a safe point. So can work that a tool has
/// spawned, or a destructor.
///
/// `Call::default()` is attached to nothing, for calling a tool as an ordinary function.
#[derive(Clone)]
pub struct Call(Arc<Link<Listener>>);

type Listener = dyn Fn(Progress) + Send + Sync;

struct Link<L: ?Sized> {
    cancelled: Signal,
    on_progress: L,
}

impl Call {
    /// A call whose progress goes to `on_progress`, for hosts and tests.
    pub fn new(on_progress: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        Self(Arc::new(Link { cancelled: Signal::default(), on_progress }))
    }

    /// Marks the call as cancelled, for hosts and tests.
    pub fn cancel(&self) {
        self.0.cancelled.raise();
    }

    /// Whether the caller has given up, or the tool's timeout has passed.
    pub fn is_cancelled(&self) -> bool {
        self.0.cancelled.times_raised() > 0
    }

    /// Completes once the call is cancelled.
    pub async fn cancelled(&self) {
        let cancelled = self.0.cancelled.next();
        if !self.is_cancelled() {
            cancelled.await;
        }
    }

    /// Lets the page or the server do other work, so that progress shows and the call can be
    /// cancelled. Await it every few milliseconds of a long computation.
    pub async fn yield_now(&self) {
        let mut has_yielded = false;
        poll_fn(|context| {
            if std::mem::replace(&mut has_yielded, true) {
                return Poll::Ready(());
            }
            context.waker().wake_by_ref();
            Poll::Pending
        })
        .await;
    }

    /// Tells the caller how far the work is, if it asked to be told.
    pub fn progress(&self, progress: Progress) {
        if !self.is_cancelled() {
            (self.0.on_progress)(progress);
        }
    }
}

impl Default for Call {
    fn default() -> Self {
        Self::new(|_| {})
    }
}

impl Debug for Call {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_struct("Call").field("cancelled", &self.is_cancelled()).finish()
    }
}

/// How far a call has got, for [`Call::progress`].
///
/// ```
/// let progress = webmcp_tool::Progress::new(3).of(10).message("Reading files");
/// assert_eq!(progress.total, Some(10.0));
/// ```
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Progress {
    /// How much is done. It should grow with each report.
    pub progress: f64,
    /// How much there is in all, if that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub total: Option<f64>,
    /// What is happening now.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub message: Option<String>,
}

impl Progress {
    /// Reports how much is done, in any unit.
    pub fn new<How>(done: impl Amount<How>) -> Self {
        Self { progress: done.to_f64(), total: None, message: None }
    }

    /// Adds how much there is to do in all.
    #[must_use]
    pub fn of<How>(self, total: impl Amount<How>) -> Self {
        Self { total: Some(total.to_f64()), ..self }
    }

    /// Adds a few words for the person.
    #[must_use]
    pub fn message(self, message: impl Into<String>) -> Self {
        Self { message: Some(message.into()), ..self }
    }
}

/// A number for [`Progress`]: any integer or float, or anything else that is `Into<f64>`.
///
/// `How` only keeps the implementations apart, and is inferred.
pub trait Amount<How> {
    /// The nearest `f64`.
    fn to_f64(self) -> f64;
}

pub enum Exactly {}
pub enum Rounded {}

impl<T: Into<f64>> Amount<Exactly> for T {
    fn to_f64(self) -> f64 {
        self.into()
    }
}

macro_rules! rounded {
    ($($ty:ty),*) => {$(
        impl Amount<Rounded> for $ty {
            fn to_f64(self) -> f64 {
                self as f64
            }
        }
    )*};
}

rounded!(usize, isize, u64, i64, u128, i128);
