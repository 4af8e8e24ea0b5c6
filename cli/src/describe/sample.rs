//! Builds values that a shape allows.

use serde_json::{Map, Value, json};
use webmcp_tool_core::schema::{
    Kind, Number, Object, Shape, Text, TypeId, Types, formats, pattern,
};

/// A type that needs more values than this to fill it is not sampled.
const MAX_VALUES: usize = 2000;
const LONG_TEXT: u32 = 4096;

#[derive(Clone, Copy, PartialEq)]
pub enum Size {
    /// Only what is required.
    Small,
    /// Every field, with long strings and high numbers.
    Large,
}

pub fn of(shape: &Shape, types: &Types, size: Size) -> Option<Value> {
    Sampler { types, size, open: Vec::new(), values_left: MAX_VALUES }.value(shape)
}

/// A key for one of a map's entries.
pub fn key(map: &Object, pattern: Option<&str>, types: &Types) -> Option<String> {
    match (pattern, &map.keys) {
        (Some(pattern), _) => pattern::example(pattern, 1),
        (None, Some(keys)) => Some(of(keys, types, Size::Small)?.as_str()?.to_owned()),
        (None, None) => Some("k".to_owned()),
    }
}

struct Sampler<'a> {
    types: &'a Types,
    size: Size,
    /// The types being filled, none of which can be the way out of itself.
    open: Vec<TypeId>,
    values_left: usize,
}

impl Sampler<'_> {
    fn value(&mut self, shape: &Shape) -> Option<Value> {
        self.values_left = self.values_left.checked_sub(1)?;
        match &shape.kind {
            Kind::Never => None,
            Kind::Any | Kind::Null => Some(Value::Null),
            Kind::Boolean => Some(true.into()),
            Kind::Number(number) => self.number(number),
            Kind::Text(text) => self.text(text).map(Value::from),
            Kind::Literals(values) => values.first().cloned(),
            Kind::Union(_, branches) => branches.iter().find_map(|branch| self.value(branch)),
            Kind::Array(array) => {
                (0..array.length.min as usize).map(|at| self.value(array.item(at)?)).collect()
            }
            Kind::Object(object) => {
                let (mut fields, is_large) = (Map::new(), self.size == Size::Large);
                for property in object.properties.iter().filter(|it| it.required || is_large) {
                    let value = self.value(&property.shape);
                    if value.is_some() || property.required {
                        fields.insert(property.name.clone(), value?);
                    }
                }
                Some(fields.into())
            }
            Kind::Named(id) if self.open.contains(id) => None,
            Kind::Named(id) => {
                self.open.push(*id);
                let value = self.value(&self.types[*id].shape);
                self.open.pop();
                value
            }
        }
    }

    fn text(&self, text: &Text) -> Option<String> {
        let wanted =
            if self.size == Size::Large { LONG_TEXT } else { text.length.min.clamp(1, LONG_TEXT) };
        let length = wanted.min(text.length.max.unwrap_or(wanted)) as usize;
        match (text.formats.iter().find_map(|name| formats::named(name)), text.patterns.last()) {
            (Some(format), _) => Some(format.example.to_owned()),
            (None, Some(source)) => pattern::example(source, length),
            (None, None) => Some("a".repeat(length)),
        }
    }

    /// A fraction comes first where one is allowed, since code that reads an integer refuses it.
    fn number(&self, number: &Number) -> Option<Value> {
        let rule = number.bounds().rule();
        let high = [rule.max, Some(1e15)].into_iter().filter(|_| self.size == Size::Large);
        let low = [Some(0.5), Some(1.0), rule.min, rule.max, rule.multiple_of];
        let mut fitting = high.chain(low).flatten().filter(|&guess| rule.admits(guess));
        match number.is_integer() {
            true => fitting.find(|guess| guess.fract() == 0.0).map(|it| json!(it as i64)),
            false => fitting.next().map(Value::from),
        }
    }
}
