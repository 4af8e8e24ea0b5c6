//! The profile for OpenAI's strict mode: closed objects in which every field is required.
//!
//! An optional field becomes nullable, and the checker takes that null for absence.

use std::mem::take;

use serde_json::{Value, json};

use super::inline::Inliner;
use super::json::Form;
use super::portable::Portable;
use crate::schema::problem::Problem;
use crate::schema::shape::{Annotations, Kind, Object, Shape, Style, Types, View};
use crate::schema::{formats, pattern};

/// The input schema for strict mode, or what that mode cannot say.
pub fn openai_strict(input: &Shape, types: &Types) -> Result<Value, Vec<Problem>> {
    let mut problems = Vec::new();
    types.walk(input, |path, shape| {
        if let Some((what, fix)) = obstacle(shape) {
            problems.push(Problem::new(path, format!("OpenAI's strict mode has no {what}"), fix));
        }
    });
    let mut schema = Portable::of(input, types, View::Input, &mut Inliner::default());
    let mut definitions = Vec::from_iter(schema.kept.iter().map(|&id| schema.definition(id)));
    for shape in definitions.iter_mut().chain([&mut schema.root]) {
        shape.rewrite(&mut restate);
        // Strict mode allows no keyword beside `$ref`.
        shape.rewrite(&mut |shape| {
            if matches!(shape.kind, Kind::Named(_)) && shape.annotations != Annotations::default() {
                shape.kind = Kind::Union(Style::Choice, vec![take(&mut shape.kind).into()]);
            }
        });
    }
    problems.extend(Size::of(&schema, &definitions).excesses());
    if !problems.is_empty() {
        return Err(problems);
    }
    let definitions = schema.kept.iter().copied().zip(&definitions);
    Ok(schema.writer(Form::Strict).document(&schema.root, definitions))
}

fn obstacle(shape: &Shape) -> Option<(&'static str, &'static str)> {
    let is_closed = |child: &(String, &Shape)| child.0 == ".*";
    Some(match &shape.kind {
        Kind::Object(object) if object.is_map() => {
            ("maps", "take a list of structs, each with a key and a value")
        }
        Kind::Any => {
            ("values of any type", "use a struct or an enum in place of `serde_json::Value`")
        }
        Kind::Array(array) if array.prefix.iter().any(|item| *item != array.prefix[0]) => {
            ("tuples of mixed types", "use a struct with named fields")
        }
        Kind::Array(_) | Kind::Object(_)
            if shape.steps().iter().any(|it| it.1.kind == Kind::Never && !is_closed(it)) =>
        {
            ("empty types", "remove the field")
        }
        _ if shape.annotations.keep_null => (
            "way to leave a field out, so a model that meant to keep this one would clear it",
            "use an enum with variants such as `Keep`, `Clear` and `Set(T)`",
        ),
        _ => return None,
    })
}

/// What OpenAI's guide to structured outputs limits, in one schema.
#[derive(Default)]
struct Size {
    properties: usize,
    /// Of objects. A reference is not followed.
    depth: usize,
    enum_values: usize,
    /// In the names of properties and definitions, and in enums' values.
    characters: usize,
    /// The most in one enum of more than 250 values.
    large_enum_characters: usize,
}

impl Size {
    fn of(schema: &Portable, definitions: &[Shape]) -> Self {
        let mut size = Self::default();
        size.add(&schema.root, 0);
        for (&id, shape) in schema.kept.iter().zip(definitions) {
            size.characters += schema.writer(Form::Strict).key(id).len();
            size.add(shape, 0);
        }
        size
    }

    fn add(&mut self, shape: &Shape, mut depth: usize) {
        match &shape.kind {
            Kind::Object(object) => {
                depth += 1;
                self.depth = self.depth.max(depth);
                self.properties += object.properties.len();
                self.characters +=
                    object.properties.iter().map(|it| it.name.chars().count()).sum::<usize>();
            }
            Kind::Literals(values) => {
                let characters =
                    values.iter().filter_map(Value::as_str).flat_map(str::chars).count();
                self.enum_values += values.len();
                self.characters += characters;
                if values.len() > 250 {
                    self.large_enum_characters = self.large_enum_characters.max(characters);
                }
            }
            _ => {}
        }
        shape.children().into_iter().for_each(|child| self.add(child, depth));
    }

    fn excesses(&self) -> impl Iterator<Item = Problem> {
        const SPLIT: &str = "split the tool into several with fewer arguments";
        const PARSE: &str =
            "take a `String` in place of the largest enum, and parse it in the tool";
        let limits = [
            (self.properties, 5000, "properties", SPLIT),
            (self.depth, 10, "levels of objects", "take flatter types"),
            (self.enum_values, 1000, "enum values", PARSE),
            (self.characters, 120_000, "characters in names and enum values", SPLIT),
            (self.large_enum_characters, 15_000, "characters in an enum of over 250 values", PARSE),
        ];
        limits.into_iter().filter(|(count, most, ..)| count > most).map(
            |(count, most, what, fix)| {
                let message =
                    format!("its input has {count} {what}, and OpenAI's strict mode takes {most}");
                Problem::new("", message, fix)
            },
        )
    }
}

/// Moves what strict mode refuses into the description. The checker still enforces it.
fn restate(Shape { kind, annotations }: &mut Shape) {
    match kind {
        Kind::Array(array) if array.unique => {
            array.unique = false;
            annotations.describe("No item may be repeated.");
        }
        Kind::Object(object) => require_everything(object, annotations),
        _ => {}
    }
    if let Some(default) = annotations.default.take() {
        annotations.describe(&format!("Default: {default}"));
    }
    if let Kind::Text(text) = kind {
        if let Some(encoding) = text.encoding.take() {
            annotations.describe(&format!("Encoding: {}", json!(encoding)));
        }
        let pointer = text.formats.pop_if(|name| name == "json-pointer");
        text.patterns.extend(pointer.and_then(|name| Some(formats::named(&name)?.pattern)));
        for refused in text.patterns.extract_if(.., |it| pattern::unportable(it).is_some()) {
            annotations.describe(&format!("It must match {refused}"));
        }
        text.media_type = None;
    }
    (annotations.examples, annotations.deprecated, annotations.header) = (Vec::new(), false, None);
}

fn require_everything(object: &mut Object, annotations: &mut Annotations) {
    for property in &mut object.properties {
        let (name, needs) = (&property.name, take(&mut property.needs));
        if !needs.is_empty() {
            annotations
                .describe(&format!("Unless \"{name}\" is null, {} must not be.", json!(needs)));
        }
        if !std::mem::replace(&mut property.required, true) && !property.shape.has_null_branch() {
            let branches = vec![take(&mut property.shape.kind).into(), Kind::Null.into()];
            property.shape.kind = Shape::union(Style::Choice, branches).kind;
        }
    }
    let size = take(&mut object.size);
    for (bound, count) in [("least", (size.min > 0).then_some(size.min)), ("most", size.max)] {
        count.iter().for_each(|count| {
            annotations.describe(&format!("Set at {bound} {count} of the fields."))
        });
    }
    (object.others, object.keys) = (Some(Kind::Never.into()), None);
}
