//! The state's lock in a Rust frontend, which must outlast a panic of its holder.
//!
//! A panic in wasm is a trap, so no guard is dropped, and the app goes on in the same instance.

#![allow(unsafe_code, reason = "std cannot open a lock whose guard was never dropped")]

use std::cell::{Cell, UnsafeCell};
use std::fmt::{self, Debug};
use std::ops::Deref;
use std::panic::RefUnwindSafe;
use std::sync::{PoisonError, RwLock};

thread_local! {
    static RELEASES: Cell<u32> = const { Cell::new(0) };
}

/// Makes every lock free.
///
/// # Safety
///
/// No Rust code that holds a guard may be on the stack.
pub(crate) unsafe fn release_all() {
    RELEASES.set(RELEASES.get() + 1);
}

#[derive(Default)]
pub(super) struct Lock<T> {
    inner: UnsafeCell<RwLock<T>>,
    releases_seen: Cell<u32>,
}

// SAFETY: this module is compiled only where there is one thread.
unsafe impl<T: Send + Sync> Sync for Lock<T> {}

impl<T> RefUnwindSafe for Lock<T> {}

impl<T> Lock<T> {
    pub(super) fn new(value: T) -> Self {
        Self { inner: UnsafeCell::new(RwLock::new(value)), releases_seen: Cell::new(0) }
    }
}

impl<T> Deref for Lock<T> {
    type Target = RwLock<T>;

    fn deref(&self) -> &RwLock<T> {
        let (inner, releases) = (self.inner.get(), RELEASES.get());
        // SAFETY: on the first use after a release, every earlier reference is in a frame that a
        // trap has ended. `Shared` keeps none across an `.await`.
        unsafe {
            if self.releases_seen.replace(releases) != releases {
                let value = inner.read().into_inner().unwrap_or_else(PoisonError::into_inner);
                inner.write(RwLock::new(value));
            }
            &*inner
        }
    }
}

impl<T: Debug> Debug for Lock<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        RwLock::fmt(self, formatter)
    }
}
