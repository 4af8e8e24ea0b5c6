//! Unions: finding the branch that serde will take, or the one that the caller meant.

use super::{Checker, FaultKind, Fit, Kinds};
use crate::json::{Position, Token};
use crate::plan::{Literal, Node, NodeId, ObjectRule, Plan, Property};

pub(super) const TOO_AMBIGUOUS: &str = "\n- the input nests so many look-alike alternatives that \
    decoding it would take too long. Nest less deeply, or give the untagged enum a #[serde(tag)]";

/// Remembers which branch each union took at each container, which keeps nested unions linear.
/// serde has no such memory, so this also counts the steps that serde will need.
#[derive(Default)]
pub(super) struct Trials {
    /// For each position, one more than the index of its latest trial.
    latest: Vec<u32>,
    trials: Vec<Trial>,
    steps: u32,
    were_needed: bool,
}

#[derive(Clone, Copy)]
struct Trial {
    union: NodeId,
    taken: NodeId,
    fit: Fit,
    steps: u32,
    earlier: u32,
}

impl Trials {
    #[inline]
    pub(super) fn count_step(&mut self) {
        self.steps = self.steps.saturating_add(1);
    }

    pub(super) fn were_needed(&self) -> bool {
        self.were_needed
    }

    pub(super) fn would_stall_serde(&self, token_count: usize) -> bool {
        self.steps == u32::MAX || u64::from(self.steps) > 64 * token_count as u64 + (1 << 20)
    }

    fn recall(&self, union: NodeId, at: Position) -> Option<Trial> {
        let mut link = *self.latest.get(at as usize)?;
        loop {
            let trial = self.trials[link.checked_sub(1)? as usize];
            if trial.union == union {
                return Some(trial);
            }
            link = trial.earlier;
        }
    }

    fn remember(&mut self, at: Position, trial: Trial) {
        let at = at as usize;
        self.latest.resize(self.latest.len().max(at + 1), 0);
        self.trials.push(Trial { earlier: self.latest[at], ..trial });
        self.latest[at] = self.trials.len() as u32;
    }
}

impl Checker<'_, '_> {
    pub(super) fn try_value(&mut self, node: NodeId, at: Position) -> Fit {
        let was_trying = std::mem::replace(&mut self.is_trying, true);
        let fit = self.value(node, at);
        self.is_trying = was_trying;
        fit
    }

    pub(super) fn union(
        &mut self,
        node: NodeId,
        branches: &[NodeId],
        tagged: bool,
        at: Position,
    ) -> Fit {
        let mut candidates =
            branches.iter().filter(|&&branch| self.is_candidate(branch, tagged, at));
        let trial = match (candidates.next(), candidates.next()) {
            (Some(&only), None) => return self.value(only, at),
            (None, _) => Trial { union: node, taken: node, fit: Fit::No, steps: 0, earlier: 0 },
            _ => self.try_branches(node, branches, tagged, at),
        };
        if trial.fit == Fit::Exact || self.is_trying { trial.fit } else { self.report(trial, at) }
    }

    fn is_candidate(&self, branch: NodeId, tagged: bool, at: Position) -> bool {
        let token = self.document.token(at);
        match (self.plan.node(branch), token) {
            (Node::Object(rule), Token::Object { .. }) if tagged => match tag_of(self.plan, rule) {
                Some(_) => self.wrong_tag(rule, at).is_none(),
                None => rule.required().all(|it| self.document.get(at, &it.name).is_some()),
            },
            _ => Kinds::of_node(self.plan, branch).admit(token),
        }
    }

    /// The first of the rule's tags that the object lacks or contradicts.
    fn wrong_tag(&self, rule: &ObjectRule, at: Position) -> Option<usize> {
        rule.properties.iter().position(|property| {
            tag_value(self.plan, property).is_some_and(|tag| {
                !self.document.get(at, &property.name).is_some_and(|value| self.equals(tag, value))
            })
        })
    }

