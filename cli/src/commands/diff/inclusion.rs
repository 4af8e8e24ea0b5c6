//! Decides whether one portable schema takes every value of another.
//!
//! The answer is sound: where inclusion cannot be shown, as with two different patterns, it is a gap.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use serde_json::{Value, json};

use super::gap::{Gap, Reason};
use super::scalars;
use crate::json_schema::{branches, list, members, resolve};

/// Gaps are copied to every place that uses a type, so their number is bounded.
const MOST_GAPS: usize = 20;

/// Two cycles of references can unroll to the product of their lengths.
const DEEPEST: usize = 256;

static EVERY_KIND: LazyLock<Value> = LazyLock::new(|| {
    json!([
        { "type": "object", "additionalProperties": {} },
        { "type": "null" },
        { "type": "boolean" },
        { "type": "number" },
        { "type": "string" },
        { "type": "array" },
    ])
});

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    /// The call path refuses unknown keys, and takes null for an optional property.
    Input,
    /// Whoever reads an output ignores the keys that they do not know.
    Output,
}

/// What may be sent under the schema `sent` that the schema `taken` does not take.
pub fn gaps(sent: &Value, taken: &Value, side: Side) -> Vec<Gap> {
    let mut inclusion = Inclusion {
        roots: [sent, taken],
        side,
        assumed: HashSet::new(),
        trail: Vec::new(),
        refuted: HashMap::new(),
        depth: 0,
    };
    inclusion.compare(sent, taken)
}

type Pair = [*const Value; 2];

pub struct Inclusion<'a> {
    roots: [&'a Value; 2],
    pub side: Side,
    /// Pairs that hold, or are being compared further up. Assuming the latter ends recursion.
    assumed: HashSet<Pair>,
    /// `assumed` in order, since what was shown under a refuted assumption has to go with it.
    trail: Vec<Pair>,
    refuted: HashMap<Pair, Vec<Gap>>,
    depth: usize,
}

impl<'a> Inclusion<'a> {
    pub fn compare(&mut self, sent: &'a Value, taken: &'a Value) -> Vec<Gap> {
        let pair: Pair = [sent, taken].map(std::ptr::from_ref);
        if let Some(gaps) = self.refuted.get(&pair) {
            return gaps.clone();
        }
        if self.depth == DEEPEST {
            return vec![Gap::new(Reason::TooDeep)];
        }
        if !self.assumed.insert(pair) {
            return Vec::new();
        }
        let mark = self.trail.len();
        self.trail.push(pair);
        self.depth += 1;
        let choices = self.taken_choices(taken);
        let mut gaps = Vec::new();
        if !choices.iter().any(|choice| is_any(choice)) {
            for sent in self.sent_choices(sent) {
                gaps.extend(self.place(sent, &choices));
            }
        }
        self.depth -= 1;
        if !gaps.is_empty() {
            gaps.truncate(MOST_GAPS);
            for pair in self.trail.split_off(mark) {
                self.assumed.remove(&pair);
            }
            self.refuted.insert(pair, gaps.clone());
        }
        gaps
    }

