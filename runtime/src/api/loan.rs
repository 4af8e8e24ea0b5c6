//! Lends the state to an `async fn(&self)`, which keeps it while it waits.
//!
//! A loan is a clone of the state's `Arc`, so it holds no lock. A write must wait until every loan
//! has ended, and no new one begins meanwhile.

use std::ops::Deref;
use std::sync::Arc;

use crate::api::Shared;
use crate::api::object::{Place, gone};

pub struct Loan<S> {
    /// Dropped first, so that a writer who is woken finds it gone.
    value: Arc<S>,
    _end: End<S>,
}

struct End<S> {
    shared: Shared<S>,
    may_change: bool,
}

impl<S> Deref for Loan<S> {
    type Target = S;

    fn deref(&self) -> &S {
        &self.value
    }
}

impl<S> Drop for End<S> {
    fn drop(&mut self) {
        #[cfg(not(target_family = "wasm"))]
        self.shared.queue().changed.raise();
        if self.may_change {
            super::state::announce(self.shared.written());
        }
    }
}

/// `may_change` is as for `Shared::borrow`.
pub async fn lend<S>(shared: Shared<S>, may_change: bool) -> Loan<S> {
    #[cfg(not(target_family = "wasm"))]
    shared.queue().until(|queue| !queue.has_writers()).await;
    let value = shared.with_place(|place| match place {
        Place::Own(value) => Arc::clone(value),
        _ => gone(),
    });
    Loan { value, _end: End { shared, may_change } }
}

#[cfg(not(target_family = "wasm"))]
pub use self::waiting::{Queue, Turn};

#[cfg(not(target_family = "wasm"))]
mod waiting {
    use std::pin::pin;
    use std::sync::Arc;
    use std::sync::atomic::{AtomicUsize, Ordering};
    use std::task::{Context, Poll, Wake, Waker};
    use std::thread::{self, Thread};

    use crate::api::signal::Signal;

    /// The writers that wait for loans to end.
    #[derive(Default)]
    pub struct Queue {
        writers: AtomicUsize,
        /// A loan or a writer's turn has ended.
        pub(super) changed: Signal,
    }

    /// Keeps new loans from beginning.
    pub struct Turn<'q>(&'q Queue);

    impl Queue {
        pub(super) fn has_writers(&self) -> bool {
            self.writers.load(Ordering::SeqCst) > 0
        }

        pub(super) async fn until(&self, is_ready: impl Fn(&Self) -> bool) {
            loop {
                let changed = self.changed.next();
                if is_ready(self) {
                    return;
                }
                changed.await;
            }
        }

        pub(crate) async fn turn(&self, is_lent: impl Fn() -> bool) -> Turn<'_> {
            self.writers.fetch_add(1, Ordering::SeqCst);
            let turn = Turn(self);
            self.until(|_| !is_lent()).await;
            turn
        }

        /// The same, for a caller that cannot await.
        pub(crate) fn blocking_turn(&self, is_lent: impl Fn() -> bool) -> Turn<'_> {
            let waker = Waker::from(Arc::new(Unpark(thread::current())));
            let mut turn = pin!(self.turn(is_lent));
            loop {
                match turn.as_mut().poll(&mut Context::from_waker(&waker)) {
                    Poll::Ready(turn) => return turn,
                    Poll::Pending => thread::park(),
                }
            }
        }
    }

    impl Drop for Turn<'_> {
        fn drop(&mut self) {
            self.0.writers.fetch_sub(1, Ordering::SeqCst);
            self.0.changed.raise();
        }
    }

    struct Unpark(Thread);

    impl Wake for Unpark {
        fn wake(self: Arc<Self>) {
            self.0.unpark();
        }
    }
}
