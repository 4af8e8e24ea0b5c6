//! Unions: finding the branch that a value means, and what serde will do on its way there.

use super::{Checker, FaultKind, Fit, Kinds};
use crate::json::{Position, Token};
use crate::plan::{Literal, Node, NodeId, ObjectRule, Plan, Property, Style};

/// What a known key and a right tag add to a [`Likeness`].
const KEY_SCORE: i32 = 1 << 10;
const TAG_SCORE: i32 = 1 << 22;

/// Remembers each union's choice at each container, which keeps nested unions linear. serde has no
/// such memory, so this also counts what serde will spend.
#[derive(Default)]
pub(super) struct Trials {
    pub were_needed: bool,
    /// Grows whenever a trial meets something at which serde may swallow an error or misread a key.
    pub noise: u32,
    /// For each position, one more than the index of its latest choice.
    latest: Vec<u32>,
    choices: Vec<(Choice, u32)>,
    steps: u32,
    /// The tokens that serde holds copies of, now and at the most.
    copies: u64,
    most_copies: u64,
}

/// The first branch that a value fits, or else how near it came to any.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub union: NodeId,
    pub index: usize,
    pub fit: Fit,
    /// The earlier branch that the value comes nearest to.
    pub rival: (Fit, NodeId),
    /// Whether serde may swallow errors inside the earlier branches, and inside any.
    pub is_noisy: [bool; 2],
    /// Of the earlier branches, and of all.
    steps: [u32; 2],
}

impl Trials {
    #[inline]
    pub fn count_step(&mut self) {
        self.steps = self.steps.saturating_add(1);
    }

    pub fn refuse_too_costly(&self, token_count: usize) -> Result<(), String> {
        let tokens = token_count as u64;
        if self.steps < u32::MAX
            && u64::from(self.steps) <= 64 * tokens + (1 << 20)
            && self.most_copies <= 2 * tokens + (2 << 20)
        {
            return Ok(());
        }
        Err("\n- the input nests enums or flattened maps so deeply that decoding it would take too much \
             time or memory. Nest less deeply, or give an untagged enum a #[serde(tag)]"
            .to_owned())
    }

    fn recall(&self, union: NodeId, at: Position) -> Option<Choice> {
        let mut link = *self.latest.get(at as usize)?;
        loop {
            let (choice, earlier) = self.choices[link.checked_sub(1)? as usize];
            if choice.union == union {
                return Some(choice);
            }
            link = earlier;
        }
    }

    pub fn forget(&mut self, from: Position, past: Position) {
        let past = self.latest.len().min(past as usize);
        self.latest.get_mut(from as usize..past).unwrap_or_default().fill(0);
    }

    fn remember(&mut self, at: Position, choice: Choice) {
        let at = at as usize;
        self.latest.resize(self.latest.len().max(at + 1), 0);
        self.choices.push((choice, self.latest[at]));
        self.latest[at] = self.choices.len() as u32;
    }
}

impl Checker<'_, '_> {
    pub(super) fn try_value(&mut self, node: NodeId, at: Position) -> Fit {
        let was_trying = std::mem::replace(&mut self.is_trying, true);
        let fit = self.value(node, at);
        self.is_trying = was_trying;
        fit
    }

    /// Checks a value that serde copies before it reads it.
    pub(super) fn buffered(
        &mut self,
        at: Position,
        check: &mut dyn FnMut(&mut Self) -> Fit,
    ) -> Fit {
        let size = u64::from(self.document.end_of(at) - at);
        self.trials.copies += size;
        self.trials.most_copies = self.trials.most_copies.max(self.trials.copies);
        let fit = check(self);
        self.trials.copies -= size;
        fit
    }

