//! Objects: required properties, unknown and repeated keys, and the members of a flattened `Option`.

use super::unique::{Sameness, find_repeat};
use super::{Checker, FaultKind, Fit, Key, Kinds, Purpose};
use crate::json::{Position, Token};
use crate::plan::{NodeId, ObjectRule, Property};

impl Checker<'_, '_> {
    #[inline(never)]
    pub(super) fn object(
        &mut self,
        node: NodeId,
        rule: &ObjectRule,
        at: Position,
        len: u32,
    ) -> Fit {
        let (mut fit, mut size) = (Fit::Exact, 0);
        let mut required_left = rule.properties.iter().filter(|it| it.required).count();
        let (mut has_group, mut has_entries, mut is_in_order) = (false, false, true);
        let mut likely = 0;
        let mut entries = self.document.contents(at);
        while let Some((key, value)) = entries.next_entry(self.document) {
            let key = Key { at: key, object: at, node };
            let name = self.document.text(key.at).unwrap_or_default();
            let mut index = find(&rule.properties, name, likely);
            if index.is_none() && !rule.properties.is_empty() {
                index = (self.extras.forms.find_respelt)(self, rule, key.at);
            }
            let Some(index) = index else {
                if self.is_one_of(&rule.ignored_keys, key.at) {
                    self.document.mark_absent(key.at + 1);
                } else {
                    (has_entries, size) = (true, size + 1);
                    fit = fit.max(self.other_entry(rule, key, value));
                }
                continue;
            };
            is_in_order &= index >= likely;
            likely = index + 1;
            let property = &rule.properties[index];
            required_left = required_left.wrapping_sub(usize::from(property.required));
            has_group |= !property.needs.is_empty();
            if !property.required && self.repair_depth.is_some() && !self.is_trying {
                if self.stands_for_absence(property, value) {
                    self.document.mark_absent(key.at + 1);
                    self.repaired = true;
                    continue;
                }
                self.document.mark_optional(key.at, property.needs.is_empty());
            }
            if let Some(hooks) = self.hooks {
                (hooks.key)(self, Some(property), key);
            }
            fit = fit.max(self.value(property.node, value));
            size += 1;
        }
        // What a repair has left out does not count.
        fit = fit.max(self.require(rule.size.admits(size), node, at));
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

    /// The value that an object has for a property, under any of its names.
    #[inline(never)]
    pub(super) fn given(&self, object: Position, property: &Property) -> Option<Position> {
        let names = [&property.name.text].into_iter().chain(&property.name.aliases);
        names.into_iter().find_map(|name| self.document.get(object, name))
    }

    fn is_one_of(&self, texts: &[String], at: Position) -> bool {
        matches!(self.document.token(at), Token::Text { .. })
            && texts.iter().any(|it| it == self.document.key(at))
    }

    /// Clients write null or a blank for an argument that they mean to leave out. In a set, an item
    /// that spells out a default must equal one that leaves it out.
    fn stands_for_absence(&self, property: &Property, value: Position) -> bool {
        let is_null = matches!(self.document.token(value), Token::Null);
        let is_default = |default: &String| *default == self.document.json_at(value);
        is_null && !Kinds::of_node(self.plan, property.node).admit(Token::Null)
            || self.is_one_of(&property.blanks, value) && !self.is_guessing
            || self.is_in_set && property.default.as_ref().is_some_and(is_default)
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
        if let Some(hooks) = self.hooks {
            (hooks.key)(self, None, key);
        }
        self.fault(key.node, key.at, FaultKind::UnknownKey, fit)
    }

    fn missing_properties(&mut self, node: NodeId, rule: &ObjectRule, at: Position) -> Fit {
        let mut wanted: Vec<bool> = rule.properties.iter().map(|it| it.required).collect();
        for property in rule.properties.iter().filter(|it| !it.needs.is_empty()) {
            let value = self.given(at, property);
            if value.is_some_and(|value| !matches!(self.document.token(value), Token::Null)) {
                property.needs.iter().for_each(|&index| wanted[index as usize] = true);
            }
        }
        let mut fit = Fit::Exact;
        for (index, (property, wanted)) in rule.properties.iter().zip(wanted).enumerate() {
            if wanted && self.given(at, property).is_none() {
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
    if properties.get(likely).is_some_and(|property| property.name.text == key) {
        return Some(likely);
    }
    properties.iter().position(|property| property.name.text == key)
}
