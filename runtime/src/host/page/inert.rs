//! The host outside a browser. It keeps nothing, since a server renders on any thread.

use super::registered::{Registered, Settings};

pub(super) fn is_supported() -> bool {
    false
}

pub(super) fn open(_: Registered) -> u32 {
    0
}

pub(super) fn configure(_: u32, _: impl FnOnce(&mut Settings)) {}

pub(super) fn close(_: u32) {}

pub(super) fn link_questions() {}

pub(super) fn link_choices() {}
