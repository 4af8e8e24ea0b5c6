//! Lends the state to an `async fn(&self)`, which keeps it while it waits.
//!
//! A loan is a clone of the state's `Arc`, so it holds no lock. A write must wait until every loan
//! has ended, and no new one begins meanwhile.

use std::ops::Deref;
use std::sync::Arc;

use crate::api::object::{Place, gone};
use crate::api::{Shared, ToolError};
use crate::call::Picks;

pub struct Loan<S> {
    /// Dropped first, so that a writer who is woken finds it gone.
    value: Arc<S>,
    _end: End<S>,
}

struct End<S> {
    shared: Shared<S>,
    may_change: bool,
    #[cfg(not(target_family = "wasm"))]
    borrower: waiting::Runner,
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
        self.shared.queue().end_loan(self.borrower);
        if self.may_change {
            super::state::announce(self.shared.written());
        }
    }
}

/// `may_change` is as for `Shared::borrow`.
pub async fn lend<S: 'static>(
    (shared, picks): (Shared<S>, Picks),
    may_change: bool,
) -> Result<Loan<S>, ToolError> {
    #[cfg(not(target_family = "wasm"))]
    shared.queue().until(|queue| !queue.has_writers()).await;
    let value = shared.with_place(|place| match place {
        Place::Own(value) => Arc::clone(value),
        _ => gone(),
    });
    let _end = End {
        #[cfg(not(target_family = "wasm"))]
        borrower: shared.queue().begin_loan(),
        shared,
        may_change,
    };
    let loan = Loan { value, _end };
    picks.confirm(&*loan).map(|()| loan)
}

#[cfg(not(target_family = "wasm"))]
pub use self::waiting::{Queue, Turn};

#[cfg(not(target_family = "wasm"))]
mod waiting {
    use std::pin::pin;
    use std::sync::atomic::{AtomicUsize, Ordering};
    use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
    use std::task::{Context, Poll, Wake, Waker};
    use std::thread::{self, Thread, ThreadId};

    use crate::api::signal::Signal;

    /// The writers that wait for loans to end.
    #[derive(Default)]
    pub struct Queue {
        writers: AtomicUsize,
        /// A loan or a writer's turn has ended.
        changed: Signal,
        borrowers: Mutex<Vec<Runner>>,
    }

    /// What polls a future. While it blocks, none of its futures can go on.
    #[derive(Clone, Copy, PartialEq)]
    pub(super) enum Runner {
        #[cfg(feature = "mcp")]
        Task(tokio::task::Id),
        Thread(ThreadId),
    }

    impl Runner {
        fn current() -> Self {
            #[cfg(feature = "mcp")]
            if let Some(task) = tokio::task::try_id() {
                return Self::Task(task);
            }
            Self::Thread(thread::current().id())
        }
    }

    /// Keeps new loans from beginning.
    pub struct Turn<'q>(&'q Queue);

    impl Queue {
        fn borrowers(&self) -> MutexGuard<'_, Vec<Runner>> {
            self.borrowers.lock().unwrap_or_else(PoisonError::into_inner)
        }

        pub(super) fn begin_loan(&self) -> Runner {
            let borrower = Runner::current();
            self.borrowers().push(borrower);
            borrower
        }

        pub(super) fn end_loan(&self, borrower: Runner) {
            let mut borrowers = self.borrowers();
            borrowers.iter().position(|&it| it == borrower).map(|at| borrowers.swap_remove(at));
            drop(borrowers);
            self.changed.raise();
        }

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

        /// The same, for a caller that cannot await. `None` if blocking would keep a loan from ending.
        pub(crate) fn blocking_turn(&self, is_lent: impl Fn() -> bool) -> Option<Turn<'_>> {
            if self.borrowers().contains(&Runner::current()) {
                return None;
            }
            let wait = || {
                let waker = Waker::from(Arc::new(Unpark(thread::current())));
                let mut turn = pin!(self.turn(is_lent));
                loop {
                    match turn.as_mut().poll(&mut Context::from_waker(&waker)) {
                        Poll::Ready(turn) => return turn,
                        Poll::Pending => thread::park(),
                    }
                }
            };
            #[cfg(feature = "mcp")]
            return crate::host::server::blocking::beside_other_tasks(wait);
            #[cfg(not(feature = "mcp"))]
            Some(wait())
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