    fn try_branches(
        &mut self,
        node: NodeId,
        branches: &[NodeId],
        tagged: bool,
        at: Position,
    ) -> Trial {
        self.trials.were_needed = true;
        if let Some(trial) = self.trials.recall(node, at) {
            self.trials.steps = self.trials.steps.saturating_add(trial.steps);
            return trial;
        }
        let steps_before = self.trials.steps;
        let mut trial = Trial { union: node, taken: node, fit: Fit::No, steps: 0, earlier: 0 };
        for &branch in branches {
            if self.is_candidate(branch, tagged, at) {
                (trial.taken, trial.fit) = (branch, self.try_value(branch, at));
                if trial.fit != Fit::No {
                    break;
                }
            }
        }
        trial.steps = self.trials.steps - steps_before;
        if self.document.end_of(at) > at + 1 {
            self.trials.remember(at, trial);
        }
        trial
    }

    /// Checks the branch that was meant, so that its faults are noted or repaired.
    #[cold]
    fn report(&mut self, trial: Trial, at: Position) -> Fit {
        let node = trial.union;
        let Some(meant) = self.closest(node, at) else {
            return match trial.fit {
                Fit::Lossy => self.value(trial.taken, at),
                _ => self.wrong_kind(node, at),
            };
        };
        if let Node::Object(rule) = self.plan.node(meant) {
            if let Some(property) = self.wrong_tag(rule, at) {
                let tag = FaultKind::Tag { branch: meant, property: property as u32 };
                return self.fault(node, at, tag);
            }
            if trial.fit == Fit::No && !self.is_recognisable(rule, at) {
                return self.fault(node, at, FaultKind::Mismatch);
            }
        }
        // serde would stop at the earlier branch, and drop the keys that make the later one fit.
        let is_shadowed = trial.fit == Fit::Lossy && self.try_value(meant, at) == Fit::Exact;
        self.value(if is_shadowed { trial.taken } else { meant }, at)
    }

    /// The alternative that a container is most like.
    fn closest(&mut self, node: NodeId, at: Position) -> Option<NodeId> {
        let mut best = None;
        for branch in self.plan.alternatives(node) {
            let score = match (self.plan.node(branch), self.document.token(at)) {
                (Node::Object(rule), Token::Object { .. }) => self.likeness(rule, at),
                (Node::Array(rule), Token::Array { len, .. }) => {
                    i64::from(rule.length.admits(len as usize))
                }
                _ => continue,
            };
            if best.is_none_or(|(_, best)| score > best) {
                best = Some((branch, score));
            }
        }
        best.map(|(branch, _)| branch)
    }

    fn likeness(&self, rule: &ObjectRule, at: Position) -> i64 {
        let score = |property: &Property| match self.document.get(at, &property.name) {
            None => -i64::from(property.required),
            Some(value)
                if tag_value(self.plan, property).is_some_and(|tag| self.equals(tag, value)) =>
            {
                1 << 20
            }
            Some(value) => {
                8 + i64::from(
                    Kinds::of_node(self.plan, property.node).admit(self.document.token(value)),
                )
            }
        };
        rule.properties.iter().map(score).sum()
    }

    /// Whether the object has anything of this rule, or is only no further from it than from others.
    fn is_recognisable(&self, rule: &ObjectRule, at: Position) -> bool {
        rule.required().next().is_none()
            || rule.properties.iter().any(|it| self.document.get(at, &it.name).is_some())
    }
}

impl ObjectRule {
    pub(super) fn required(&self) -> impl Iterator<Item = &Property> {
        self.properties.iter().filter(|property| property.required)
    }
}

/// A tag is a required property with one possible value.
pub(super) fn tag_value<'p>(plan: &'p Plan, property: &Property) -> Option<&'p Literal> {
    match plan.node(property.node) {
        Node::Enum(literals) if property.required && literals.len() == 1 => literals.first(),
        _ => None,
    }
}

pub(super) fn tag_of<'p>(plan: &'p Plan, rule: &'p ObjectRule) -> Option<(&'p str, &'p Literal)> {
    rule.properties.iter().find_map(|it| Some((it.name.as_str(), tag_value(plan, it)?)))
}
