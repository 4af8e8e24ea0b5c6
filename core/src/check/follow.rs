//! Follows a result through its plan while it is written, which spares reading it back.
//!
//! It vouches only for what is plain to see. Anything else is left to [`Schema::check_output`],
//! which also words the faults.

use super::Schema;
use crate::plan::{Literal, Node, NodeId, Style};

static ANY: Node = Node::Any;

pub struct Follower<'p> {
    nodes: &'p [Node],
    /// For the value that is written next.
    next: &'p Node,
    pub is_sure: bool,
}

/// An array or an object that is being written.
pub struct Open<'p> {
    node: &'p Node,
    /// Fields come in declaration order, so this many properties are behind.
    passed: usize,
}

impl<'p> Follower<'p> {
    /// Without a schema, it takes anything.
    pub fn new(schema: Option<Schema<'p>>) -> Self {
        let (nodes, next) =
            schema.map_or((&[][..], &ANY), |it| (&it.plan.nodes, it.plan.node(it.root)));
        Self { nodes, next, is_sure: true }
    }

    #[inline(always)]
    fn expect(&mut self, node: NodeId) {
        self.next = self.nodes.get(node.0 as usize).unwrap_or(&ANY);
    }

    /// Passes over an `Option`, for a value that is not null.
    #[inline(always)]
    fn present(&mut self) -> &'p Node {
        if let Node::Union(Style::Choice, branches) = self.next {
            self.expect(branches[0]);
        }
        self.next
    }

    #[inline(always)]
    fn vouch(&mut self, fits: bool) {
        self.is_sure &= fits || matches!(self.next, Node::Any);
    }

    /// For a value of which nothing is known.
    pub fn other(&mut self) {
        self.vouch(false);
    }

    pub fn null(&mut self) {
        if let Node::Union(Style::Choice, branches) = self.next {
            self.expect(branches[branches.len() - 1]);
        }
        self.vouch(matches!(self.next, Node::Null));
    }

    #[inline]
    pub fn boolean(&mut self) {
        let fits = matches!(self.present(), Node::Boolean);
        self.vouch(fits);
    }

    /// An `f32` is written with fewer digits than it has as an `f64`, so it is not `is_exact`.
    #[inline(never)]
    pub fn number(&mut self, number: f64, is_integer: bool, is_exact: bool) {
        let fits = matches!(self.present(), Node::Number(rule)
            if (is_integer || !rule.integer) && (is_exact || !rule.has_limits) && rule.admits(number));
        self.vouch(fits);
    }

    #[inline(never)]
    pub fn text(&mut self, text: &str) {
        let fits = match self.present() {
            Node::String(rule) => {
                rule.patterns.is_empty() && rule.number.is_none() && rule.admits_length(text)
            }
            Node::Enum(literals) => {
                literals.iter().any(|it| matches!(it, Literal::String(it) if it.text == text))
            }
            _ => false,
        };
        self.vouch(fits);
    }

    pub fn open(&mut self, is_object: bool) -> Open<'p> {
        let fits = match self.present() {
            Node::Array(rule) => !is_object && !rule.unique,
            Node::Object(_) => is_object,
            _ => false,
        };
        self.vouch(fits);
        Open { node: if fits { self.next } else { &ANY }, passed: 0 }
    }

    #[inline]
    pub fn item(&mut self, open: &Open<'p>, index: usize) {
        match open.node {
            Node::Array(rule) => self.expect(*rule.prefix.get(index).unwrap_or(&rule.items)),
            _ => self.next = &ANY,
        }
    }

    #[inline]
    pub fn field(&mut self, open: &mut Open<'p>, name: &str) {
        self.next = &ANY;
        let Node::Object(rule) = open.node else { return };
        while let Some(property) = rule.properties.get(open.passed) {
            open.passed += 1;
            if property.name.text == name {
                self.is_sure &= property.needs.is_empty();
                return self.expect(property.node);
            }
            self.is_sure &= !property.required;
        }
        self.is_sure = false;
    }

    /// Before a map's key, and then before its value.
    pub fn entry(&mut self, open: &Open<'p>, is_key: bool) {
        self.next = &ANY;
        let Node::Object(rule) = open.node else { return };
        match (&rule.properties[..], &rule.entries[..]) {
            ([], [only]) => (if is_key { only.key } else { Some(only.value) })
                .into_iter()
                .for_each(|it| self.expect(it)),
            _ => self.is_sure = false,
        }
    }

    pub fn close(&mut self, open: &Open<'p>, count: usize) {
        self.is_sure &= match open.node {
            Node::Array(rule) => rule.length.admits(count),
            Node::Object(rule) => {
                rule.size.admits(count)
                    && rule.properties.iter().skip(open.passed).all(|it| !it.required)
            }
            _ => true,
        };
    }
}
