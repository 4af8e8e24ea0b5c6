//! Arrays: lists, sets and tuples, and what serde makes of one where a struct should be.

use super::unique::{Sameness, find_repeat};
use super::{Checker, FaultKind, Fit, Purpose};
use crate::json::Position;
use crate::plan::{ArrayRule, NodeId, ObjectRule, Spelling};

impl Checker<'_, '_> {
    #[inline(never)]
    pub(super) fn array(&mut self, node: NodeId, rule: &ArrayRule, at: Position, len: u32) -> Fit {
        let mut fit = self.require(rule.length.admits(len as usize), node, at);
        if fit != Fit::Exact && !rule.prefix.is_empty() {
            fit = Fit::Unlikely;
        }
        let was_in_set = self.is_in_set;
        self.is_in_set |= rule.unique;
        let mut items = self.document.contents(at);
        let mut prefix = rule.prefix.iter();
        // Items past the most allowed have been reported with the length.
        for _ in 0..len.min(rule.length.max.unwrap_or(len)) {
            let Some(item) = items.next_item(self.document) else { break };
            fit = fit.max(self.value(*prefix.next().unwrap_or(&rule.items), item));
        }
        self.is_in_set = was_in_set;
        if rule.unique && !self.tally.has_copied_values {
            let ignores_nulls =
                self.purpose != Purpose::Output && rule.spelling != Spelling::Unknown;
            self.note_spelling(at, rule.spelling);
            if let Some(repeat) =
                find_repeat(self.document, at, Sameness { ignores_nulls, canonical: None })
            {
                fit = fit.max(self.fault(node, repeat, FaultKind::Duplicate, Fit::Doubtful));
            }
        }
        fit
    }

    /// serde also reads a struct from an array of its fields' values, in an order that the plan need
    /// not have.
    #[cold]
    pub(super) fn array_as_struct(&mut self, rule: &ObjectRule, at: Position, len: u32) -> Fit {
        if len as usize > rule.properties.len() {
            return Fit::Unlikely;
        }
        let mut lacking: Vec<bool> =
            rule.properties.iter().map(|it| it.required && !it.has_bad_default).collect();
        let mut is_possible = len as usize >= lacking.iter().filter(|&&it| it).count();
        let mut items = self.document.contents(at);
        while is_possible && let Some(item) = items.next_item(self.document) {
            is_possible = false;
            for (property, lacking) in rule.properties.iter().zip(&mut lacking) {
                if self.value(property.node, item) <= Fit::Doubtful {
                    (is_possible, *lacking) = (true, false);
                }
            }
        }
        if is_possible && !lacking.contains(&true) { Fit::Doubtful } else { Fit::Unlikely }
    }
}
