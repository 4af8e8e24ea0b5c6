//! Puts right what clients get wrong, where it can mean only one thing. Each repaired value is then
//! checked like any other.

use super::{Checker, FaultKind, Fit, Kinds, Purpose};
use crate::json::{MAX_SAFE_INTEGER, Position, Token};
use crate::plan::{Literal, Name, Node, NodeId, ObjectRule};

impl Checker<'_, '_> {
    /// Whether a value may be taken for another that it resembles.
    pub(super) fn may_interpret(&self) -> bool {
        !self.is_trying && !self.is_guessing && self.repair_depth.is_some()
    }

    /// For a value that is of no kind that the node takes, or none of its listed values.
    #[cold]
    pub(super) fn wrong_kind(&mut self, node: NodeId, at: Position) -> Fit {
        let allowed = Kinds::of_node(self.plan, node);
        // Some clients send numbers, booleans, arrays and objects as JSON inside a string.
        let repaired = match self.repair_depth.filter(|_| !self.is_trying) {
            None => None,
            Some(_) if allowed.overlap(Kinds::STRING) => {
                (self.extras.forms.respell_scalar)(self, node, at)
            }
            Some(depth) => {
                let wanted = |token: Token| allowed.admit(token) && !matches!(token, Token::Null);
                self.document.unquote(at, depth, &wanted)
            }
        };
        let Some(repaired) = repaired else {
            return self.fault(node, at, FaultKind::Mismatch, self.misfit(node, at));
        };
        self.repaired = true;
        self.value(node, repaired)
    }

    /// Gives an enum's value its letter case, or a number its quotes.
    pub(super) fn respell_scalar(&mut self, node: NodeId, at: Position) -> Option<Position> {
        let token = self.document.token(at);
        // JavaScript may have rounded a larger one.
        let is_rounded = token.number().is_some_and(|it| it.abs() > MAX_SAFE_INTEGER as f64);
        if self.is_guessing || is_rounded || token.is_container() || matches!(token, Token::Null) {
            return None;
        }
        let is_text = matches!(token, Token::Text { .. });
        let (given, mut meant) = (self.document.spelling(at).into_owned(), None);
        for id in self.plan.alternatives(node) {
            match self.plan.node(id) {
                Node::Enum(literals) => {
                    for literal in literals {
                        if let Literal::String(name) = literal
                            && name.resembles(&given)
                            && *meant.get_or_insert(&*name.text) != name.text
                        {
                            return None;
                        }
                    }
                }
                Node::String(rule) if rule.holds_number && token.number().is_some() => {
                    meant = meant.or(Some(&given));
                }
                // It comes too late to take the enum's value.
                Node::String(_) if is_text && meant.is_some() => {}
                Node::String(_) => return None,
                // The number broke a limit, which quotes must not get it past.
                Node::Number(_) if token.number().is_some() => return None,
                _ => {}
            }
        }
        // A value that is spelt right has been refused for another reason.
        self.document.respell(at, meant.filter(|it| !is_text || **it != given)?);
        Some(at)
    }

    /// The property that a key names by an alias, or the one variant that it resembles.
    pub(super) fn find_respelt(&mut self, rule: &ObjectRule, key: Position) -> Option<usize> {
        let given = self.document.key(key);
        let index = rule.properties.iter().position(|it| it.name.is(given)).or_else(|| {
            let is_alike = |index: &usize| rule.properties[*index].name.resembles(given);
            let mut alike = (0..rule.properties.len()).filter(is_alike);
            let has_one_use = self.may_interpret() && rule.entries.is_empty();
            alike.next().filter(|_| has_one_use && alike.next().is_none())
        })?;
        self.give_name(&rule.properties[index].name, key);
        Some(index)
    }

    /// With one spelling, an item or a key that is given twice shows, and a handler in the page
    /// gets the name that its type has.
    pub(super) fn give_name(&mut self, name: &Name, at: Position) {
        if !self.is_trying && self.purpose == Purpose::Input && name.text != self.document.key(at) {
            self.document.respell(at, &name.text);
            self.repaired = true;
            self.names_given += 1;
        }
    }

    /// Checks the branch that a value means. An alias may be all that keeps the value from an
    /// earlier one, which would take it once it is renamed.
    pub(super) fn value_after(&mut self, earlier: &[NodeId], meant: NodeId, at: Position) -> Fit {
        let names_given = self.names_given;
        let fit = self.value(meant, at);
        if names_given != self.names_given && fit == Fit::Exact {
            self.trials.forget(at, self.document.end_of(at));
            if earlier.iter().any(|&branch| self.try_value(branch, at) == Fit::Exact) {
                return self.fault(meant, at, FaultKind::AmbiguousAlias, Fit::Doubtful);
            }
        }
        fit
    }

    /// Whether a key or a scalar is the name in another letter case, or without its quotes.
    pub(super) fn resembles(&self, name: &Name, at: Position) -> bool {
        !name.likenesses.is_empty()
            && !self.document.token(at).is_container()
            && name.resembles(&self.document.spelling(at))
    }
}

impl Name {
    fn resembles(&self, text: &str) -> bool {
        self.likenesses.iter().any(|it| it.eq_ignore_ascii_case(text))
    }
}
