//! Compares the errors that serde swallowed with those that the meant value accounts for.
//!
//! serde does not say which untagged variant it took, or that it dropped a flattened `Option`. But
//! each variant that it passes over, and each `Option` that it drops, swallows one error. Too few
//! mean that an earlier variant took the value, and too many that something fell through.

use std::mem::{replace, take};

use super::union::Choice;
use super::{Checker, Fit, Hooks, Key, Kinds};
use crate::json::{Position, Token};
use crate::plan::{Node, NodeId, ObjectRule, Plan, Property, Style};

pub(super) const HOOKS: Hooks = Hooks {
    value: |checker, node, at| checker.tally_value(node, at),
    choice: |checker, choice, branches, at| checker.tally_choice(choice, branches, at),
    key: |checker, property, key| checker.tally_key(property, key),
    object: |checker, rule, at| checker.tally_absent(rule, at),
};

#[derive(Default)]
pub(super) struct Tally {
    /// By position, the errors swallowed there. Each count is taken as its region opens.
    pub swallowed: Vec<u32>,
    /// Some values stand in for others, so a set may seem to repeat an item.
    pub has_copied_values: bool,
    pub region: Region,
    /// The keys of the open regions that serde would drop without a word, if it dropped anything.
    pub watched: Vec<Key>,
    /// Those of the closed regions where it may have.
    pub suspects: Vec<Key>,
    /// Values to copy over others, for a run in which every uncertain count errs the same way.
    pub copies: Vec<(Position, Position)>,
    pub finding: Option<Finding>,
}

/// A value whose errors can only be counted as a whole, since serde buffered it.
#[derive(Default)]
pub(super) struct Region {
    pub expected: u32,
    /// More than `expected` may be swallowed, in places that the count does not cover.
    pub is_noisy: bool,
    /// A flattened enum took its last form, which for an `Option` is `None`.
    pub has_fallen_back: bool,
    /// The value that an earlier variant is likeliest to have taken, and that variant.
    rival: Option<(Fit, Position, NodeId)>,
    /// For each union, one of its values that only an earlier variant's own validation keeps out.
    doubts: Vec<(NodeId, Position)>,
    doubt_count: u32,
    /// The values that a later variant may take if their own refuses them, with whether each is
    /// doubtful too.
    fallbacks: Vec<(NodeId, Position, bool)>,
    /// One of those that a later variant would take in spite of its limits.
    risk: Option<Position>,
}

#[derive(Clone, Copy)]
pub(super) enum Finding {
    /// An earlier variant took the value.
    Shadowed(Position, NodeId),
    /// The value's own variant may have refused it, and a later one taken it.
    FellThrough(Position),
    /// One error too few may hide behind one too many.
    Undecided(Position),
}

impl Checker<'_, '_> {
    /// Checks the value as a region of its own, if serde swallowed errors there.
    fn tally_value(&mut self, node: NodeId, at: Position) -> Option<Fit> {
        let swallowed =
            self.tally.swallowed.get_mut(at as usize).filter(|it| **it > 0 && !self.is_trying)?;
        let swallowed = take(swallowed);
        Some(self.tally_region(node, at, swallowed))
    }

    pub(super) fn tally_region(&mut self, node: NodeId, at: Position, swallowed: u32) -> Fit {
        let (outer, watched) = (take(&mut self.tally.region), self.tally.watched.len());
        let fit = self.value(node, at);
        let region = replace(&mut self.tally.region, outer);
        let finding = match (region.rival, region.risk) {
            (Some((_, at, rival)), _) if swallowed < region.expected => {
                Some(Finding::Shadowed(at, rival))
            }
            (_, Some(at)) if swallowed > region.expected => Some(Finding::FellThrough(at)),
            _ => self.undecided(&region).map(Finding::Undecided),
        };
        self.tally.finding = self.tally.finding.or(finding);
        if swallowed > region.expected || region.doubt_count > 0 {
            self.tally.suspects.extend_from_slice(&self.tally.watched[watched..]);
        }
        self.tally.watched.truncate(watched);
        fit
    }

