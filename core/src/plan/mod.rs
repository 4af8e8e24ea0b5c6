//! A schema compiled for the checker.
//!
//! `cargo webmcp` stores plans in the module, so that the module needs neither a schema
//! generator nor a pattern parser.

mod pack;

use serde::{Deserialize, Serialize};

use crate::json::{MAX_SAFE_INTEGER, parse_number};

/// A position in [`Plan::nodes`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NodeId(pub(crate) u32);

/// A position in [`Plan::patterns`].
pub type PatternId = u32;

/// A toolset's schemas. A cycle of nodes always passes through an array or an object.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub nodes: Vec<Node>,
    pub patterns: Vec<Pattern>,
    pub tools: Vec<Roots>,
    /// For a state that the page gives.
    pub state: Option<NodeId>,
}

#[derive(Clone, Copy, Debug)]
pub struct Roots {
    pub input: NodeId,
    /// For the bare output.
    pub output: NodeId,
    /// For a typed error.
    pub error: Option<NodeId>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    Any,
    Never,
    Null,
    Boolean,
    Number(NumberRule),
    String(StringRule),
    /// One of these scalars.
    Enum(Vec<Literal>),
    Array(ArrayRule),
    Object(ObjectRule),
    Union(Style, Vec<NodeId>),
}

/// How serde chooses among a union's branches.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Style {
    /// They exclude each other, as the variants of a tagged enum do.
    Tagged,
    /// One Rust type takes them all, as an `Option` does.
    Choice,
    /// It tries each in turn.
    Untagged,
    /// It tries a flattened part of each in turn. The rest is the same in all of them.
    Flattened,
}

/// Whether two different strings can be one key of a map, or one item of a set.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Spelling {
    /// The type's source was not found.
    #[default]
    Unknown,
    /// No: they are read as they are.
    Exact,
    /// They may: the type parses them, as `Uuid` does.
    Parsed,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Null,
    Boolean(bool),
    Number(f64),
    String(Name),
}

/// A key or an enum's value, with the other ways to write it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Name {
    pub text: String,
    /// serde takes these for it.
    pub aliases: Vec<String>,
    /// What a repair takes for it, in any ASCII letter case. A field's name has none.
    pub likenesses: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct NumberRule {
    /// Implies the range ±(2^53 - 1).
    pub integer: bool,
    /// Read as an `f32`, so it must not overflow one.
    pub single: bool,
    /// Its bounds are more than its Rust type's, so serde may take a number that breaks them.
    pub has_limits: bool,
    pub min: Option<f64>,
    pub max: Option<f64>,
    pub above: Option<f64>,
    pub below: Option<f64>,
    pub multiple_of: Option<f64>,
}

