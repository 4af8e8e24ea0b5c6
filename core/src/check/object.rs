//! Objects: required properties, unknown keys, and the members of a flattened `Option`.

use super::{Checker, FaultKind, Fit, Kinds};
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
        let mut has_group = false;
        let mut likely = 0;
        let mut entries = self.document.contents(at);
        while let Some((key, value)) = entries.next_entry(self.document) {
            let Some(index) = find(&rule.properties, self.document.key(key), likely) else {
                fit = fit.max(self.other_entry(node, rule, key, value));
                continue;
            };
            likely = index + 1;
            let property = &rule.properties[index];
            required_left = required_left.wrapping_sub(usize::from(property.required));
            if !property.needs.is_empty() {
                has_group = true;
                self.group_keys.push(key);
            }
            if !self.drop_needless_null(property, value) {
                fit = fit.max(self.value(property.node, value));
            }
        }
        if required_left != 0 || has_group {
            fit = fit.max(self.missing_properties(node, rule, at));
        }
        fit
    }

    /// Clients write null for an argument that they mean to leave out.
    #[inline]
    fn drop_needless_null(&mut self, property: &Property, value: Position) -> bool {
        let is_needless = matches!(self.document.token(value), Token::Null)
            && !property.required
            && !self.is_trying
            && self.repair_depth.is_some()
            && !Kinds::of_node(self.plan, property.node).admit(Token::Null);
        if is_needless {
            self.document.mark_absent(value);
            self.repaired = true;
        }
        is_needless
    }

    fn other_entry(
        &mut self,
        node: NodeId,
        rule: &ObjectRule,
        key: Position,
        value: Position,
    ) -> Fit {
        for entry in &rule.entries {
            if entry.key.is_none_or(|key_node| self.try_value(key_node, key) == Fit::Exact) {
                return self.value(entry.value, value);
            }
        }
        self.fault(node, key, FaultKind::UnknownKey);
        if rule.closed || !rule.entries.is_empty() { Fit::No } else { Fit::Lossy }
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
                fit = self.fault(node, at, FaultKind::Missing(index as u32));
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
