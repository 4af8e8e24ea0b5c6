//! The part of TypeScript's type language that JSON needs.

use webmcp_tool_core::schema::View;

/// A position in the list of [`Alias`]es.
pub type AliasId = usize;

/// A named, exported type.
#[derive(Clone, Debug)]
pub struct Alias {
    /// The name that it would have if no other type wanted the same.
    pub name: String,
    pub docs: String,
    pub body: Type,
    /// It is a tool's parameters, and no Rust type.
    pub is_arguments: bool,
    pub in_input: bool,
    pub in_output: bool,
    pub first_user: User,
    /// What it stands for, in words that no other type can change: a Rust type or a tool, and a
    /// direction. Equal types have several.
    pub origins: Vec<String>,
}

impl Alias {
    /// Its body is yet to be read.
    pub fn new(name: String, docs: String, origin: &str, view: View, user: &User) -> Self {
        let in_input = view == View::Input;
        let origins = vec![format!("{} {origin}", if in_input { "input" } else { "output" })];
        let (body, first_user) = (Type::NEVER, user.clone());
        Self {
            name,
            docs,
            body,
            is_arguments: false,
            in_input,
            in_output: !in_input,
            first_user,
            origins,
        }
    }
}

/// A tool or a state, with both names in PascalCase.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct User {
    pub toolset: String,
    pub member: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Type {
    Keyword(&'static str),
    /// A scalar, as source text.
    Literal(String),
    Alias(AliasId),
    Array {
        prefix: Vec<Item>,
        rest: Option<Box<Type>>,
    },
    Object {
        fields: Vec<Field>,
        index: Option<Box<Index>>,
    },
    Union(Vec<Variant>),
    Intersection(Vec<Type>),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Item {
    pub value: Type,
    pub optional: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Field {
    pub name: String,
    pub docs: String,
    pub value: Type,
    pub optional: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Index {
    pub numeric: bool,
    pub value: Type,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Variant {
    pub docs: String,
    pub value: Type,
}

impl Type {
    pub const NEVER: Self = Self::Keyword("never");
    pub const UNKNOWN: Self = Self::Keyword("unknown");
    pub const STRING: Self = Self::Keyword("string");

    /// Flattens nested unions, and leaves out what adds nothing.
    pub fn union(variants: impl IntoIterator<Item = Variant>) -> Self {
        let mut flat = Vec::new();
        for Variant { docs, value } in variants {
            match value {
                Self::Union(mut inner) => {
                    if inner[0].docs.is_empty() {
                        inner[0].docs = docs;
                    }
                    flat.extend(inner);
                }
                value if value == Self::UNKNOWN => return value,
                value if value == Self::NEVER => {}
                value => flat.push(Variant { docs, value }),
            }
        }
        let mut seen = std::collections::HashSet::new();
        flat.retain(|variant| seen.insert(variant.value.clone()));
        match flat.len() {
            0 => Self::NEVER,
            1 => flat.remove(0).value,
            _ => Self::Union(flat),
        }
    }

    pub fn any_of(types: impl IntoIterator<Item = Self>) -> Self {
        Self::union(types.into_iter().map(|value| Variant { docs: String::new(), value }))
    }

    /// Visits every reference to an alias, always in the same order.
    pub fn for_each_alias(&mut self, visit: &mut impl FnMut(&mut AliasId)) {
        let children: Vec<&mut Self> = match self {
            Self::Keyword(_) | Self::Literal(_) => return,
            Self::Alias(id) => return visit(id),
            Self::Array { prefix, rest } => {
                prefix.iter_mut().map(|item| &mut item.value).chain(rest.as_deref_mut()).collect()
            }
            Self::Object { fields, index } => {
                let index = index.iter_mut().map(|index| &mut index.value);
                fields.iter_mut().map(|field| &mut field.value).chain(index).collect()
            }
            Self::Union(variants) => variants.iter_mut().map(|it| &mut it.value).collect(),
            Self::Intersection(parts) => parts.iter_mut().collect(),
        };
        for child in children {
            child.for_each_alias(visit);
        }
    }
}

impl Field {
    /// A key that must not be there.
    pub fn absent(name: &str) -> Self {
        Self { name: name.to_owned(), docs: String::new(), value: Type::NEVER, optional: true }
    }

    /// Whether this can be the tag of an enum's variant.
    pub fn is_tag(&self) -> bool {
        !self.optional && matches!(self.value, Type::Literal(_))
    }
}
