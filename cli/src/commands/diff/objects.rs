//! Inclusion between two object schemas.

use std::collections::HashSet;

use serde_json::Value;

use super::gap::{Gap, Reason};
use super::inclusion::{Inclusion, Side};
use super::scalars;
use crate::json_schema::{list, members};

static ANY: Value = Value::Bool(true);

impl<'a> Inclusion<'a> {
    pub fn objects(&mut self, sent: &'a Value, taken: &'a Value) -> Vec<Gap> {
        let mut gaps = missing_keys(sent, taken);
        gaps.extend(scalars::count_gaps(sent, taken, "Properties", "keys"));
        let (always_sent, needed) = (names(&sent["required"]), names(&taken["required"]));
        for (key, value) in members(&sent["properties"]) {
            let mut found = match taken["properties"].get(key) {
                Some(property) => self.compare(value, property),
                None => self.unlisted_key(key, value, taken),
            };
            // Null is read as absence. That changes a call only if absence meant something else.
            if self.side == Side::Input && always_sent.contains(&**key) && !needed.contains(&**key)
            {
                found.retain(|gap| *gap != Gap::values("`null`"));
            }
            gaps.extend(Gap::under(&format!(".{key}"), found));
        }
        for (pattern, value) in entries(sent) {
            gaps.extend(Gap::under(".*", self.entry(pattern, value, sent, taken)));
            // A new property takes over one key of the map.
            let is_new = |key: &str| sent["properties"].get(key).is_none();
            for (key, property) in members(&taken["properties"]).filter(|it| is_new(it.0)) {
                gaps.extend(Gap::under(&format!(".{key}"), self.compare(value, property)));
            }
        }
        gaps
    }

    /// A property of the sender's that the taker does not list.
    fn unlisted_key(&mut self, key: &str, value: &'a Value, taken: &'a Value) -> Vec<Gap> {
        let is_allowed =
            scalars::is_taken(&key.into(), &self.taken_choices(&taken["propertyNames"]));
        match self.other_keys(taken).filter(|_| is_allowed) {
            Some(other) => self.compare_with_every_entry(value, other, taken),
            None => vec![Gap::new(Reason::UnknownKey)],
        }
    }

    /// The keys of a map that match `pattern`, or with none all its keys.
    fn entry(
        &mut self,
        pattern: Option<&str>,
        value: &'a Value,
        sent: &'a Value,
        taken: &'a Value,
    ) -> Vec<Gap> {
        let same_pattern = pattern.and_then(|pattern| taken["patternProperties"].get(pattern));
        let mut gaps = match (same_pattern, self.other_keys(taken)) {
            (Some(entry), _) => self.compare(value, entry),
            (None, Some(other)) => self.compare_with_every_entry(value, other, taken),
            (None, None) => vec![Gap::values(match pattern {
                Some(pattern) => format!("every key that matches `{pattern}`"),
                None => "arbitrary keys".to_owned(),
            })],
        };
        if let Some(allowed) = taken.get("propertyNames") {
            let Some(keys) = sent.get("propertyNames") else {
                return vec![Gap::values("arbitrary keys")];
            };
            gaps.extend(Gap::under(" (the key)", self.compare(keys, allowed)));
        }
        gaps
    }

    /// Which pattern a key will match is not known, so its value has to suit them all.
    fn compare_with_every_entry(
        &mut self,
        value: &'a Value,
        other: &'a Value,
        taken: &'a Value,
    ) -> Vec<Gap> {
        let entries = members(&taken["patternProperties"]).map(|entry| entry.1).chain([other]);
        entries.flat_map(|entry| self.compare(value, entry)).collect()
    }

    /// What the taker allows under a key that it has no property or pattern for.
    fn other_keys(&self, taken: &'a Value) -> Option<&'a Value> {
        let ignores_them = self.side == Side::Output && taken.get("additionalProperties").is_none();
        additional(taken).or(ignores_them.then_some(&ANY))
    }
}

fn additional(object: &Value) -> Option<&Value> {
    object.get("additionalProperties").filter(|it| **it != false)
}

fn entries(object: &Value) -> impl Iterator<Item = (Option<&str>, &Value)> {
    let patterns = members(&object["patternProperties"]).map(|(key, value)| (Some(&**key), value));
    patterns.chain(additional(object).map(|value| (None, value)))
}

fn missing_keys(sent: &Value, taken: &Value) -> Vec<Gap> {
    let always_sent = names(&sent["required"]);
    let is_listed = |key: &str| sent["properties"].get(key).is_some();
    let mut gaps = Vec::new();
    let mut report =
        |key: &str, reason| gaps.extend(Gap::under(&format!(".{key}"), vec![Gap::new(reason)]));
    for key in list(&taken["required"]).iter().filter_map(Value::as_str) {
        if !always_sent.contains(key) {
            report(key, if is_listed(key) { Reason::Optional } else { Reason::Absent });
        }
    }
    for (key, needs) in members(&taken["dependentRequired"]) {
        if is_listed(key) || entries(sent).next().is_some() {
            let sent_with_it = names(&sent["dependentRequired"][key]);
            for need in list(needs).iter().filter_map(Value::as_str) {
                if need != key && !always_sent.contains(need) && !sent_with_it.contains(need) {
                    report(key, Reason::Without(need.to_owned()));
                }
            }
        }
    }
    gaps
}

fn names(keys: &Value) -> HashSet<&str> {
    list(keys).iter().filter_map(Value::as_str).collect()
}
