//! Turns faults into lines that an agent can act on.

use super::expectation::{push_expectation, push_list, push_literals};
use super::secrets::Secrets;
use super::union::tag_value;
use super::{Checked, Checker, Extras, Fault, FaultKind, suggest};
use crate::decoding::SerdeError;
use crate::json::{Append, Document, Position, Token, push_count, push_key, push_quoted, shorten};
use crate::plan::{Count, Literal, Node, NodeId, Plan, Property};

/// No line is added to a message that has reached this length.
const MAX_MESSAGE_BYTES: usize = 3000;
const MAX_LINE_BYTES: usize = 900;

pub(super) const OWN_REFUSAL: &str = "its own type refuses this value";

/// Adds the line `- path: text`.
pub fn push_fault(message: &mut String, path: &str, text: &str) {
    let separator = if path.is_empty() { "" } else { ": " };
    let line = format!("\n- {path}{separator}{text}");
    message.append(&shorten(&line, MAX_LINE_BYTES));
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
        text.append(", got ");
        document.push_summary(&mut text, at);
    }
    push_fault(message, &document.path_to(at), &text);
}

impl<'s> Secrets<'s> {
    fn new(root: &'s Node, document: &'s Document<'s>, extras: Extras) -> Self {
        let keys = if let Node::Object(rule) = root { &rule.secret_keys[..] } else { &[] };
        Self { document, keys, extras }
    }
}

#[inline(never)]
fn push_whether_optional(message: &mut String, document: &Document<'_>, at: Position) {
    if document.is_optional(at) {
        message.append(" (it is optional, and can be left out)");
    }
}

impl Checked<'_> {
    /// Adds the line for an error by which a type refused the value at `at`, or one around it.
    #[cold]
    pub(super) fn push_refusal(
        &self,
        message: &mut String,
        document: &Document<'_>,
        at: Position,
        error: &SerdeError,
    ) {
        let secrets = Secrets::new(self.schema.plan.node(self.schema.root), document, self.extras);
        let around = error.at.unwrap_or(at);
        if secrets.are_in(around) {
            let is_repeated = secrets.are_repeated(around, &error.message);
            let text = if is_repeated { OWN_REFUSAL } else { &error.message };
            push_fault(message, &document.path_to(at), text);
        } else {
            push_serde_error(message, document, at, error);
        }
        push_whether_optional(message, document, at);
    }
}

