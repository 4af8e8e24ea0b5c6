//! Keeps a host's panic hook in front of the app's own.

use std::panic::{self, PanicHookInfo};

type Report = fn(&PanicHookInfo<'_>);

/// Lives in the hook. It is dropped if the app sets another, and then goes in front of that one.
struct InFront(Report);

impl Drop for InFront {
    fn drop(&mut self) {
        report_first(self.0);
    }
}

pub(super) fn report_first(report: Report) {
    let (ours, apps_hook) = (InFront(report), panic::take_hook());
    panic::set_hook(Box::new(move |panic| {
        let ours = &ours;
        (ours.0)(panic);
        apps_hook(panic);
    }));
}
