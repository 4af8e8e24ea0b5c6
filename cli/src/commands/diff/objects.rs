//! Inclusion between two objects.

use webmcp_tool_core::schema::{Object, Property, Shape, View};

use super::gap::{Gap, Reason};
use super::inclusion::{ANY, Inclusion};
use super::scalars;

impl<'a> Inclusion<'a> {
    pub fn objects(&mut self, sent: &'a Object, taken: &'a Object) -> Vec<Gap> {
        let mut gaps = missing_keys(sent, taken);
        gaps.extend(scalars::count_gaps(sent.size, taken.size, "keys"));
        for Property { name, shape, required, .. } in &sent.properties {
            let allows_it = |keys| {
                scalars::is_taken(&name.as_str().into(), &self.taken_types.alternatives(keys))
            };
            let mut found = match taken.property(name) {
                Some(property) => self.compare(shape, &property.shape),
                None if taken.keys.iter().all(allows_it) => self
                    .unlisted(shape, taken)
                    .unwrap_or_else(|| vec![Gap::new(Reason::UnknownKey)]),
                None => vec![Gap::new(Reason::UnknownKey)],
            };
            // Null is read as absence. That changes a call only if absence meant something else.
            if self.view == View::Input && *required && !taken.requires(name) {
                found.retain(|gap| *gap != Gap::values("`null`"));
            }
            gaps.extend(Gap::under(&format!(".{name}"), found));
        }
        for (pattern, value) in sent.entries() {
            gaps.extend(Gap::under(".*", self.entry(pattern, value, sent, taken)));
            // A new property takes over one key of the map.
            for new in taken.properties.iter().filter(|it| sent.property(&it.name).is_none()) {
                gaps.extend(Gap::under(&format!(".{}", new.name), self.compare(value, &new.shape)));
            }
        }
        gaps
    }

    /// The keys of a map that match `pattern`, or with none all its keys.
    fn entry(
        &mut self,
        pattern: Option<&str>,
        value: &'a Shape,
        sent: &'a Object,
        taken: &'a Object,
    ) -> Vec<Gap> {
        let keys = pattern
            .map_or("arbitrary keys".to_owned(), |it| format!("every key that matches `{it}`"));
        let mut gaps = match taken.patterns.iter().find(|it| Some(&*it.0) == pattern) {
            Some((_, entry)) => self.compare(value, entry),
            None => self.unlisted(value, taken).unwrap_or_else(|| vec![Gap::values(keys)]),
        };
        if let Some(allowed) = &taken.keys {
            let Some(keys) = &sent.keys else { return vec![Gap::values("arbitrary keys")] };
            gaps.extend(Gap::under(" (the key)", self.compare(keys, allowed)));
        }
        gaps
    }

    /// For a key that the taker has no property for. Which pattern it will match is not known, so
    /// its value has to suit them all. `None` if the key itself may be refused.
    fn unlisted(&mut self, value: &'a Shape, taken: &'a Object) -> Option<Vec<Gap>> {
        let others = taken.others.as_ref().or((self.view == View::Output).then_some(&ANY));
        let entries =
            taken.patterns.iter().map(|it| &it.1).chain([others.filter(|_| !taken.is_closed())?]);
        Some(entries.flat_map(|entry| self.compare(value, entry)).collect())
    }
}

fn missing_keys(sent: &Object, taken: &Object) -> Vec<Gap> {
    let mut gaps = Vec::new();
    for Property { name, required, needs, .. } in &taken.properties {
        let own = sent.property(name);
        let lacking = if own.is_some() { Reason::Optional } else { Reason::Absent };
        let lacking = (*required && !sent.requires(name)).then_some(lacking);
        let comes_with = |need: &String| {
            need == name || sent.requires(need) || own.is_some_and(|it| it.needs.contains(need))
        };
        let unmet =
            needs.iter().filter(|need| (own.is_some() || sent.is_map()) && !comes_with(need));
        let reasons = lacking.into_iter().chain(unmet.cloned().map(Reason::Without));
        gaps.extend(Gap::under(&format!(".{name}"), reasons.map(Gap::new).collect()));
    }
    gaps
}
