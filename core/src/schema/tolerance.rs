//! Decides what the checker may repair or must keep quiet about, so that a plan holds only the answers.

use serde_json::Value;

use super::bytes::is_bytes;
use super::shape::{Kind, Object, Property, Shape, Types, extend_distinct};
use crate::json::parse_number;
use crate::plan::{Literal, Name, Node};

/// macros/src/omissions/needs.rs must know a part of each.
const SECRET_WORDS: [&str; 12] = [
    "password",
    "passwd",
    "passphrase",
    "pwd",
    "secret",
    "credential",
    "token",
    "apikey",
    "accesskey",
    "privatekey",
    "authorization",
    "cookie",
];

/// An enum's value, or the key that names a variant.
pub(super) fn variant_name(text: &str, aliases: Vec<String>) -> Name {
    let mut likenesses = Vec::new();
    for spelling in [text].into_iter().chain(aliases.iter().map(String::as_str)) {
        // The checker has no tables of letter case beyond ASCII.
        let (lower, upper) = (spelling.to_lowercase(), spelling.to_uppercase());
        let capitalised = upper.chars().take(1).chain(lower.chars().skip(1)).collect();
        let forms = [spelling.to_owned(), lower, upper, capitalised];
        extend_distinct(&mut likenesses, forms.map(|it| it.to_ascii_lowercase()));
    }
    Name { text: text.to_owned(), aliases, likenesses }
}

/// No number is taken for `"7"` beside `"007"` or `"7.0"`, since it may have been written as those.
pub(super) fn enumeration(mut literals: Vec<Literal>) -> Node {
    let names = literals
        .iter_mut()
        .filter_map(|it| if let Literal::String(name) = it { Some(name) } else { None });
    let numbered = Vec::from_iter(names.filter_map(|name| Some((parse_number(&name.text)?, name))));
    let numbers = Vec::from_iter(numbered.iter().map(|it| it.0));
    for (number, name) in numbered {
        name.likenesses.retain(|_| numbers.iter().filter(|it| **it == number).count() == 1);
    }
    Node::Enum(literals)
}

/// The strings that clients send for a property that they mean to leave out, unless they could mean
/// something else there.
pub(super) fn blanks(property: &Property, types: &Types) -> Vec<String> {
    let annotations = &property.shape.annotations;
    let may_mean_null = annotations.keep_null || annotations.reading.is_patch;
    if property.required || property.is_variant || may_mean_null {
        return Vec::new();
    }
    let alternatives = types.alternatives(&property.shape);
    let is_held = |blank: &str| {
        let is_alike = |text: &str| text.eq_ignore_ascii_case(blank);
        alternatives.iter().any(|it| match &it.kind {
            Kind::Text(text) if text.number.is_some() => false,
            // It is valid base64 only by chance.
            _ if is_bytes(it) => blank.is_empty(),
            Kind::Literals(values) => {
                let aliases = it.annotations.reading.aliases.iter().map(|(_, alias)| &**alias);
                values.iter().filter_map(Value::as_str).chain(aliases).any(is_alike)
            }
            kind => kind.admits(&blank.into()),
        })
    };
    // Here null gives `None`, and absence the default.
    let null_differs = annotations.default.is_some() && property.shape.has_null_branch();
    let blanks = ["", "null"].into_iter().take(if null_differs { 1 } else { 2 });
    blanks.filter(|blank| !is_held(blank)).map(String::from).collect()
}

/// The keys to drop from a tool's arguments: those that its author lists, and those that clients add.
pub(super) fn ignored_keys(arguments: &Object, listed: &[String], types: &Types) -> Vec<String> {
    // A flattened map that can hold the client's value may have been meant to.
    let is_held = |value: &Value| {
        let mut values = arguments.others.iter().flat_map(|it| types.alternatives(it));
        values.any(|it| it.kind.admits(value))
    };
    let added = [("wait_for_previous", Value::Bool(true)), ("toolCallId", "call_1".into())];
    let added = added.into_iter().filter(|(_, value)| !is_held(value)).map(|(key, _)| key);
    let takes_nothing = arguments.properties.is_empty() && !arguments.is_map();
    let added = added.chain(takes_nothing.then_some("random_string"));
    added.map(String::from).chain(listed.iter().cloned()).collect()
}

/// How the keys end whose values are secrets, at any depth of a tool's arguments.
pub fn secret_keys(arguments: &Shape, types: &Types) -> Vec<String> {
    let mut keys = Vec::new();
    for object in types.shapes(arguments).filter_map(Shape::as_object) {
        let is_secret = |it: &&Property| {
            is_named_as_secret(&it.name, &it.shape, types)
                || holds_secret(&it.shape, types, &mut Vec::new())
        };
        let named = object.properties.iter().filter(is_secret);
        let names = named.flat_map(|it| it.aliases.iter().chain([&it.name]));
        extend_distinct(&mut keys, names.cloned());
        if object.is_map() {
            let endings = SECRET_WORDS.into_iter().chain(["_key", "-key"]);
            extend_distinct(&mut keys, endings.map(String::from));
        }
    }
    // The secrets in a flattened map have any key.
    let entries = types.resolve(arguments).as_object().into_iter().flat_map(Object::entries);
    let has_any_key = entries.into_iter().any(|it| holds_secret(it.1, types, &mut Vec::new()));
    keys.extend(has_any_key.then(String::new));
    keys
}

/// A number or a choice that only has such a word in its name, as `token_limit` does, is no secret.
fn is_named_as_secret(name: &str, shape: &Shape, types: &Types) -> bool {
    let letters = name.to_lowercase().replace(['_', '-'], "");
    let is_setting = |it: &&Shape| {
        matches!(it.kind, Kind::Number(_) | Kind::Boolean | Kind::Literals(_) | Kind::Null)
    };
    SECRET_WORDS.iter().any(|word| {
        letters.ends_with(word)
            || letters.contains(word) && !types.alternatives(shape).iter().all(is_setting)
    })
}

/// Whether it is a secret, or has one inside that has no key of its own.
fn holds_secret(shape: &Shape, types: &Types, seen: &mut Vec<usize>) -> bool {
    shape.annotations.reading.is_secret
        || match &shape.kind {
            Kind::Named(id) if seen.contains(id) => false,
            Kind::Named(id) => {
                seen.push(*id);
                let named = &types[*id];
                matches!(types.resolve(shape).kind, Kind::Text(_))
                    && is_named_as_secret(&named.name, shape, types)
                    || holds_secret(&named.shape, types, seen)
            }
            Kind::Object(object) => object.entries().any(|it| holds_secret(it.1, types, seen)),
            _ => shape.children().into_iter().any(|it| holds_secret(it, types, seen)),
        }
}
