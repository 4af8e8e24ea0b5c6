//! The parts of the checker that a module holds only if its arguments have a use for them.

use super::secrets::Secrets;
use super::union::Trials;
use super::{Checker, Fit};
use crate::json::Position;
use crate::plan::{Name, NodeId, ObjectRule};

/// The macros choose them, and choose all for a type that they cannot read.
#[derive(Clone, Copy)]
pub struct Extras {
    pub(super) forms: &'static Forms,
    pub(super) repeats_secret: fn(&Secrets<'_>, Position, &str) -> bool,
}

/// For values that have several forms: enums, flattened members, aliases and numbers in strings.
pub(super) struct Forms {
    pub respell_scalar: fn(&mut Checker<'_, '_>, NodeId, Position) -> Option<Position>,
    pub find_respelt: fn(&mut Checker<'_, '_>, &ObjectRule, Position) -> Option<usize>,
    pub value_after: fn(&mut Checker<'_, '_>, &[NodeId], NodeId, Position) -> Fit,
    pub give_name: fn(&mut Checker<'_, '_>, &Name, Position),
    pub array_as_struct: fn(&mut Checker<'_, '_>, &ObjectRule, Position, u32) -> Fit,
    pub refuse_too_costly: fn(&Trials, usize) -> Result<(), String>,
    pub resembles: fn(&Checker<'_, '_>, &Name, Position) -> bool,
}

const FORMS: Forms = Forms {
    respell_scalar: |checker, node, at| checker.respell_scalar(node, at),
    find_respelt: |checker, rule, key| checker.find_respelt(rule, key),
    value_after: |checker, earlier, meant, at| checker.value_after(earlier, meant, at),
    give_name: |checker, name, at| checker.give_name(name, at),
    array_as_struct: |checker, rule, at, len| checker.array_as_struct(rule, at, len),
    refuse_too_costly: Trials::refuse_too_costly,
    resembles: |checker, name, at| checker.resembles(name, at),
};

const NO_FORMS: Forms = Forms {
    respell_scalar: |_, _, _| None,
    find_respelt: |_, _, _| None,
    value_after: |checker, _, meant, at| checker.value(meant, at),
    give_name: |_, _, _| {},
    array_as_struct: |_, _, _, _| Fit::Unlikely,
    refuse_too_costly: |_, _| Ok(()),
    resembles: |_, _, _| false,
};

impl Extras {
    pub const ALL: Self = Self::new(true, true);
    pub const NONE: Self = Self::new(false, false);

    pub const fn new(has_forms: bool, has_secrets: bool) -> Self {
        Self {
            forms: if has_forms { &FORMS } else { &NO_FORMS },
            repeats_secret: match has_secrets {
                true => |secrets, at, message| secrets.search_all(at, message),
                false => |_, _, _| true,
            },
        }
    }
}
