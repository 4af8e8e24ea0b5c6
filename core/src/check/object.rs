//! Objects: required properties, unknown and repeated keys, and the members of a flattened `Option`.

use super::unique::{Sameness, find_repeat};
use super::{Checker, FaultKind, Fit, Key, Kinds, Purpose};
use crate::json::{Position, Token};
use crate::plan::{NodeId, ObjectRule, Property};

impl Checker<'_, '_> {
    pub(super) fn object(
        &mut self,
        node: NodeId,
        rule: &ObjectRule,
        at: Position,
        len: u32,
    ) -> Fit {
        let mut fit = self.require(rule.size.admits(len as usize), node, at);
        let mut required_left = rule.properties.iter().filter(|it| it.required).count();
        let (mut has_group, mut has_entries, mut is_in_order) = (false, false, true);
        let mut likely = 0;
        let mut entries = self.document.contents(at);
        while let Some((key, value)) = entries.next_entry(self.document) {
            let key = Key { at: key, object: at, node };
            let Some(index) = find(&rule.properties, self.document.key(key.at), likely) else {
                has_entries = true;
                fit = fit.max(self.other_entry(rule, key, value));
                continue;
            };
            is_in_order &= index >= likely;
            likely = index + 1;
            let property = &rule.properties[index];
            required_left = required_left.wrapping_sub(usize::from(property.required));
            has_group |= !property.needs.is_empty();
            if property.has_bad_default && self.purpose == Purpose::Audit && !self.is_trying {
                self.tally.watched.push(key);
            }
            fit = fit.max(if property.required {
                self.value(property.node, value)
            } else {
                self.optional(property, key, value)
            });
        }
        if (has_entries || !is_in_order) && self.purpose != Purpose::Output {
            if has_entries && len > 1 {
                self.note_spelling(at, rule.spelling);
            }
            if let Some(key) = find_repeat(self.document, at, Sameness::JSON) {
                return self.fault(node, key, FaultKind::Duplicate, Fit::Doubtful);
            }
        }
        if required_left != 0 || has_group {
            fit = fit.max(self.missing_properties(node, rule, at));
        }
        if let Some(hooks) = self.hooks {
            (hooks.object)(self, rule, at);
        }
        fit
    }

    fn optional(&mut self, property: &Property, key: Key, value: Position) -> Fit {
        let is_null = matches!(self.document.token(value), Token::Null);
        if !self.is_trying && self.repair_depth.is_some() {
            // Clients write null for an argument that they mean to leave out. In a set, an item that
            // spells out a default must equal one that leaves it out.
            let is_default = |default: &String| *default == self.document.json_at(value);
            if is_null && !Kinds::of_node(self.plan, property.node).admit(Token::Null)
                || self.is_in_set && property.default.as_ref().is_some_and(is_default)
            {
                self.document.mark_absent(key.at + 1);
                self.repaired = true;
                return Fit::Exact;
            }
        }
        if self.purpose == Purpose::Audit && !self.is_trying && !is_null {
            let keys =
                match self.tally.region.has_fallen_back && self.may_be_in_unknown_group(property) {
                    true => &mut self.tally.suspects,
                    false => &mut self.tally.watched,
                };
            keys.push(key);
        }
        self.value(property.node, value)
    }

    /// Nothing else explains why it is optional. The plan lacks the groups of a type whose source
    /// was not found.
    pub(super) fn may_be_in_unknown_group(&self, property: &Property) -> bool {
        let is_explained =
            property.default.is_some() || property.leads_group || !property.needs.is_empty();
        !is_explained && !Kinds::of_node(self.plan, property.node).admit(Token::Null)
    }

    fn other_entry(&mut self, rule: &ObjectRule, key: Key, value: Position) -> Fit {
        for entry in &rule.entries {
            if entry.key.is_none_or(|key_node| self.try_value(key_node, key.at) == Fit::Exact) {
                if !rule.may_hide_fields || self.purpose == Purpose::Output {
                    return self.value(entry.value, value);
                }
                if self.is_trying {
                    self.trials.noise += 1;
                } else {
                    self.extra_keys.push(key);
                }
                return self.buffered(value, &mut |checker| checker.value(entry.value, value));
            }
        }
        let fit = match (rule.entries.is_empty(), rule.closed) {
            (true, true) => Fit::Unlikely,
            (true, false) => Fit::Lossy,
            (false, _) => Fit::Doubtful,
        };
        if self.purpose == Purpose::Audit {
            self.tally.watched.push(key);
        }
        self.fault(key.node, key.at, FaultKind::UnknownKey, fit)
    }

    fn missing_properties(&mut self, node: NodeId, rule: &ObjectRule, at: Position) -> Fit {
        let mut wanted: Vec<bool> = rule.properties.iter().map(|it| it.required).collect();
        for property in rule.properties.iter().filter(|it| !it.needs.is_empty()) {
            let value = self.document.get(at, &property.name);
            if value.is_some_and(|value| !matches!(self.document.token(value), Token::Null)) {
                property.needs.iter().for_each(|&index| wanted[index as usize] = true);
            }
        }
        let mut fit = Fit::Exact;
        for (index, (property, wanted)) in rule.properties.iter().zip(wanted).enumerate() {
            if wanted && self.document.get(at, &property.name).is_none() {
                let misfit = match (property.required, property.has_bad_default) {
                    (true, true) => Fit::Doubtful,
                    (true, false) => Fit::Unlikely,
                    (false, _) => Fit::Lossy,
                };
                fit = fit.max(self.fault(node, at, FaultKind::Missing(index as u32), misfit));
            }
        }
        fit
    }
}

/// Keys mostly come in declaration order, so `likely` is tried first.
#[inline]
fn find(properties: &[Property], key: &str, likely: usize) -> Option<usize> {
    if properties.get(likely).is_some_and(|property| property.name == key) {
        return Some(likely);
    }
    properties.iter().position(|property| property.name == key)
}
