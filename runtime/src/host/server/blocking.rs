//! Keeps the user's code off the async runtime's own threads.
//!
//! A synchronous tool may take long, and an async one may wait for the state's lock while a
//! synchronous one holds it. So every poll goes to the blocking pool, where a tool that is only
//! waiting holds no thread.

use std::cell::Cell;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};

use tokio::runtime::{Handle, RuntimeFlavor};
use tokio::sync::{Notify, Semaphore};
use tokio::task::{JoinError, block_in_place, spawn_blocking};
use tracing::Span;

pub(super) type Job<T> = Pin<Box<dyn Future<Output = T> + Send>>;

/// Half of tokio's default pool. Jobs that wait for a state's lock then leave room for the others.
static FOR_STATE: Semaphore = Semaphore::const_new(256);

thread_local! {
    static IS_IN_POOL: Cell<bool> = const { Cell::new(false) };
}

/// Runs code that blocks, unless that would stop every task of the runtime.
pub(crate) fn beside_other_tasks<T>(wait: impl FnOnce() -> T) -> Option<T> {
    let flavor = Handle::try_current().map(|runtime| runtime.runtime_flavor());
    let is_only_thread = matches!(flavor, Ok(RuntimeFlavor::CurrentThread)) && !IS_IN_POOL.get();
    (!is_only_thread).then(|| block_in_place(wait))
}

/// Runs `job` to its end. The error is its panic. Dropping this future drops the job.
pub(super) async fn drive<T: Send + 'static>(
    job: Job<T>,
    locks_state: bool,
) -> Result<T, JoinError> {
    let woken = Arc::new(Woken::default());
    let mut parked = Parked(Some(job));
    loop {
        let permit = if locks_state { FOR_STATE.acquire().await.ok() } else { None };
        let (waker, span) = (Waker::from(Arc::clone(&woken)), Span::current());
        let poll = move || {
            let _permit = permit;
            IS_IN_POOL.set(true);
            span.in_scope(|| parked.poll(&waker))
        };
        match spawn_blocking(poll).await? {
            Ok(output) => return Ok(output),
            Err(pending) => parked = pending,
        }
        woken.0.notified().await;
    }
}

#[derive(Default)]
struct Woken(Notify);

impl Wake for Woken {
    fn wake(self: Arc<Self>) {
        self.0.notify_one();
    }
}

/// A job between two polls.
struct Parked<T: 'static>(Option<Job<T>>);

impl<T> Parked<T> {
    fn poll(mut self, waker: &Waker) -> Result<T, Self> {
        let mut job = self.0.take().expect("only polling takes the job out");
        match job.as_mut().poll(&mut Context::from_waker(waker)) {
            Poll::Ready(output) => Ok(output),
            Poll::Pending => Err(Self(Some(job))),
        }
    }
}

impl<T> Drop for Parked<T> {
    /// Destructors are the user's code too.
    fn drop(&mut self) {
        if let Some(job) = self.0.take()
            && let Ok(runtime) = Handle::try_current()
        {
            runtime.spawn_blocking(move || drop(job));
        }
    }
}