    #[inline(never)]
    pub(super) fn union(
        &mut self,
        node: NodeId,
        style: Style,
        branches: &[NodeId],
        at: Position,
    ) -> Fit {
        let token = self.document.token(at);
        match style {
            Style::Choice
                if matches!(token, Token::Null)
                    && branches.iter().any(|&it| *self.plan.node(it) == Node::Null) =>
            {
                Fit::Exact
            }
            Style::Choice | Style::Tagged => {
                // An `Option` hands on any value, and an array may be its struct.
                if let [some, none] = *branches
                    && self.is_trying
                    && *self.plan.node(none) == Node::Null
                {
                    return self.value(some, at);
                }
                let mut candidates =
                    branches.iter().filter(|&&it| self.is_candidate(it, style, at));
                match (candidates.next(), candidates.next(), style) {
                    (Some(&only), None, Style::Choice) => self.value(only, at),
                    (Some(&only), None, _) => match self.plan.node(only) {
                        Node::Object(rule) if tag_of(self.plan, rule).is_some() => {
                            self.buffered(at, &mut |it| it.value(only, at))
                        }
                        _ => self.value(only, at),
                    },
                    _ => self.follow_choice(node, style, branches, at),
                }
            }
            Style::Untagged | Style::Flattened => {
                self.buffered(at, &mut |it| it.follow_choice(node, style, branches, at))
            }
        }
    }

    fn follow_choice(
        &mut self,
        node: NodeId,
        style: Style,
        branches: &[NodeId],
        at: Position,
    ) -> Fit {
        let is_untagged = matches!(style, Style::Untagged | Style::Flattened);
        let choice =
            self.trials.recall(node, at).unwrap_or_else(|| self.choose(node, style, branches, at));
        self.trials.steps =
            self.trials.steps.saturating_add(choice.steps[usize::from(self.is_trying)]);
        self.trials.noise += u32::from(is_untagged || choice.is_noisy[1]);
        match branches.get(choice.index) {
            _ if self.is_trying => choice.fit,
            None => self.report(node, choice.fit, at),
            Some(&meant) => {
                if is_untagged {
                    self.has_rivals |= choice.rival.0 != Fit::Foreign;
                    if let Some(hooks) = self.hooks {
                        (hooks.choice)(self, choice, branches, at);
                    }
                }
                (self.extras.forms.value_after)(self, &branches[..choice.index], meant, at)
            }
        }
    }

    fn choose(&mut self, union: NodeId, style: Style, branches: &[NodeId], at: Position) -> Choice {
        self.trials.were_needed = true;
        let (steps, noise, watched) =
            (std::mem::take(&mut self.trials.steps), self.trials.noise, self.tally.watched.len());
        let rival = (Fit::Foreign, union);
        let mut choice = Choice {
            union,
            index: 0,
            fit: Fit::Foreign,
            rival,
            is_noisy: [false; 2],
            steps: [0; 2],
        };
        for &branch in branches {
            let fit = match style == Style::Tagged && !self.is_candidate(branch, style, at) {
                true => self.misfit(branch, at),
                false => self.try_value(branch, at),
            };
            choice.fit = choice.fit.min(fit);
            if fit == Fit::Exact {
                break;
            }
            choice.index += 1;
            if fit < choice.rival.0 {
                choice.rival = (fit, branch);
            }
            // The errors inside a scalar's failed attempt are counted exactly.
            choice.is_noisy[0] =
                self.trials.noise != noise && self.document.token(at).is_container();
            choice.steps[0] = self.trials.steps;
        }
        choice.is_noisy[1] = self.trials.noise != noise;
        choice.steps[1] = std::mem::replace(&mut self.trials.steps, steps);
        self.tally.watched.truncate(watched);
        if self.document.end_of(at) > at + 1 {
            self.trials.remember(at, choice);
        }
        choice
    }

    fn is_candidate(&self, branch: NodeId, style: Style, at: Position) -> bool {
        match (self.plan.node(branch), self.document.token(at)) {
            (Node::Object(rule), Token::Object { .. }) if style == Style::Tagged => {
                match tag_of(self.plan, rule) {
                    Some(_) => self.wrong_tag(rule, at).is_none(),
                    None => rule.required().all(|it| self.given(at, it).is_some()),
                }
            }
            (_, token) => Kinds::of_node(self.plan, branch).admit(token),
        }
    }