    /// Gives a doubtful value whose count another value's could make up for. A scalar of the same
    /// union is no obstacle, since a rehearsal can put the doubtful one in its place.
    fn undecided(&mut self, region: &Region) -> Option<Position> {
        let &(_, doubtful) = region.doubts.first()?;
        for &(union, at, is_doubtful) in &region.fallbacks {
            let is_scalar = |at| !self.document.token(at).is_container();
            match region.doubts.iter().find(|doubt| doubt.0 == union) {
                _ if is_doubtful && region.doubt_count == 1 => {}
                Some(&(_, from)) if !is_doubtful && is_scalar(from) && is_scalar(at) => {
                    self.tally.copies.push((from, at))
                }
                _ => return Some(doubtful),
            }
        }
        region.is_noisy.then_some(doubtful)
    }

    /// Watches a key that serde could drop without a word.
    fn tally_key(&mut self, property: Option<&Property>, key: Key) {
        let is_null = matches!(self.document.token(key.at + 1), Token::Null);
        match property {
            Some(_) if self.is_trying => {}
            Some(it) if !it.has_bad_default && (it.required || is_null) => {}
            Some(it)
                if !it.required
                    && self.tally.region.has_fallen_back
                    && self.may_be_in_unknown_group(it) =>
            {
                self.tally.suspects.push(key);
            }
            _ => self.tally.watched.push(key),
        }
    }

    /// Nothing else explains why it is optional. The plan lacks the groups of a type whose source
    /// was not found.
    fn may_be_in_unknown_group(&self, property: &Property) -> bool {
        let is_explained =
            property.default.is_some() || property.leads_group || !property.needs.is_empty();
        !is_explained && !Kinds::of_node(self.plan, property.node).admit(Token::Null)
    }

    /// Adds the error that serde swallows for each flattened `Option` that is absent.
    fn tally_absent(&mut self, rule: &ObjectRule, at: Position) {
        for property in &rule.properties {
            if self.is_trying {
                self.trials.noise += u32::from(property.leads_group);
            } else if self.given(at, property).is_none() {
                self.tally.region.expected += u32::from(property.leads_group);
                self.tally.region.is_noisy |= self.may_be_in_unknown_group(property);
            }
        }
    }

    /// Adds what serde does at an untagged enum, if it takes the variant that is meant.
    fn tally_choice(&mut self, choice: Choice, branches: &[NodeId], at: Position) {
        let (earlier, rest) = branches.split_at(choice.index);
        let (fit, rival) = choice.rival;
        let is_flattened = matches!(self.plan.node(choice.union), Node::Union(Style::Flattened, _));
        let region = &mut self.tally.region;
        region.expected +=
            earlier.iter().map(|&branch| errors_of_failing(self.plan, branch)).sum::<u32>();
        region.is_noisy |= choice.is_noisy[0];
        region.has_fallen_back |= is_flattened && rest.len() == 1;
        if fit < region.rival.map_or(Fit::Foreign, |known| known.0) {
            region.rival = Some((fit, at, rival));
        }
        if fit <= Fit::Doubtful {
            region.doubt_count += 1;
            if region.doubts.iter().all(|doubt| doubt.0 != choice.union) {
                region.doubts.push((choice.union, at));
            }
        }
        let mut may_fall = false;
        for &later in &rest[1..] {
            let (noise, watched) = (self.trials.noise, self.tally.watched.len());
            let fit = self.try_value(later, at);
            if fit > Fit::Doubtful {
                self.tally.watched.truncate(watched);
                continue;
            }
            may_fall = true;
            // The keys that it would drop are watched, but nothing else inside it is. What the
            // branches of a flattened enum share has been walked, but their keys are at the top.
            if fit == Fit::Lossy && is_flattened {
                let keys = self.document.children(at).map(|(key, _)| Key {
                    at: key,
                    object: at,
                    node: choice.union,
                });
                self.tally.watched.extend(keys);
            } else if fit == Fit::Doubtful || self.trials.noise != noise {
                self.tally.region.risk = Some(at);
            }
        }
        self.tally.region.fallbacks.extend(may_fall.then_some((
            choice.union,
            at,
            fit <= Fit::Doubtful,
        )));
    }
}

/// An untagged enum that fails has swallowed an error for each of its variants first.
fn errors_of_failing(plan: &Plan, node: NodeId) -> u32 {
    match plan.node(node) {
        Node::Union(style @ (Style::Untagged | Style::Choice), branches) => {
            let each = branches.iter().map(|&branch| errors_of_failing(plan, branch));
            if *style == Style::Untagged { each.sum::<u32>() + 1 } else { each.max().unwrap_or(1) }
        }
        _ => 1,
    }
}
