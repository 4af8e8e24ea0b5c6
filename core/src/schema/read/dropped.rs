//! Enforces a limit that schemars may have dropped, or says why it cannot be.

use std::mem::discriminant;

use serde::Deserialize;
use serde_json::Value;

use super::Reader;
use super::omissions::is_spelt_like;
use crate::description::AS_STRING;
use crate::schema::limits::{Bounds, Text};
use crate::schema::shape::{Kind, Object, Property, Shape};

#[derive(Clone, PartialEq, Deserialize)]
pub(super) struct Limit {
    /// Such as `length`, or `inner length`.
    name: String,
    /// `None` if their values could not be worked out.
    keywords: Option<Value>,
    is_binding: bool,
    /// No run of schemars shows it, whatever its type.
    is_dropped: bool,
}

impl Limit {
    fn word(&self) -> &str {
        self.name.trim_start_matches("inner ")
    }

    fn says(&self, keyword: &str) -> bool {
        self.keywords.as_ref().is_some_and(|it| it.get(keyword).is_some())
    }

    fn applies_to(&self, kind: &Kind) -> bool {
        match (self.word(), kind) {
            ("range", Kind::Text(text)) => text.number.is_some() || self.says(AS_STRING),
            ("range", Kind::Literals(values)) => values[0].is_number(),
            ("range", kind) => matches!(kind, Kind::Number(_)),
            ("length", Kind::Array(_)) => true,
            ("length", Kind::Object(object)) => object.is_map() || object.is_plain_map,
            (_, Kind::Literals(values)) => values[0].is_string(),
            (_, kind) => matches!(kind, Kind::Text(_)),
        }
    }

    /// On a string or a list, say, `length` could mean either. A list that may be sent as its one
    /// item is within any `max`.
    fn is_ambiguous(&self, variants: &[Shape]) -> bool {
        let kind = |it: &Shape| discriminant(&it.kind);
        let fits_one = self.says("maxItems")
            && !self.says("maxLength")
            && self.keywords.as_ref().is_some_and(|it| it["minItems"].as_u64() <= Some(1));
        self.word() == "length"
            && !fits_one
            && variants.iter().any(|it| kind(it) != kind(&variants[0]))
    }
}

impl Reader {
    /// Of a key's limits, schemars keeps only the pattern.
    pub(super) fn limit_keys(&mut self, object: &mut Object, limit: &Limit, path: &str) {
        let number = (limit.name == "range").then(Bounds::default);
        let text = Kind::Text(Box::new(Text { number, ..Text::default() }));
        self.limit(object.keys.get_or_insert(text.into()), limit, true, &format!("{path}.*"));
    }

    pub(super) fn limit(&mut self, shape: &mut Shape, limit: &Limit, is_key: bool, path: &str) {
        let (Limit { name, keywords, is_binding, is_dropped }, word) = (limit, limit.word());
        let mut targets = self.opened_alternatives(shape);
        let is_union = targets.len() > 1
            && targets.iter().any(|it| *is_dropped || it.annotations.variant.is_some());
        for _ in name.matches("inner ") {
            let items = |it: Shape| if let Kind::Array(it) = it.kind { it.items } else { None };
            let items = targets.into_iter().filter_map(items);
            targets = items.flat_map(|it| self.opened_alternatives(&it)).collect();
        }
        let applies = targets.iter().any(|it| limit.applies_to(&it.kind))
            && !(is_union && limit.is_ambiguous(&targets));
        let was_dropped =
            *is_dropped || is_key || is_union || targets.iter().any(|it| it.as_object().is_some());
        match keywords {
            Some(keywords) if applies && was_dropped => {
                let limits = self.nested_limits(keywords, path);
                self.narrow(shape, &limits, path);
            }
            _ if !self.is_input || applies && !was_dropped => {}
            _ if !is_binding && matches!(word, "format" | "number") => {}
            _ if !is_binding => self.unenforced(word, path),
            _ if applies => self.report(
                path,
                format!("schemars drops `{word}` on this type, and its value cannot be read from the source"),
                "write the value as a literal, or as a `const` that is one",
            ),
            _ => self.report(
                path,
                format!("`{word}` does not apply to this type, so it would not be enforced"),
                "put it on the string, number or list that it is meant for, or check the rule in the tool",
            ),
        }
    }

    pub(super) fn refuse_unread(&mut self, object: &Object, field: &str, path: &str) {
        let is_unread = |it: &Shape| {
            it.as_object()
                .is_some_and(|it| it.is_map() && !it.is_plain_map && it.properties.is_empty())
        };
        for Property { name, shape, .. } in &object.properties {
            let is_meant = field == "$" || is_spelt_like(name, field);
            if is_meant && self.opened_alternatives(shape).iter().any(is_unread) {
                self.report(
                    &format!("{path}.{name}"),
                    "schemars drops `length` on a map, and a macro hides this one's source",
                    "put the limit on a newtype around the map, outside the macro",
                );
            }
        }
    }

    /// Without null.
    fn opened_alternatives(&mut self, shape: &Shape) -> Vec<Shape> {
        let shape = self.open(shape.clone());
        match &shape.kind {
            Kind::Union(_, branches) => {
                branches.iter().flat_map(|it| self.opened_alternatives(it)).collect()
            }
            Kind::Null => Vec::new(),
            _ => vec![shape],
        }
    }
}