    /// The first of the rule's tags that the object lacks or contradicts.
    fn wrong_tag(&self, rule: &ObjectRule, at: Position) -> Option<usize> {
        rule.properties.iter().position(|property| {
            tag_value(self.plan, property).is_some_and(|tag| {
                !self.given(at, property).is_some_and(|value| self.equals(tag, value))
            })
        })
    }

    /// Checks the branch that was meant, so that its faults are noted or repaired.
    #[cold]
    fn report(&mut self, node: NodeId, fit: Fit, at: Position) -> Fit {
        let alternatives = self.plan.alternatives(node);
        let (mut best, mut is_tied) = (None::<(usize, Likeness)>, false);
        for (index, &branch) in alternatives.iter().enumerate() {
            match (self.likeness(branch, at), best) {
                (None, _) => {}
                (Some(own), Some((_, best))) if own.score <= best.score => {
                    is_tied |= own.score == best.score && own.reading != best.reading;
                }
                (Some(own), _) => (best, is_tied) = (Some((index, own)), false),
            }
        }
        let Some((index, likeness)) = best else { return self.wrong_kind(node, at) };
        let (meant, was_guessing) = (alternatives[index], self.is_guessing);
        self.is_guessing |= is_tied;
        let wrong_tag = match self.plan.node(meant) {
            Node::Object(_) if !likeness.has_wrong_tag && self.may_interpret() => None,
            Node::Object(rule) => self.wrong_tag(rule, at),
            _ => None,
        };
        let fit = if let Some(property) = wrong_tag {
            self.fault(node, at, FaultKind::Tag { branch: meant, property: property as u32 }, fit)
        } else if fit > Fit::Lossy && likeness.score < 0 {
            self.fault(node, at, FaultKind::Mismatch, fit)
        } else {
            (self.extras.forms.value_after)(self, &alternatives[..index], meant, at)
        };
        self.is_guessing = was_guessing;
        fit
    }

    /// `None` unless the value is a container of the branch's kind.
    fn likeness(&self, branch: NodeId, at: Position) -> Option<Likeness> {
        let mut likeness = Likeness::default();
        match (self.plan.node(branch), self.document.token(at)) {
            (Node::Array(rule), Token::Array { len, .. }) => {
                likeness.score = i32::from(rule.length.admits(len as usize));
                likeness.reading = branch.0;
            }
            (Node::Object(rule), Token::Object { .. }) => {
                likeness.reading = if rule.entries.is_empty() { 0 } else { branch.0 };
                rule.properties.iter().for_each(|it| self.compare(it, branch, at, &mut likeness));
            }
            _ => return None,
        }
        Some(likeness)
    }

    fn compare(&self, property: &Property, branch: NodeId, at: Position, sum: &mut Likeness) {
        let (tag, resembles) = (tag_value(self.plan, property), self.extras.forms.resembles);
        let Some(value) = self.given(at, property) else {
            if self.document.children(at).any(|(key, _)| resembles(self, &property.name, key)) {
                (sum.score, sum.reading) = (sum.score + KEY_SCORE / 2, branch.0);
            } else {
                sum.score -= i32::from(property.required);
                sum.has_wrong_tag |= tag.is_some();
            }
            return;
        };
        sum.reading = sum.reading.wrapping_mul(31).wrapping_add(property.node.0);
        let is_of_its_kind =
            Kinds::of_node(self.plan, property.node).admit(self.document.token(value));
        sum.score += match tag {
            None => KEY_SCORE + i32::from(is_of_its_kind),
            Some(tag) if self.equals(tag, value) => TAG_SCORE,
            Some(Literal::String(name)) if resembles(self, name, value) => KEY_SCORE + 1,
            Some(_) => {
                sum.has_wrong_tag = true;
                KEY_SCORE / 2
            }
        };
    }
}

/// How near a container comes to a branch that it does not fit.
#[derive(Clone, Copy, Default)]
struct Likeness {
    /// Below zero if it has none of the branch's keys, and lacks a required one.
    score: i32,
    /// Equal for branches that read the given keys alike.
    reading: u32,
    /// No repair would make a tag right.
    has_wrong_tag: bool,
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
    rule.properties.iter().find_map(|it| Some((it.name.text.as_str(), tag_value(plan, it)?)))
}
