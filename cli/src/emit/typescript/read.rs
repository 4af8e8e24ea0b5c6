//! Reads one schema in the exact dialect as TypeScript types.

use std::collections::{HashMap, HashSet};

use serde_json::Value;
use webmcp_tool_core::schema::View;

use super::syntax::{Alias, AliasId, Field, Index, Item, Type, User, Variant};
use super::{docs, objects, text};
use crate::json_schema::{branches, definition_name, list, members};

/// A fixed array with more values than this, counting nested ones, is not spelt out as a tuple.
const LARGEST_TUPLE: u64 = 256;

/// The aliases of every schema read so far. Each schema brings its own, so most are repeats.
#[derive(Default)]
pub struct Reader {
    pub aliases: Vec<Alias>,
    /// Names such as `Point2` that some schema shows to be a Rust type's own.
    own_names: HashSet<String>,
    /// Aliases that schemars seems to have numbered, each with its name less the number.
    numbered: Vec<(AliasId, String)>,
}

impl Reader {
    pub fn read(&mut self, root: &Value, view: View, user: &User) -> Type {
        let first_id = self.aliases.len();
        let mut document = Document { root, first_id, ids: HashMap::new(), names: Vec::new() };
        let value = document.read(root);
        while let Some(name) = document.names.get(self.aliases.len() - first_id).cloned() {
            let schema = &root["$defs"][&name];
            match unnumbered(&name, &root["$defs"]) {
                Some(stem) => self.numbered.push((self.aliases.len(), text::type_name(stem))),
                None => drop(self.own_names.insert(text::type_name(&name))),
            }
            self.aliases.push(Alias {
                name: text::type_name(&name),
                docs: docs::of(schema),
                body: document.read(schema),
                is_arguments: false,
                in_input: matches!(view, View::Input),
                in_output: matches!(view, View::Output),
                first_user: user.clone(),
            });
        }
        value
    }

    /// Reads a tool's input, and names it after the tool unless it is empty or has a name.
    pub fn read_arguments(&mut self, root: &Value, user: &User) -> Type {
        let body = self.read(root, View::Input, user);
        if matches!(body, Type::Alias(_)) || body == objects::empty() {
            return body;
        }
        self.aliases.push(Alias {
            name: text::type_name(&user.member),
            docs: String::new(),
            body,
            is_arguments: true,
            in_input: true,
            in_output: false,
            first_user: user.clone(),
        });
        Type::Alias(self.aliases.len() - 1)
    }

    pub fn finish(mut self) -> Vec<Alias> {
        for (id, stem) in self.numbered {
            if !self.own_names.contains(&self.aliases[id].name) {
                self.aliases[id].name = stem;
            }
        }
        self.aliases
    }
}

/// schemars calls the second `Item` that it meets `Item2`, and the third `Item3`.
fn unnumbered<'a>(name: &'a str, definitions: &Value) -> Option<&'a str> {
    let digits = name.trim_end_matches(|c: char| c.is_ascii_digit()).len();
    (digits..name.len()).map(|at| name.split_at(at)).find_map(|(stem, number)| {
        let number: u32 = number.parse().ok().filter(|_| !number.starts_with('0'))?;
        let follows = |previous: &str| definitions.get(previous).is_some();
        let is_next = number == 2 || (number > 2 && follows(&format!("{stem}{}", number - 1)));
        (is_next && follows(stem)).then_some(stem)
    })
}

struct Document<'a> {
    root: &'a Value,
    first_id: AliasId,
    ids: HashMap<String, AliasId>,
    /// The definitions referred to so far, in the order of their ids.
    names: Vec<String>,
}

