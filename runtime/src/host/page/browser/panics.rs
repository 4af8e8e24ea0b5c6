//! Tells the page of a panic anywhere in the app, which leaves the instance unfit to run a tool.

use std::sync::atomic::{AtomicBool, Ordering};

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
