//! Turns faults into lines that an agent can act on.

use super::expectation::{push_expectation, push_list, push_literals};
use super::union::tag_value;
use super::{Checker, Fault, FaultKind, suggest};
use crate::decoding::SerdeError;
use crate::json::{Document, Position, Token, push_count, push_key, push_quoted, shorten};
use crate::plan::{Count, Literal, Node, NodeId, Plan, Property};

/// No line is added to a message that has reached this length.
const MAX_MESSAGE_BYTES: usize = 3000;
const MAX_LINE_BYTES: usize = 900;

/// Adds the line `- path: text`.
pub fn push_fault(message: &mut String, path: &str, text: &str) {
    let separator = if path.is_empty() { "" } else { ": " };
    let line = format!("\n- {path}{separator}{text}");
    message.push_str(&shorten(&line, MAX_LINE_BYTES));
}

/// Adds the line for an error that serde raised, with the path of `at`.
#[cold]
pub fn push_serde_error(
    message: &mut String,
    document: &Document<'_>,
    at: Position,
    error: &SerdeError,
) {
    let mut text = error.message.clone();
    if error.at == Some(at) && document.end_of(at) == at + 1 && error.subject.is_none() {
        text.push_str(", got ");
        document.push_summary(&mut text, at);
    }
    push_fault(message, &document.path_to(at), &text);
}

impl Checker<'_, '_> {
    #[cold]
    pub(super) fn list_faults(&self) -> String {
        let (plan, document) = (self.plan, &*self.document);
        let (mut message, mut left) = (String::new(), self.fault_count);
        for &fault in &self.faults {
            if message.len() >= MAX_MESSAGE_BYTES {
                break;
            }
            let mut line =
                Line { plan, document, path: document.path_to(fault.at), text: String::new() };
            line.explain(fault);
            push_fault(&mut message, line.path.strip_prefix('.').unwrap_or(&line.path), &line.text);
            left -= 1;
        }
        if left > 0 {
            push_fault(&mut message, "", &format!("and {left} more"));
        }
        message
    }
}

struct Line<'r> {
    plan: &'r Plan,
    document: &'r Document<'r>,
    path: String,
    text: String,
}

impl<'r> Line<'r> {
    fn explain(&mut self, Fault { at, node, kind }: Fault) {
        match kind {
            FaultKind::Mismatch => self.mismatch(node, at),
            FaultKind::Missing(index) => {
                let property = &self.properties(node)[index as usize];
                push_key(&mut self.path, &property.name);
                self.text.push_str("missing, expected ");
                push_expectation(&mut self.text, self.plan, property.node);
                self.text.push_str(if property.required {
                    ""
                } else {
                    " (it belongs with other keys that were given)"
                });
            }
            FaultKind::UnknownKey => self.unknown_key(node, at),
            FaultKind::Tag { branch, property } => {
                self.tag(node, at, &self.properties(branch)[property as usize].name);
            }
            FaultKind::Duplicate => {
                self.text.push_str(match self.plan.node(node) {
                    Node::Array(_) => "expected unique items, got a duplicate of ",
                    _ => "expected each key once, got a duplicate of ",
                });
                self.document.push_summary(&mut self.text, at);
            }
            FaultKind::UnsafeInteger => self.text.push_str(
                "expected an integer within ±9007199254740991 (2^53 - 1), past which JavaScript \
                 rounds. For larger ones the tool must take a string: `webmcp_tool::AsString<_>`",
            ),
            FaultKind::OverflowsF32 => {
                self.text.push_str(
                    "expected a number within ±3.4028235e38 (an f32; an f64 would hold more)",
                );
                self.got(at, &[]);
            }
        }
    }

    fn properties(&self, node: NodeId) -> &'r [Property] {
        match self.plan.node(node) {
            Node::Object(rule) => &rule.properties,
            _ => &[],
        }
    }

    /// The strings that `node` names: its enum values, or with `keys` its properties.
    fn names(&self, node: NodeId, keys: bool) -> Vec<&'r str> {
        let mut names = Vec::new();
        for id in self.plan.alternatives(node) {
            match self.plan.node(id) {
                Node::Enum(literals) if !keys => {
                    literals.iter().filter_map(as_str).for_each(|it| names.push(it))
                }
                Node::Object(rule) if keys => {
                    rule.properties.iter().for_each(|it| names.push(&*it.name))
                }
                _ => {}
            }
        }
        names
    }

    fn mismatch(&mut self, node: NodeId, at: Position) {
        self.text.push_str("expected ");
        push_expectation(&mut self.text, self.plan, node);
        self.got(at, &self.names(node, false));
        match (self.plan.node(node), self.document.token(at)) {
            (Node::String(rule), Token::Text { .. }) if rule.length != Count::default() => {
                self.text.push_str(" (");
                push_count(&mut self.text, self.document.key(at).chars().count(), "character");
                self.text.push(')');
            }
            // The key of an externally tagged variant.
            (Node::Union(..), Token::Object { len: 1, .. }) => {
                self.text.push_str(", ");
                push_quoted(&mut self.text, self.document.key(at + 1));
                self.suggest(at + 1, &self.names(node, true));
            }
            _ => {}
        }
    }

    fn unknown_key(&mut self, node: NodeId, key: Position) {
        let mut names = self.names(node, true);
        self.text.push_str(if names.is_empty() {
            "unknown key"
        } else {
            "unknown key, expected one of "
        });
        push_list(&mut self.text, names.len(), ", ", &|text, index| {
            push_quoted(text, names[index])
        });
        if let Node::Object(rule) = self.plan.node(node) {
            for key_node in rule.entries.iter().filter_map(|entry| entry.key) {
                self.text.push_str(", expected as a key ");
                push_expectation(&mut self.text, self.plan, key_node);
                names.append(&mut self.names(key_node, false));
            }
        }
        self.suggest(key, &names);
    }

    fn tag(&mut self, union: NodeId, object: Position, name: &str) {
        let (mut values, mut names) = (Vec::new(), Vec::new());
        for branch in self.plan.alternatives(union) {
            let property = self.properties(branch).iter().find(|property| property.name == name);
            if let Some(value) = property.and_then(|property| tag_value(self.plan, property))
                && !values.contains(&value)
            {
                values.push(value);
                as_str(value).into_iter().for_each(|name| names.push(name));
            }
        }
        push_key(&mut self.path, name);
        let given = self.document.get(object, name);
        self.text.push_str(if given.is_some() { "expected " } else { "missing, expected " });
        push_literals(&mut self.text, &values);
        if let Some(given) = given {
            self.got(given, &names);
        }
    }

    fn got(&mut self, at: Position, names: &[&str]) {
        self.text.push_str(", got ");
        self.document.push_summary(&mut self.text, at);
        self.suggest(at, names);
    }

    fn suggest(&mut self, at: Position, names: &[&str]) {
        if let Some(name) = self.document.text(at).and_then(|given| suggest::nearest(given, names))
        {
            self.text.push_str("; did you mean ");
            push_quoted(&mut self.text, name);
            self.text.push('?');
        }
    }
}

fn as_str(literal: &Literal) -> Option<&str> {
    match literal {
        Literal::String(text) => Some(text),
        _ => None,
    }
}
