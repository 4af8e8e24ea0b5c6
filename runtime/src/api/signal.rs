//! Wakes the futures that wait for something to happen, on any executor.

use std::pin::Pin;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::task::{Context, Poll, Waker};

#[derive(Default)]
pub struct Signal(Mutex<Waiters>);

#[derive(Default)]
struct Waiters {
    times_raised: u64,
    /// A future that is dropped frees its slot, so that cancelled waits leave nothing behind.
    slots: Vec<Option<Waker>>,
}

impl Signal {
    fn lock(&self) -> MutexGuard<'_, Waiters> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn times_raised(&self) -> u64 {
        self.lock().times_raised
    }

    pub(crate) fn raise(&self) {
        let mut waiters = self.lock();
        waiters.times_raised += 1;
        let slots = std::mem::take(&mut waiters.slots);
        drop(waiters);
        slots.into_iter().flatten().for_each(Waker::wake);
    }

    /// Completes once the signal is raised after this call, even if that is before the first poll.
    pub(crate) fn next(&self) -> Next<'_> {
        Next { signal: self, seen: self.times_raised(), slot: None }
    }
}

pub(crate) struct Next<'s> {
    signal: &'s Signal,
    seen: u64,
    slot: Option<usize>,
}

impl Future for Next<'_> {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, context: &mut Context<'_>) -> Poll<()> {
        let mut waiters = self.signal.lock();
        if waiters.times_raised != self.seen {
            return Poll::Ready(());
        }
        let slots = &mut waiters.slots;
        let slot = *self.slot.get_or_insert_with(|| {
            slots.iter().position(Option::is_none).unwrap_or_else(|| {
                slots.push(None);
                slots.len() - 1
            })
        });
        slots[slot] = Some(context.waker().clone());
        Poll::Pending
    }
}

impl Drop for Next<'_> {
    fn drop(&mut self) {
        let mut waiters = self.signal.lock();
        if let Some(slot) = self.slot.filter(|_| waiters.times_raised == self.seen) {
            waiters.slots[slot] = None;
        }
    }
}
