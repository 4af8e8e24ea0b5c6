//! Decides whether one portable schema takes every value of another.
//!
//! The answer is sound: where inclusion cannot be shown, as with two different patterns, it is a gap.

use std::collections::{HashMap, HashSet};
use std::sync::LazyLock;

use serde_json::{Value, json};
use webmcp_tool_core::schema::{Array, Kind, Object, Shape, Types, View, read_advertised};

use super::gap::{Gap, Reason};
use super::scalars;

/// Gaps are copied to every place that uses a type, so their number is bounded.
const MOST_GAPS: usize = 20;

/// Two cycles of references can unroll to the product of their lengths.
const DEEPEST: usize = 256;

pub static ANY: LazyLock<Shape> = LazyLock::new(Shape::default);

static EVERY_KIND: LazyLock<[Shape; 6]> = LazyLock::new(|| {
    let open = |name| read(&json!({ "type": name, "additionalProperties": {} }), View::Input).0;
    ["object", "null", "boolean", "number", "string", "array"].map(open)
});

/// What may be sent under the schema `sent` that the schema `taken` does not take.
///
/// In an input, the call path refuses unknown keys, and takes null for an optional property.
/// Whoever reads an output ignores the keys that they do not know.
pub fn gaps(sent: &Value, taken: &Value, view: View) -> Vec<Gap> {
    let [(sent, sent_types), (taken, taken_types)] = [sent, taken].map(|it| read(it, view));
    let (assumed, trail, refuted) = Default::default();
    Inclusion {
        sent_types: &sent_types,
        taken_types: &taken_types,
        view,
        assumed,
        trail,
        refuted,
        depth: 0,
    }
    .compare(&sent, &taken)
}

/// A schema that is absent takes anything.
fn read(schema: &Value, view: View) -> (Shape, Types) {
    let schema = if schema.is_null() { &Value::Bool(true) } else { schema };
    read_advertised(schema, view).expect("damage is looked for first")
}

type Pair = [*const Shape; 2];

pub struct Inclusion<'a> {
    sent_types: &'a Types,
    pub taken_types: &'a Types,
    pub view: View,
    /// Pairs that hold, or are being compared further up. Assuming the latter ends recursion.
    assumed: HashSet<Pair>,
    /// `assumed` in order, since what was shown under a refuted assumption has to go with it.
    trail: Vec<Pair>,
    refuted: HashMap<Pair, Vec<Gap>>,
    depth: usize,
}

impl<'a> Inclusion<'a> {
    pub fn compare(&mut self, sent: &'a Shape, taken: &'a Shape) -> Vec<Gap> {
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
        let (candidates, choices) =
            (choices(self.sent_types, sent), choices(self.taken_types, taken));
        let mut gaps: Vec<_> = match choices.iter().any(|it| it.kind == Kind::Any) {
            true => Vec::new(),
            false if candidates.iter().any(|it| it.kind == Kind::Any) => {
                EVERY_KIND.iter().flat_map(|it| self.place(it, &choices)).collect()
            }
            false => candidates.into_iter().flat_map(|it| self.place(it, &choices)).collect(),
        };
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

    /// Looks among `choices` for one that takes all of `sent`, which is no union.
    fn place(&mut self, sent: &'a Shape, choices: &[&'a Shape]) -> Vec<Gap> {
        if let Some(values) = scalars::listed(&sent.kind) {
            let refused = values.iter().filter(|it| !scalars::is_taken(it, choices));
            return refused.map(|value| Gap::values(format!("`{value}`"))).collect();
        }
        let variants: Vec<_> = choices.iter().filter_map(|it| it.as_object()).collect();
        let mut nearest: Option<Vec<Gap>> = None;
        for choice in choices {
            let (gaps, is_related) = match (&sent.kind, &choice.kind) {
                (Kind::Object(sent), Kind::Object(taken)) => {
                    if variants.len() > 1 && self.has_other_tag(sent, taken, &variants) {
                        continue;
                    }
                    let shares_a_property =
                        sent.properties.iter().any(|it| taken.property(&it.name).is_some());
                    (self.objects(sent, taken), variants.len() == 1 || shares_a_property)
                }
                (Kind::Array(sent), Kind::Array(taken)) => (self.arrays(sent, taken), true),
                (sent, taken) => match scalars::gaps(sent, taken) {
                    Some(gaps) => (gaps, true),
                    None => continue,
                },
            };
            if gaps.is_empty() {
                return gaps;
            }
            if is_related && nearest.as_ref().is_none_or(|nearest| gaps.len() < nearest.len()) {
                nearest = Some(gaps);
            }
        }
        nearest.unwrap_or_else(|| vec![Gap::values(describe(&sent.kind))])
    }

    /// A reader tells variants apart by their tags, so a tag is not a key that they can ignore.
    fn has_other_tag(&self, sent: &Object, choice: &Object, variants: &[&Object]) -> bool {
        sent.tags().any(|(key, value)| match choice.property(key) {
            Some(property) => {
                !scalars::is_taken(value, &self.taken_types.alternatives(&property.shape))
            }
            None => {
                self.view == View::Output
                    && variants.iter().any(|it| it.tags().any(|tag| tag.0 == key))
            }
        })
    }

    fn arrays(&mut self, sent: &'a Array, taken: &'a Array) -> Vec<Gap> {
        let mut gaps = scalars::count_gaps(sent.length, taken.length, "items");
        let longest = sent.length.max.map_or(usize::MAX, |max| max as usize);
        if taken.unique && !sent.unique && longest > 1 {
            gaps.push(Gap::values("repeated items"));
        }
        let prefix = sent.prefix.len().max(taken.prefix.len());
        for at in (0..=prefix).take(longest) {
            let step = if at < prefix { format!("[{at}]") } else { "[]".to_owned() };
            let [sent, taken] = [sent, taken].map(|array| array.item(at).unwrap_or(&ANY));
            gaps.extend(Gap::under(&step, self.compare(sent, taken)));
        }
        gaps
    }
}

/// `{"type": "object"}` is an empty struct, except in the spelling of any JSON value.
fn choices<'a>(types: &'a Types, shape: &'a Shape) -> Vec<&'a Shape> {
    let found = types.alternatives(shape);
    let spells_any = found
        .iter()
        .any(|it| matches!(&it.kind, Kind::Array(it) if it.items.as_ref() == Some(&ANY)));
    let is_open = |it: &Shape| spells_any && it.as_object() == Some(&Object::default());
    found.into_iter().map(|it| if is_open(it) { &EVERY_KIND[0] } else { it }).collect()
}

fn describe(kind: &Kind) -> String {
    match kind {
        Kind::Object(object) => {
            match (object.tags().next(), object.properties.iter().find(|it| it.required)) {
                (Some((key, value)), _) => format!("an object whose `{key}` is `{value}`"),
                (None, Some(required)) => format!("an object with `{}`", required.name),
                (None, None) => "objects".to_owned(),
            }
        }
        Kind::Number(number) => if number.is_integer() { "integers" } else { "numbers" }.to_owned(),
        Kind::Text(_) => "strings".to_owned(),
        _ => "arrays".to_owned(),
    }
}
