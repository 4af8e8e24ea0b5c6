//! The host in a browser: the toolsets whose guards are alive.
//!
//! No table here is borrowed while the app's code runs. That code may register or drop a guard,
//! and a panic in it would leave the borrow standing.

mod js;
mod panics;
mod tasks;

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::atomic::{AtomicU32, Ordering};

use self::js::PAGE;
pub(super) use self::js::{link_choices, link_questions};
use super::registered::{Registered, Settings};
use super::table::Table;
use crate::call::CANCELLED;

thread_local! {
    static REGISTERED: RefCell<Table<Rc<Registered>>> = RefCell::default();
}

fn find(owner: u32) -> Option<Rc<Registered>> {
    REGISTERED.with_borrow(|all| all.get(owner).cloned())
}

pub(super) fn is_supported() -> bool {
    PAGE.with(js::Page::is_supported)
}

pub(super) fn open(registered: Registered) -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    let owner = NEXT.fetch_add(1, Ordering::Relaxed);
    let settings = registered.settings.borrow().for_page();
    REGISTERED.with_borrow_mut(|all| all.insert(owner, Rc::new(registered)));
    announce(owner, settings);
    owner
}

pub(super) fn configure(owner: u32, change: impl FnOnce(&mut Settings)) {
    let Some(registered) = find(owner) else { return };
    let mut settings = registered.settings.take();
    let before = settings.for_page();
    change(&mut settings);
    let after = settings.for_page();
    registered.settings.replace(settings);
    if after != before {
        announce(owner, after);
    }
}

fn announce(owner: u32, settings: Option<String>) {
    PAGE.with(|page| match settings {
        Some(settings) => page.offer(owner, &settings),
        None => page.withdraw(owner),
    });
}

pub(super) fn close(owner: u32) {
    let Some(registered) = REGISTERED.with_borrow_mut(|all| all.remove(owner)) else { return };
    registered.close();
    let spares_running = registered.settings.borrow().lets_calls_finish;
    PAGE.with(|page| {
        page.stop_calls(owner, spares_running, CANCELLED);
        page.withdraw(owner);
    });
}