/// Lengths count code points.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct StringRule {
    pub length: Count,
    pub patterns: Vec<PatternId>,
    /// For the number that the text must hold.
    pub number: Option<Box<NumberRule>>,
    /// Its type parses a number from it, so a repair may quote one.
    pub holds_number: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Count {
    pub min: u32,
    pub max: Option<u32>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct ArrayRule {
    pub prefix: Vec<NodeId>,
    /// For the items after `prefix`.
    pub items: NodeId,
    pub length: Count,
    pub unique: bool,
    pub spelling: Spelling,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct ObjectRule {
    /// In declaration order.
    pub properties: Vec<Property>,
    /// For keys that name no property; the first entry whose `key` fits applies. A key that none
    /// takes is refused, so an input's plan has none for a struct, and an output's has a catch-all.
    pub entries: Vec<Entry>,
    /// serde itself refuses other keys, so an untagged enum moves on to its next variant.
    pub closed: bool,
    pub size: Count,
    pub spelling: Spelling,
    /// serde may read one of `entries` as a field that the schema does not show.
    pub may_hide_fields: bool,
    /// Only for a tool's arguments: the keys to drop, unless they name a property.
    pub ignored_keys: Vec<String>,
    /// Only for a tool's arguments: how the keys end, at any depth, whose values no message repeats.
    pub secret_keys: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Property {
    pub name: Name,
    pub node: NodeId,
    pub required: bool,
    /// Positions of the properties that must come with this one: the rest of a flattened `Option`.
    pub needs: Vec<u32>,
    /// serde swallows an error when this one is absent, since its flattened `Option` is then too.
    pub leads_group: bool,
    /// It is required only because serde's default for it may break its limits.
    pub has_bad_default: bool,
    /// As JSON.
    pub default: Option<String>,
    /// The strings that stand for leaving it out.
    pub blanks: Vec<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Entry {
    /// A `String` or `Enum` node for the key, or `None` for any key.
    pub key: Option<NodeId>,
    pub value: NodeId,
}

/// A Thompson automaton over code points. It starts at step 0, at every position of the text.
#[derive(Clone, Debug, PartialEq)]
pub struct Pattern {
    /// Completes "expected a string ...": `matching ^[A-Z]{3}$`, or `holding a date such as 2026-03-01`.
    pub wording: String,
    pub steps: Vec<Step>,
    /// Each class is a sorted list of boundaries `[from, past, from, past, ..]`.
    pub classes: Vec<Vec<u32>>,
}

/// Every step but `Split`, `Jump` and `Match` goes on to the one after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Step {
    /// Takes one code point of this class.
    Class(u32),
    Split(u32, u32),
    Jump(u32),
    Start,
    End,
    /// An ASCII word boundary, or with `false` the lack of one.
    Boundary(bool),
    Match,
}

impl Plan {
    #[inline]
    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id.0 as usize]
    }

    /// The nodes that a value may have to fit: `id` itself, or the branches of nested unions.
    pub(crate) fn alternatives(&self, id: NodeId) -> Vec<NodeId> {
        let mut found = Vec::new();
        let mut pending = vec![id];
        while let Some(id) = pending.pop() {
            match self.node(id) {
                Node::Union(_, branches) => pending.extend(branches.iter().rev()),
                _ if found.contains(&id) => {}
                _ => found.push(id),
            }
        }
        found
    }
}

impl Name {
    #[inline(never)]
    pub fn is(&self, text: &str) -> bool {
        self.text == text || self.aliases.iter().any(|alias| alias == text)
    }
}

impl Count {
    #[inline(always)]
    pub fn admits(self, count: usize) -> bool {
        count >= self.min as usize && self.max.is_none_or(|max| count <= max as usize)
    }

    /// What both admit.
    pub fn and(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.into_iter().chain(other.max).min() }
    }
}

impl StringRule {
    /// A code point takes one to four bytes, which usually settles it without counting.
    #[inline(never)]
    pub fn admits_length(&self, text: &str) -> bool {
        self.length.admits(text.len()) && self.length.min as usize <= text.len().div_ceil(4)
            || self.length.admits(text.chars().count())
    }
}

impl NumberRule {
    /// By its bounds and its step alone.
    #[inline(never)]
    pub fn admits(&self, number: f64) -> bool {
        self.min.is_none_or(|min| number >= min)
            && self.max.is_none_or(|max| number <= max)
            && self.above.is_none_or(|above| number > above)
            && self.below.is_none_or(|below| number < below)
            && self.multiple_of.is_none_or(|step| is_multiple(number, step))
    }

    /// Past 2^53 neighbouring integers compare equal, so there a tie with a bound is refused.
    pub fn admits_text(&self, text: &str) -> bool {
        parse_number(text).is_some_and(|number| {
            let is_tie = [self.min, self.max].contains(&Some(number))
                && number.abs() > MAX_SAFE_INTEGER as f64;
            self.admits(number) && !is_tie
        })
    }
}

fn is_multiple(number: f64, step: f64) -> bool {
    let quotient = number / step;
    // 0.3 is a multiple of 0.1, although neither is exact in binary.
    let slack = if step.trunc() == step { 0.0 } else { 2.0 * f64::EPSILON * quotient.abs() };
    (quotient - quotient.round_ties_even()).abs() <= slack
}
