//! Keeps code that may block off the async runtime's own threads.
//!
//! A synchronous tool may take long, and an async one may wait for the state's lock while a
//! synchronous one holds it. Such polls go to the blocking pool, where a tool that is only waiting
//! holds no thread. That trip costs more than all the rest of a small call, so the others stay here.

use std::any::Any;
use std::cell::Cell;
use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};

use tokio::runtime::{Handle, RuntimeFlavor};
use tokio::sync::{Notify, Semaphore};
use tokio::task::{block_in_place, spawn_blocking};
use tracing::Span;

pub(super) type Job<T> = Pin<Box<dyn Future<Output = T> + Send>>;

pub(super) type Panic = Box<dyn Any + Send>;

/// Half of tokio's default pool. Jobs that wait for a state's lock then leave room for the others.
static FOR_STATE: Semaphore = Semaphore::const_new(256);

thread_local! {
    static IS_IN_POOL: Cell<bool> = const { Cell::new(false) };
    static IS_IN_PLACE: Cell<bool> = const { Cell::new(false) };
}

fn has_one_thread() -> bool {
    let flavor = Handle::try_current().map(|runtime| runtime.runtime_flavor());
    matches!(flavor, Ok(RuntimeFlavor::CurrentThread))
}

/// Runs code that blocks, unless that would stop every task of the runtime.
pub(crate) fn beside_other_tasks<T>(wait: impl FnOnce() -> T) -> Option<T> {
    (!has_one_thread() || IS_IN_POOL.get()).then(|| block_in_place(wait))
}

/// Waits for a state's lock. A job that is polled in place may find it taken after all.
pub(crate) fn for_lock<T>(wait: impl FnOnce() -> T) -> T {
    if IS_IN_PLACE.get() { block_in_place(wait) } else { wait() }
}

/// Runs `job` to its end. `may_block` is asked before each poll. Dropping this future drops the job.
pub(super) async fn drive<T: Send + 'static>(
    job: Job<T>,
    locks_state: bool,
    mut may_block: impl FnMut() -> bool,
) -> Result<T, Panic> {
    // With one thread, there is none to take over the other tasks.
    let needs_pool = has_one_thread();
    let mut parked = Parked(Some(job));
    loop {
        let in_place = poll_fn(|context| {
            if needs_pool || may_block() {
                return Poll::Ready(None);
            }
            let outer = IS_IN_PLACE.replace(true);
            let polled = parked.poll(context);
            IS_IN_PLACE.set(outer);
            polled.map(Some)
        });
        if let Some(ended) = in_place.await {
            return ended;
        }
        let permit = if locks_state { FOR_STATE.acquire().await.ok() } else { None };
        let woken = Arc::new(Woken::default());
        let (waker, span) = (Waker::from(Arc::clone(&woken)), Span::current());
        let poll = move || {
            let _permit = permit;
            IS_IN_POOL.set(true);
            (span.in_scope(|| parked.poll(&mut Context::from_waker(&waker))), parked)
        };
        match spawn_blocking(poll)
            .await
            .map_err(|stopped| Box::new(stopped.to_string()) as Panic)?
        {
            (Poll::Ready(ended), _) => return ended,
            (Poll::Pending, pending) => parked = pending,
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
    fn poll(&mut self, context: &mut Context<'_>) -> Poll<Result<T, Panic>> {
        let poll = || {
            let mut job = self.0.take().expect("a job that has ended is not polled");
            let polled = job.as_mut().poll(context);
            self.0 = polled.is_pending().then_some(job);
            polled
        };
        catch_unwind(AssertUnwindSafe(poll))?.map(Ok)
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
