//! Sets of JSON's six kinds of value.

use crate::json::Token;
use crate::plan::{Literal, Node, NodeId, Plan};

#[derive(Clone, Copy)]
pub(super) struct Kinds(u8);

impl Kinds {
    const NONE: Self = Self(0);
    const NULL: Self = Self(1);
    const BOOLEAN: Self = Self(2);
    const NUMBER: Self = Self(4);
    pub(super) const STRING: Self = Self(8);
    const ARRAY: Self = Self(16);
    const OBJECT: Self = Self(32);
    const ALL: Self = Self(63);

    pub(super) fn of_node(plan: &Plan, node: NodeId) -> Self {
        match plan.node(node) {
            Node::Any => Self::ALL,
            Node::Never => Self::NONE,
            Node::Null => Self::NULL,
            Node::Boolean => Self::BOOLEAN,
            Node::Number(_) => Self::NUMBER,
            Node::String(_) => Self::STRING,
            Node::Array(_) => Self::ARRAY,
            Node::Object(_) => Self::OBJECT,
            Node::Enum(literals) => {
                literals.iter().map(Self::of_literal).fold(Self::NONE, Self::or)
            }
            Node::Union(_, branches) => branches
                .iter()
                .map(|&branch| Self::of_node(plan, branch))
                .fold(Self::NONE, Self::or),
        }
    }

    /// serde also reads a struct from an array, and a unit variant from an object.
    pub(super) fn read_by_serde(plan: &Plan, node: NodeId) -> Self {
        match plan.node(node) {
            Node::Object(_) => Self::OBJECT.or(Self::ARRAY),
            Node::Enum(_) => Self::of_node(plan, node).or(Self::OBJECT),
            Node::Union(_, branches) => {
                branches.iter().map(|&it| Self::read_by_serde(plan, it)).fold(Self::NONE, Self::or)
            }
            _ => Self::of_node(plan, node),
        }
    }

    fn of_literal(literal: &Literal) -> Self {
        match literal {
            Literal::Null => Self::NULL,
            Literal::Boolean(_) => Self::BOOLEAN,
            Literal::Number(_) => Self::NUMBER,
            Literal::String(_) => Self::STRING,
        }
    }

    fn or(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub(super) fn overlap(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    pub(super) fn admit(self, token: Token) -> bool {
        self.overlap(match token {
            Token::Null => Self::NULL,
            Token::Boolean(_) => Self::BOOLEAN,
            Token::Integer(_) | Token::Huge(_) | Token::Float(_) => Self::NUMBER,
            Token::Text { .. } => Self::STRING,
            Token::Array { .. } => Self::ARRAY,
            Token::Object { .. } => Self::OBJECT,
            Token::Moved(_) | Token::Absent { .. } => Self::NONE,
        })
    }
}