impl Checker<'_, '_> {
    #[cold]
    pub(super) fn list_faults(&self, root: NodeId) -> String {
        let (plan, document) = (self.plan, &*self.document);
        let (mut message, mut left) = (String::new(), self.fault_count);
        for &fault in &self.faults {
            if message.len() >= MAX_MESSAGE_BYTES {
                break;
            }
            let (secrets, path) =
                (Secrets::new(plan.node(root), document, self.extras), document.path_to(fault.at));
            let mut line = Line { plan, document, secrets, path, text: String::new() };
            line.explain(fault);
            push_fault(&mut message, line.path.strip_prefix('.').unwrap_or(&line.path), &line.text);
            if !matches!(fault.kind, FaultKind::Missing(_) | FaultKind::Tag { .. }) {
                push_whether_optional(&mut message, document, fault.at);
            }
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
    secrets: Secrets<'r>,
    path: String,
    text: String,
}

impl<'r> Line<'r> {
    fn explain(&mut self, Fault { at, node, kind }: Fault) {
        match kind {
            FaultKind::Mismatch => self.mismatch(node, at),
            FaultKind::Missing(index) => {
                let property = &self.properties(node)[index as usize];
                push_key(&mut self.path, &property.name.text);
                self.text.append("missing, expected ");
                push_expectation(&mut self.text, self.plan, property.node);
                self.text.append(if property.required {
                    ""
                } else {
                    " (it belongs with other keys that were given)"
                });
            }
            FaultKind::UnknownKey => self.unknown_key(node, at),
            FaultKind::Tag { branch, property } => {
                self.tag(node, at, &self.properties(branch)[property as usize].name.text);
            }
            FaultKind::Duplicate => {
                self.text.append(match self.plan.node(node) {
                    Node::Array(_) => "expected unique items, got a duplicate of ",
                    _ => "expected each key once, got a duplicate of ",
                });
                self.summary(at);
            }
            FaultKind::AmbiguousAlias => {
                self.text.append("ambiguous; use no alias here");
            }
            FaultKind::UnsafeInteger => self.text.append(
                "expected an integer within ±9007199254740991 (2^53 - 1), past which JavaScript \
                 rounds. For larger ones the tool must take a string: `webmcp_tool::AsString<_>`",
            ),
            FaultKind::OverflowsF32 => {
                self.text.append(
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
                    rule.properties.iter().for_each(|it| names.push(&*it.name.text))
                }
                _ => {}
            }
        }
        names
    }

    fn mismatch(&mut self, node: NodeId, at: Position) {
        self.text.append("expected ");
        push_expectation(&mut self.text, self.plan, node);
        self.got(at, &self.names(node, false));
        match (self.plan.node(node), self.document.token(at)) {
            (Node::String(rule), Token::Text { .. }) if rule.length != Count::default() => {
                self.text.append(" (");
                push_count(&mut self.text, self.document.key(at).chars().count(), "character");
                self.text.append(")");
            }
            // The key of an externally tagged variant.
            (Node::Union(..), Token::Object { len: 1, .. }) => {
                self.text.append(", ");
                push_quoted(&mut self.text, self.document.key(at + 1));
                self.suggest(at + 1, &self.names(node, true));
            }
            _ => {}
        }
    }

    fn unknown_key(&mut self, node: NodeId, key: Position) {
        let mut names = self.names(node, true);
        self.text.append(if names.is_empty() {
            "unknown key"
        } else {
            "unknown key, expected one of "
        });
        push_list(&mut self.text, names.len(), ", ", &|text, index| {
            push_quoted(text, names[index])
        });
        if let Node::Object(rule) = self.plan.node(node) {
            for key_node in rule.entries.iter().filter_map(|entry| entry.key) {
                self.text.append(", expected as a key ");
                push_expectation(&mut self.text, self.plan, key_node);
                names.append(&mut self.names(key_node, false));
            }
        }
        self.suggest(key, &names);
    }

    fn tag(&mut self, union: NodeId, object: Position, name: &str) {
        let (mut values, mut names) = (Vec::new(), Vec::new());
        for branch in self.plan.alternatives(union) {
            let property =
                self.properties(branch).iter().find(|property| property.name.text == name);
            if let Some(value) = property.and_then(|property| tag_value(self.plan, property))
                && !values.contains(&value)
            {
                values.push(value);
                as_str(value).into_iter().for_each(|name| names.push(name));
            }
        }
        push_key(&mut self.path, name);
        let given = self.document.get(object, name);
        self.text.append(if given.is_some() { "expected " } else { "missing, expected " });
        push_literals(&mut self.text, &values);
        if let Some(given) = given {
            self.got(given, &names);
        }
    }

    fn got(&mut self, at: Position, names: &[&str]) {
        self.text.append(", got ");
        self.summary(at);
        self.suggest(at, names);
    }

    fn summary(&mut self, at: Position) {
        if !self.document.token(at).is_container() && self.secrets.are_in(at) {
            self.text.append("a secret value");
        } else {
            self.document.push_summary(&mut self.text, at);
        }
    }

    fn suggest(&mut self, at: Position, names: &[&str]) {
        if let Some(name) = self.document.text(at).and_then(|given| suggest::nearest(given, names))
        {
            self.text.append("; did you mean ");
            push_quoted(&mut self.text, name);
            self.text.append("?");
        }
    }
}

fn as_str(literal: &Literal) -> Option<&str> {
    match literal {
        Literal::String(name) => Some(&name.text),
        _ => None,
    }
}
