//! Reads shapes as TypeScript types.

use std::collections::HashMap;

use serde_json::Value;
use webmcp_tool_core::plan::Count;
use webmcp_tool_core::schema::bytes::is_bytes;
use webmcp_tool_core::schema::{Array, Kind, Object, Shape, TypeId, Types, View};

use super::syntax::{Alias, AliasId, Field, Index, Item, Type, User, Variant};
use super::{docs, objects, text};

/// A fixed array with more values than this, counting nested ones, is not spelt out as a tuple.
const LARGEST_TUPLE: u64 = 256;

/// Reads shapes that name one set of types.
pub struct Reader<'a> {
    types: &'a Types,
    aliases: &'a mut Vec<Alias>,
    ids: HashMap<TypeId, AliasId>,
}

impl<'a> Reader<'a> {
    /// Each named type adds one to `aliases`.
    pub fn new(types: &'a Types, aliases: &'a mut Vec<Alias>) -> Self {
        Self { types, aliases, ids: HashMap::new() }
    }

    pub fn root(&mut self, shape: &Shape, view: View, user: &User) -> Type {
        let mut added = Vec::new();
        for id in self.types.used_by(shape) {
            let (named, next) = (&self.types[id], self.aliases.len());
            let alias = *self.ids.entry(id).or_insert(next);
            if alias == next {
                let (name, docs) = (text::type_name(&named.name), docs::of(&named.shape));
                self.aliases.push(Alias::new(
                    name,
                    docs,
                    &super::exported::origin(&named.id),
                    view,
                    user,
                ));
                added.push((alias, &named.shape));
            }
            let first_user = &mut self.aliases[alias].first_user;
            *first_user = user.min(first_user).clone();
        }
        added.into_iter().for_each(|(alias, shape)| self.aliases[alias].body = self.read(shape));
        self.read(shape)
    }

    /// Reads a tool's input, and names it after the tool unless it is empty or has a name.
    pub fn arguments(&mut self, shape: &Shape, user: &User) -> Type {
        let body = self.root(shape, View::Input, user);
        if matches!(body, Type::Alias(_)) || body == objects::empty() {
            return body;
        }
        let origin = format!("{}.{}", user.toolset, user.member);
        let alias =
            Alias::new(text::type_name(&user.member), String::new(), &origin, View::Input, user);
        self.aliases.push(Alias { body, is_arguments: true, ..alias });
        Type::Alias(self.aliases.len() - 1)
    }

    fn read(&self, shape: &Shape) -> Type {
        match &shape.kind {
            Kind::Any => Type::UNKNOWN,
            Kind::Never => Type::NEVER,
            Kind::Null => Type::Keyword("null"),
            Kind::Boolean => Type::Keyword("boolean"),
            Kind::Number(_) => Type::Keyword("number"),
            Kind::Text(_) if is_bytes(shape) => Type::Keyword("globalThis.Uint8Array"),
            Kind::Text(_) => Type::STRING,
            Kind::Literals(values) => {
                Type::any_of(values.iter().map(|it| Type::Literal(text::literal(it))))
            }
            Kind::Array(array) => self.array(array),
            Kind::Object(object) => self.object(object),
            Kind::Union(_, branches) => {
                let variant = |it| Variant { docs: docs::of_variant(it), value: self.read(it) };
                objects::with_missing_tags(Type::union(branches.iter().map(variant)))
            }
            Kind::Named(id) => Type::Alias(self.ids[id]),
        }
    }

    fn array(&self, Array { prefix, items, length: Count { min, max }, .. }: &Array) -> Type {
        let item = |(at, shape)| Item { value: self.read(shape), optional: at >= *min };
        let mut prefix: Vec<Item> = (0..max.unwrap_or(u32::MAX)).zip(prefix).map(item).collect();
        if *max == Some(prefix.len() as u32) {
            return Type::Array { prefix, rest: None };
        }
        let value = items.as_ref().map_or(Type::UNKNOWN, |items| self.read(items));
        if *max == Some(*min) && u64::from(*min) * spelt_out_size(&value) <= LARGEST_TUPLE {
            prefix.resize(*min as usize, Item { value, optional: false });
            return Type::Array { prefix, rest: None };
        }
        Type::Array { prefix, rest: Some(Box::new(value)) }
    }

    fn object(&self, object: &Object) -> Type {
        let fields = object.properties.iter().map(|it| Field {
            name: it.name.clone(),
            docs: docs::of(&it.shape),
            value: self.read(&it.shape),
            optional: !it.required,
        });
        let mut fields: Vec<Field> = fields.collect();
        let key_pattern = match object.keys.as_ref().map(|keys| &keys.kind) {
            Some(Kind::Text(text)) => text.patterns.last().map(String::as_str),
            _ => None,
        };
        let numeric =
            object.entries().all(|it| key_pattern.or(it.0).is_some_and(is_integer_pattern));
        let mut value = Type::any_of(object.entries().map(|(_, value)| self.read(value)));
        if let Some(keys) = object.keys.as_ref().and_then(|keys| self.listed_keys(keys)) {
            let value = std::mem::replace(&mut value, Type::NEVER);
            let keys = keys.into_iter().filter(|key| object.property(key).is_none());
            fields.extend(keys.map(|key| Field { value: value.clone(), ..Field::absent(key) }));
        }
        let index = (value != Type::NEVER).then_some(Index { numeric, value });
        objects::build(fields, index, object)
    }

    /// The keys of a map whose key is an enum.
    fn listed_keys<'s>(&'s self, keys: &'s Shape) -> Option<Vec<&'s str>> {
        let listed = |shape: &'s Shape| match &shape.kind {
            Kind::Literals(values) => values.iter().map(Value::as_str).collect::<Option<Vec<_>>>(),
            _ => None,
        };
        Some(
            self.types
                .alternatives(keys)
                .into_iter()
                .map(listed)
                .collect::<Option<Vec<_>>>()?
                .concat(),
        )
    }
}

/// Whether the pattern is anchored and has only digits, signs and the syntax that combines them.
fn is_integer_pattern(pattern: &str) -> bool {
    let body = pattern.strip_prefix('^').and_then(|rest| rest.strip_suffix('$'));
    body.map(|body| body.replace("\\d", "0").replace("(?:", "(")).is_some_and(|body| {
        let body = body.replacen("-?", "", 1).replace("0-9]", "]").replace("1-9]", "]");
        body.chars().all(|c| c.is_ascii_digit() || "[]()|*+?{},".contains(c))
    })
}

fn spelt_out_size(value: &Type) -> u64 {
    let size = match value {
        Type::Array { prefix, rest } => {
            prefix.iter().map(|item| &item.value).chain(rest.as_deref()).map(spelt_out_size).sum()
        }
        Type::Union(variants) => variants.iter().map(|it| spelt_out_size(&it.value)).sum(),
        _ => 1,
    };
    size.max(1)
}