impl Document<'_> {
    fn read(&mut self, schema: &Value) -> Type {
        if let Some(name) = definition_name(schema) {
            return Type::Alias(*self.ids.entry(name.to_owned()).or_insert_with_key(|name| {
                self.names.push(name.clone());
                self.first_id + self.names.len() - 1
            }));
        }
        if let Some(branches) = branches(schema) {
            let variant = |branch| Variant { docs: variant_docs(branch), value: self.read(branch) };
            return objects::with_missing_tags(Type::union(branches.iter().map(variant)));
        }
        if let Some(values) = schema["enum"].as_array() {
            return Type::any_of(values.iter().map(constant));
        }
        match schema["type"].as_str() {
            Some("null") => Type::Keyword("null"),
            Some("boolean") => Type::Keyword("boolean"),
            Some("integer" | "number") => Type::Keyword("number"),
            Some("string") => Type::STRING,
            Some("array") => self.array(schema),
            Some("object") => self.object(schema),
            _ if schema == false || schema.get("not").is_some() => Type::NEVER,
            _ => Type::UNKNOWN,
        }
    }

    fn array(&mut self, schema: &Value) -> Type {
        let min = schema["minItems"].as_u64().unwrap_or(0);
        let max = schema["maxItems"].as_u64();
        let mut prefix: Vec<Item> = (0..max.unwrap_or(u64::MAX))
            .zip(list(&schema["prefixItems"]))
            .map(|(at, item)| Item { value: self.read(item), optional: at >= min })
            .collect();
        if max == Some(prefix.len() as u64) {
            return Type::Array { prefix, rest: None };
        }
        let value = self.read(&schema["items"]);
        if max == Some(min) && min.saturating_mul(spelt_out_size(&value)) <= LARGEST_TUPLE {
            prefix.resize(min as usize, Item { value, optional: false });
            return Type::Array { prefix, rest: None };
        }
        Type::Array { prefix, rest: Some(Box::new(value)) }
    }

    fn object(&mut self, schema: &Value) -> Type {
        let required: HashSet<_> = list(&schema["required"]).iter().map(Value::as_str).collect();
        let mut fields: Vec<Field> = members(&schema["properties"])
            .map(|(name, property)| Field {
                name: name.clone(),
                docs: docs::of(property),
                value: self.read(property),
                optional: !required.contains(&Some(name)),
            })
            .collect();

        let patterns = || members(&schema["patternProperties"]);
        let mut values: Vec<Type> = patterns().map(|(_, value)| self.read(value)).collect();
        let other = schema.get("additionalProperties").map_or(Type::NEVER, |it| self.read(it));
        let numeric = match schema["propertyNames"]["pattern"].as_str() {
            Some(pattern) => is_integer_pattern(pattern),
            None => other == Type::NEVER && patterns().all(|(key, _)| is_integer_pattern(key)),
        };
        values.push(other);
        let mut value = Type::any_of(values);

        if let Some(keys) = self.listed_keys(&schema["propertyNames"]) {
            let value = std::mem::replace(&mut value, Type::NEVER);
            let keys = keys.iter().filter(|key| schema["properties"].get(key).is_none());
            fields.extend(keys.map(|key| Field { value: value.clone(), ..Field::absent(key) }));
        }
        let index = (value != Type::NEVER).then_some(Index { numeric, value });
        objects::build(fields, index, &schema["dependentRequired"])
    }

    /// The keys of a map whose key is an enum.
    fn listed_keys(&self, schema: &Value) -> Option<Vec<String>> {
        if let Some(name) = definition_name(schema) {
            return self.listed_keys(&self.root["$defs"][name]);
        }
        if let Some(branches) = branches(schema) {
            let keys = branches.iter().map(|branch| self.listed_keys(branch));
            return Some(keys.collect::<Option<Vec<_>>>()?.concat());
        }
        schema["enum"].as_array()?.iter().map(|key| key.as_str().map(str::to_owned)).collect()
    }
}

/// A branch's limits alone are not worth a comment: they are on the field that holds the union.
fn variant_docs(branch: &Value) -> String {
    let is_documented =
        ["title", "description", "deprecated"].iter().any(|it| branch.get(it).is_some());
    if is_documented { docs::of(branch) } else { String::new() }
}

fn constant(value: &Value) -> Type {
    match value {
        Value::Null => Type::Keyword("null"),
        value => Type::Literal(text::literal(value)),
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