    pub fn sent_choices(&self, sent: &'a Value) -> Vec<&'a Value> {
        let choices = choices(self.roots[0], sent);
        let has_any = choices.iter().any(|choice| is_any(choice));
        if has_any { list(&EVERY_KIND).iter().collect() } else { choices }
    }

    pub fn taken_choices(&self, taken: &'a Value) -> Vec<&'a Value> {
        choices(self.roots[1], taken)
    }

    /// Looks among `choices` for one that takes all of `sent`, which is no union.
    fn place(&mut self, sent: &'a Value, choices: &[&'a Value]) -> Vec<Gap> {
        if let Some(values) = scalars::listed(sent) {
            let refused = values.iter().filter(|it| !scalars::is_taken(it, choices));
            return refused.map(|value| Gap::values(format!("`{value}`"))).collect();
        }
        let alike: Vec<_> = choices.iter().copied().filter(|it| kind(it) == kind(sent)).collect();
        let mut nearest: Option<Vec<Gap>> = None;
        for &choice in &alike {
            let is_variant = alike.len() > 1 && kind(sent) == "object";
            if is_variant && self.has_other_tag(sent, choice, &alike) {
                continue;
            }
            let gaps = match kind(sent) {
                "object" => self.objects(sent, choice),
                "array" => self.arrays(sent, choice),
                _ => scalars::gaps(sent, choice),
            };
            if gaps.is_empty() {
                return gaps;
            }
            let is_related = !is_variant || shares_a_property(sent, choice);
            if is_related && nearest.as_ref().is_none_or(|nearest| gaps.len() < nearest.len()) {
                nearest = Some(gaps);
            }
        }
        nearest.unwrap_or_else(|| vec![Gap::values(describe(sent))])
    }

    /// A reader tells variants apart by their tags, so a tag is not a key that they can ignore.
    fn has_other_tag(&self, sent: &Value, choice: &Value, variants: &[&Value]) -> bool {
        tags(sent).any(|(key, value)| match choice["properties"].get(key) {
            Some(property) => !scalars::is_taken(value, &choices(self.roots[1], property)),
            None => {
                self.side == Side::Output
                    && variants.iter().any(|variant| tags(variant).any(|tag| tag.0 == key))
            }
        })
    }

    fn arrays(&mut self, sent: &'a Value, taken: &'a Value) -> Vec<Gap> {
        let mut gaps = scalars::count_gaps(sent, taken, "Items", "items");
        let longest = sent["maxItems"].as_u64().unwrap_or(u64::MAX);
        if taken["uniqueItems"] == true && sent["uniqueItems"] != true && longest > 1 {
            gaps.push(Gap::values("repeated items"));
        }
        let item =
            |array: &'a Value, at: usize| array["prefixItems"].get(at).unwrap_or(&array["items"]);
        let prefix = list(&sent["prefixItems"]).len().max(list(&taken["prefixItems"]).len());
        for at in (0..=prefix).take_while(|&at| (at as u64) < longest) {
            let step = if at < prefix { format!("[{at}]") } else { "[]".to_owned() };
            gaps.extend(Gap::under(&step, self.compare(item(sent, at), item(taken, at))));
        }
        gaps
    }
}

/// The branches of a schema, through references and nested unions, less those that take nothing.
fn choices<'a>(root: &'a Value, schema: &'a Value) -> Vec<&'a Value> {
    let (mut found, mut seen, mut pending) = (Vec::new(), HashSet::new(), vec![schema]);
    while let Some(schema) = pending.pop() {
        if !seen.insert(std::ptr::from_ref(schema)) {
            continue;
        }
        if schema.get("$ref").is_some() {
            pending.push(resolve(root, schema));
        } else if let Some(branches) = branches(schema) {
            pending.extend(branches.iter().rev());
        } else if schema != false && schema.get("not").is_none() {
            found.push(schema);
        }
    }
    // `{"type": "object"}` is an empty struct, except in the spelling of any JSON value.
    if found.iter().any(|it| it["items"] == json!({})) {
        for choice in found.iter_mut().filter(|it| ***it == json!({ "type": "object" })) {
            *choice = &EVERY_KIND[0];
        }
    }
    found
}

fn is_any(choice: &Value) -> bool {
    choice.get("type").is_none() && choice.get("enum").is_none()
}

fn kind(choice: &Value) -> &str {
    match choice["type"].as_str() {
        Some("integer") => "number",
        kind => kind.unwrap_or_default(),
    }
}

/// The required properties that have just one value.
fn tags(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
    let required = list(&object["required"]).iter().filter_map(Value::as_str);
    required.filter_map(|key| match list(&object["properties"][key]["enum"]) {
        [only] => Some((key, only)),
        _ => None,
    })
}

fn shares_a_property(sent: &Value, taken: &Value) -> bool {
    members(&sent["properties"]).any(|(key, _)| taken["properties"].get(key).is_some())
}

fn describe(choice: &Value) -> String {
    match (tags(choice).next(), list(&choice["required"]).first()) {
        (Some((key, value)), _) => format!("an object whose `{key}` is `{value}`"),
        (None, Some(Value::String(key))) => format!("an object with `{key}`"),
        _ => format!("{}s", choice["type"].as_str().unwrap_or("other value")),
    }
}
