//! Fills in the defaults that serde would, for a handler that the page implements.

use super::{Checker, Extras, Hooks, Purpose, Schema};
use crate::json::{Document, Position, push_string};
use crate::plan::{ObjectRule, Property};

const HOOKS: Hooks = Hooks { object: add_defaults, ..Hooks::NONE };

impl Schema<'_> {
    /// A checked input as JSON.
    pub fn with_defaults(self, document: &mut Document<'_>) -> String {
        let mut checker = Checker::new(self.plan, document, Purpose::Defaults, Extras::NONE);
        checker.hooks = Some(&HOOKS);
        checker.value(self.root, checker.document.resolve(0));
        checker.document.to_json_with(&checker.defaults)
    }
}

fn add_defaults(checker: &mut Checker<'_, '_>, rule: &ObjectRule, at: Position) {
    for property in &rule.properties {
        let is_absent = |property: &Property| checker.given(at, property).is_none();
        // A flattened `Option` that is absent has no defaults.
        let mut needed = property.needs.iter().map(|&index| &rule.properties[index as usize]);
        let is_wanted = !checker.is_trying && is_absent(property) && !needed.any(is_absent);
        if let Some(default) = property.default.as_ref().filter(|_| is_wanted) {
            let mut entry = String::new();
            push_string(&mut entry, &property.name.text);
            checker.defaults.push((at, entry + ":" + default));
        }
    }
}
