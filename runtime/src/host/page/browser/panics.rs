//! Tells the page of a panic anywhere in the app, which leaves the instance unfit to run a tool.

use std::panic;
use std::sync::atomic::{AtomicBool, Ordering};

use super::js::PAGE;

static IS_INSTALLED: AtomicBool = AtomicBool::new(false);

/// Lives in the hook, so that it is dropped if the app replaces the hook.
struct Installed;

impl Drop for Installed {
    fn drop(&mut self) {
        IS_INSTALLED.store(false, Ordering::Relaxed);
    }
}

/// Runs `step` with our hook in front of the app's, unless the app has already panicked.
pub(super) fn guarded(step: impl FnOnce()) {
    // A panic that aborts never ends, so this finds one that our hook was not there to see.
    if std::thread::panicking() {
        return PAGE.with(|page| page.panicked(None));
    }
    if !IS_INSTALLED.swap(true, Ordering::Relaxed) {
        install();
    }
    step();
}

fn install() {
    let (installed, apps_hook) = (Installed, panic::take_hook());
    panic::set_hook(Box::new(move |panic| {
        let _ = &installed;
        PAGE.with(|page| page.panicked(Some(panic.payload_as_str().unwrap_or("no message"))));
        apps_hook(panic);
    }));
}
