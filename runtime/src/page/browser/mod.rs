//! The host in a browser: the toolsets whose guards are alive.
//!
//! No table here is borrowed while the app's code runs. That code may register or drop a guard,
//! and a panic in it would leave the borrow standing.

mod js;
mod panics;
mod tasks;

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::atomic::{AtomicU32, Ordering};

use self::js::PAGE;
use super::offer::{Offer, Settings};
use crate::invoke::CANCELLED;

thread_local! {
    static OFFERS: RefCell<HashMap<u32, Rc<Offer>>> = RefCell::default();
}

fn find(owner: u32) -> Option<Rc<Offer>> {
    OFFERS.with_borrow(|offers| offers.get(&owner).cloned())
}

pub(super) fn is_supported() -> bool {
    PAGE.with(js::Page::is_supported)
}

pub(super) fn open(offer: Offer) -> u32 {
    static NEXT: AtomicU32 = AtomicU32::new(0);
    let owner = NEXT.fetch_add(1, Ordering::Relaxed);
    let settings = offer.settings.borrow().for_page();
    OFFERS.with_borrow_mut(|offers| offers.insert(owner, Rc::new(offer)));
    announce(owner, settings);
    owner
}

pub(super) fn configure(owner: u32, change: impl FnOnce(&mut Settings)) {
    let Some(offer) = find(owner) else { return };
    let mut settings = offer.settings.take();
    let before = settings.for_page();
    change(&mut settings);
    let after = settings.for_page();
    offer.settings.replace(settings);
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
    let Some(offer) = OFFERS.with_borrow_mut(|offers| offers.remove(&owner)) else { return };
    offer.close();
    let spares_running = offer.settings.borrow().lets_calls_finish;
    PAGE.with(|page| {
        page.stop_calls(owner, spares_running, CANCELLED);
        page.withdraw(owner);
    });
}
