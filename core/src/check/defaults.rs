//! Fills in the defaults that serde would, for a handler that the page implements.

use super::{Checker, Hooks, Purpose, Schema};
use crate::json::{Document, Position, push_string};
use crate::plan::{ObjectRule, Property};

const HOOKS: Hooks = Hooks { value: |_, _, _| None, choice: |_, _, _, _| {}, object: add_defaults };

impl Schema<'_> {
    /// A checked input as JSON.
    pub fn with_defaults(self, document: &mut Document<'_>) -> String {
        let mut checker = Checker::new(self.plan, document, Purpose::Defaults);
        checker.hooks = Some(&HOOKS);
        checker.value(self.root, checker.document.resolve(0));
        checker.document.to_json_with(&checker.defaults)
    }
}

fn add_defaults(checker: &mut Checker<'_, '_>, rule: &ObjectRule, at: Position) {
    let is_absent = |property: &Property| checker.document.get(at, &property.name).is_none();
    for property in rule.properties.iter().filter(|it| !checker.is_trying && is_absent(it)) {
        // A flattened `Option` that is absent has no defaults.
        let mut needed = property.needs.iter().map(|&index| &rule.properties[index as usize]);
        if let Some(default) = property.default.as_ref().filter(|_| !needed.any(is_absent)) {
            let mut entry = String::new();
            push_string(&mut entry, &property.name);
            checker.defaults.push((at, entry + ":" + default));
        }
    }
}
