//! Tells the page of a panic anywhere in the app, which leaves the instance unfit to run a tool.
//! The app itself goes on.

use std::sync::atomic::{AtomicBool, Ordering};

use super::REGISTERED;
use super::js::PAGE;
use crate::host::panics::report_first;

static IS_INSTALLED: AtomicBool = AtomicBool::new(false);

/// Runs `step` with our hook in front of the app's, unless the app has already panicked.
pub(super) fn guarded(step: impl FnOnce()) {
    // A panic that aborts never ends, so this finds one that our hook was not there to see.
    if std::thread::panicking() {
        return PAGE.with(|page| page.panicked(None));
    }
    if !IS_INSTALLED.swap(true, Ordering::Relaxed) {
        report_first(|panic| {
            PAGE.with(|page| page.panicked(Some(panic.payload_as_str().unwrap_or("no message"))));
        });
    }
    step();
}

/// Does what the frames that the trap ended never will: gives the app its states back, and takes
/// questions and progress off the screen.
pub(super) fn clean_up() {
    #[cfg(not(target_feature = "atomics"))]
    #[allow(unsafe_code, reason = "only this host knows when the stack is empty")]
    {
        // SAFETY: js/page.js calls this with no wasm on the stack.
        unsafe { crate::api::lock::release_all() };
        crate::api::state::HELD.take().iter().for_each(|written| written.raise());
    }
    let all: Vec<_> = REGISTERED.with_borrow(|all| all.values().cloned().collect());
    all.iter().for_each(|registered| registered.close());
}
