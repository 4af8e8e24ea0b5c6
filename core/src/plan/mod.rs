//! A schema compiled for the checker.
//!
//! `cargo webmcp` stores plans in the module, so that the module needs neither a schema
//! generator nor a pattern parser.

mod pack;

/// A position in [`Plan::nodes`].
pub type NodeId = u32;

/// A position in [`Plan::patterns`].
pub type PatternId = u32;

/// What the call path needs to know about one tool.
#[derive(Clone, Debug)]
pub struct ToolPlan {
    pub input: Plan,
    /// For the bare output. Only debug builds check it, so a release module is given none.
    pub output: Option<Plan>,
}

/// The root is the first node. A cycle always passes through an array or an object.
#[derive(Clone, Debug, Default)]
pub struct Plan {
    pub nodes: Vec<Node>,
    pub patterns: Vec<Pattern>,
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
    /// Branches that exclude each other, as the variants of a tagged enum do. None is a union.
    Tagged(Vec<NodeId>),
    /// Branches that serde tries in this order: an untagged enum, or an `Option`.
    Untagged(Vec<NodeId>),
}

#[derive(Clone, Debug, PartialEq)]
pub enum Literal {
    Null,
    Boolean(bool),
    Number(f64),
    String(String),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct NumberRule {
    /// Implies the range ±[`MAX_SAFE_INTEGER`].
    pub integer: bool,
    /// Read as an `f32`, so it must not overflow one.
    pub single: bool,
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
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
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
}

#[derive(Clone, Debug, PartialEq)]
pub struct Property {
    pub name: String,
    pub node: NodeId,
    pub required: bool,
    /// Positions of the properties that must come with this one: the rest of a flattened `Option`.
    /// Every member of such a group lists all of its required members, itself included.
    pub needs: Vec<u32>,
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
