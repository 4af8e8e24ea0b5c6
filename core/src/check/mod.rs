//! Checks a document against a [`Plan`], and repairs what is unambiguous.
//!
//! The walk only notes where a fault is. Paths and words are worked out afterwards, in `report`.

mod expectation;
mod kinds;
mod object;
mod pattern;
mod report;
mod suggest;
mod union;
mod unique;

use crate::json::MAX_SAFE_INTEGER;
use crate::json::{Document, Position, Token};
use crate::plan::{ArrayRule, Count, Literal, Node, NodeId, NumberRule, Plan, StringRule};
use kinds::Kinds;
pub use report::push_fault;

/// More than this would not fit in a message.
const MAX_FAULTS_KEPT: usize = 100;

/// Checks and repairs a tool's arguments, and gives the keys that belong to flattened `Option`s.
/// The error is the list of faults, a line each.
pub fn check_input(
    plan: &Plan,
    document: &mut Document<'_>,
    max_depth: usize,
) -> Result<Vec<Position>, String> {
    let mut checker = Checker::new(plan, document, Some(max_depth));
    checker.run()?;
    // A repair may have made an earlier variant of an untagged enum fit, and serde would take that.
    if checker.repaired && checker.trials.were_needed() {
        checker = Checker::new(plan, checker.document, None);
        checker.run()?;
    }
    if checker.trials.would_stall_serde(checker.document.token_count()) {
        return Err(union::TOO_AMBIGUOUS.to_owned());
    }
    Ok(checker.group_keys)
}

pub fn check_output(plan: &Plan, document: &mut Document<'_>) -> Result<(), String> {
    Checker { is_input: false, ..Checker::new(plan, document, None) }.run()
}

/// From best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Exact,
    /// serde would take the value, but without its unknown keys or with a number changed.
    Lossy,
    No,
}

#[derive(Clone, Copy)]
struct Fault {
    at: Position,
    node: NodeId,
    kind: FaultKind,
}

#[derive(Clone, Copy)]
enum FaultKind {
    Mismatch,
    /// `at` is the object, and this is the position of the property in its rule.
    Missing(u32),
    /// `at` is the key.
    UnknownKey,
    /// `at` is an object whose tag names no branch of the union; here is one branch's tag.
    Tag {
        branch: NodeId,
        property: u32,
    },
    Duplicate,
    UnsafeInteger,
    OverflowsF32,
}

struct Checker<'c, 's> {
    plan: &'c Plan,
    document: &'c mut Document<'s>,
    is_input: bool,
    /// How deep the JSON in a string may be at the current value. `None` allows no repairs.
    repair_depth: Option<usize>,
    /// A union's branch is being tried: nothing is repaired and no fault is noted.
    is_trying: bool,
    repaired: bool,
    group_keys: Vec<Position>,
    faults: Vec<Fault>,
    fault_count: usize,
    trials: union::Trials,
    matcher: pattern::Matcher,
}

impl<'c, 's> Checker<'c, 's> {
    fn new(plan: &'c Plan, document: &'c mut Document<'s>, repair_depth: Option<usize>) -> Self {
        Self {
            plan,
            document,
            is_input: true,
            repair_depth,
            is_trying: false,
            repaired: false,
            group_keys: Vec::new(),
            faults: Vec::new(),
            fault_count: 0,
            trials: union::Trials::default(),
            matcher: pattern::Matcher::default(),
        }
    }

    fn run(&mut self) -> Result<(), String> {
        match self.value(0, self.document.resolve(0)) {
            Fit::Exact => Ok(()),
            _ => Err(report::list(self.plan, self.document, &self.faults, self.fault_count)),
        }
    }

    #[cold]
    fn fault(&mut self, node: NodeId, at: Position, kind: FaultKind) -> Fit {
        if !self.is_trying {
            self.fault_count += 1;
            if self.faults.len() < MAX_FAULTS_KEPT {
                self.faults.push(Fault { at, node, kind });
            }
        }
        Fit::No
    }

    #[inline]
    fn require(&mut self, holds: bool, node: NodeId, at: Position) -> Fit {
        if holds { Fit::Exact } else { self.fault(node, at, FaultKind::Mismatch) }
    }

    fn value(&mut self, node: NodeId, at: Position) -> Fit {
        self.trials.count_step();
        match (self.plan.node(node), self.document.token(at)) {
            (Node::Null, Token::Null) | (Node::Boolean, Token::Boolean(_)) => Fit::Exact,
            (Node::Number(rule), Token::Integer(_) | Token::Huge(_) | Token::Float(_)) => {
                self.number(node, rule, at)
            }
            (Node::String(rule), Token::Text { .. }) => {
                let holds = self.string_fits(rule, at);
                self.require(holds, node, at)
            }
            (Node::Enum(literals), _) if literals.iter().any(|it| self.equals(it, at)) => {
                Fit::Exact
            }
            (Node::Array(rule), Token::Array { len, .. }) => {
                let outer = self.descend();
                let fit = self.array(node, rule, at, len);
                self.repair_depth = outer;
                fit
            }
            (Node::Object(rule), Token::Object { len, .. }) => {
                let outer = self.descend();
                let fit = self.object(node, rule, at, len);
                self.repair_depth = outer;
                fit
            }
            (Node::Tagged(branches), _) => self.union(node, branches, true, at),
            (Node::Untagged(branches), _) => self.union(node, branches, false, at),
            (Node::Any, _) => match self.document.find_unsafe_integer(at) {
                Some(at) if self.is_input => self.fault(node, at, FaultKind::UnsafeInteger),
                _ => Fit::Exact,
            },
            _ => self.wrong_kind(node, at),
        }
    }

    #[inline]
    fn descend(&mut self) -> Option<usize> {
        let outer = self.repair_depth;
        self.repair_depth = outer.map(|depth| depth.saturating_sub(1));
        outer
    }

    /// Some clients send numbers, booleans, arrays and objects as JSON inside a string.
    #[cold]
    fn wrong_kind(&mut self, node: NodeId, at: Position) -> Fit {
        let allowed = Kinds::of_node(self.plan, node);
        let wanted = |token: Token| allowed.admit(token) && !matches!(token, Token::Null);
        if !self.is_trying
            && !allowed.overlap(Kinds::STRING)
            && let Some(depth) = self.repair_depth
            && let Some(parsed) = self.document.unquote(at, depth, &wanted)
        {
            self.repaired = true;
            return self.value(node, parsed);
        }
        self.fault(node, at, FaultKind::Mismatch)
    }

    fn equals(&self, literal: &Literal, at: Position) -> bool {
        match (literal, self.document.token(at)) {
            (Literal::String(text), Token::Text { len, .. }) => {
                text.len() == len as usize && self.document.key(at) == text
            }
            (Literal::Null, Token::Null) => true,
            (Literal::Boolean(expected), Token::Boolean(value)) => *expected == value,
            (Literal::Number(expected), token) => token.number() == Some(*expected),
            _ => false,
        }
    }

    fn number(&mut self, node: NodeId, rule: &NumberRule, at: Position) -> Fit {
        let token = self.document.token(at);
        let number = token.number().unwrap_or_default();
        let safe = MAX_SAFE_INTEGER as f64;
        if rule.integer && number.abs() > safe {
            // A narrower bound is the more useful thing to hear.
            let bound = if number > 0.0 { rule.max } else { rule.min };
            if bound.is_none_or(|bound| bound.abs() >= safe) {
                self.fault(node, at, FaultKind::UnsafeInteger);
                return self.misfit(token.is_unsafe_integer());
            }
        }
        if rule.single && (number as f32).is_infinite() {
            self.fault(node, at, FaultKind::OverflowsF32);
            return self.misfit(true);
        }
        let holds = (!rule.integer || matches!(token, Token::Integer(_)))
            && rule.min.is_none_or(|min| number >= min)
            && rule.max.is_none_or(|max| number <= max)
            && rule.above.is_none_or(|above| number > above)
            && rule.below.is_none_or(|below| number < below)
            && rule.multiple_of.is_none_or(|step| is_multiple(number, step));
        self.require(holds, node, at)
    }

    /// A later variant of an untagged enum is no way out for an input that serde takes here.
    fn misfit(&self, serde_takes_it: bool) -> Fit {
        if serde_takes_it && self.is_input { Fit::Lossy } else { Fit::No }
    }

    fn string_fits(&mut self, rule: &StringRule, at: Position) -> bool {
        if rule.length == Count::default() && rule.patterns.is_empty() {
            return true;
        }
        let text = self.document.key(at);
        // A code point takes one to four bytes, which usually settles it without counting.
        let length_fits = rule.length.admits(text.len())
            && rule.length.admits(text.len().div_ceil(4))
            || rule.length.admits(text.chars().count());
        let matches = |&id: &u32| self.matcher.is_match(&self.plan.patterns[id as usize], text);
        length_fits && rule.patterns.iter().all(matches)
    }

    fn array(&mut self, node: NodeId, rule: &ArrayRule, at: Position, len: u32) -> Fit {
        let mut fit = self.require(rule.length.admits(len as usize), node, at);
        let mut items = self.document.contents(at);
        let mut prefix = rule.prefix.iter();
        // Items past the most allowed have been reported with the length.
        for _ in 0..len.min(rule.length.max.unwrap_or(len)) {
            let Some(item) = items.next_item(self.document) else { break };
            fit = fit.max(self.value(*prefix.next().unwrap_or(&rule.items), item));
        }
        if rule.unique
            && let Some(repeat) = unique::find_repeat(self.document, at)
        {
            fit = self.fault(node, repeat, FaultKind::Duplicate);
        }
        fit
    }
}

fn is_multiple(number: f64, step: f64) -> bool {
    let quotient = number / step;
    // 0.3 is a multiple of 0.1, although neither is exact in binary.
    let slack = if step.trunc() == step { 0.0 } else { 2.0 * f64::EPSILON * quotient.abs() };
    (quotient - quotient.round_ties_even()).abs() <= slack
}

impl Count {
    #[inline]
    fn admits(self, count: usize) -> bool {
        count >= self.min as usize && self.max.is_none_or(|max| count <= max as usize)
    }
}

impl Plan {
    #[inline]
    fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }

    /// The nodes that a value may have to fit: `id` itself, or the branches of nested unions.
    fn alternatives(&self, id: NodeId) -> Vec<NodeId> {
        let mut found = Vec::new();
        let mut pending = vec![id];
        while let Some(id) = pending.pop() {
            match self.node(id) {
                Node::Tagged(branches) | Node::Untagged(branches) => {
                    pending.extend(branches.iter().rev())
                }
                _ if found.contains(&id) => {}
                _ => found.push(id),
            }
        }
        found
    }
}
