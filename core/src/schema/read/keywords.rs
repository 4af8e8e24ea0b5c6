//! The keywords of one schema that hold no other schema: annotations and limits.

use serde::de::DeserializeOwned;
use serde_json::{Number as Json, Value};

use super::Reader;
use crate::description::{AS_STRING, KEEP_NULL};
use crate::plan::Count;
use crate::schema::limits::{Bounds, Text, Width, shorten_single};
use crate::schema::pattern;
use crate::schema::shape::{Annotations, Reading};

const UNENFORCEABLE: &str = "if then else contains minContains maxContains dependentSchemas \
    dependencies additionalItems unevaluatedItems $dynamicRef $recursiveRef";

/// Limits without a type. Each applies to the values of its own kind, and lets the others pass.
#[derive(Clone, Default, PartialEq)]
pub(super) struct Limits {
    pub text: Text,
    pub number: Bounds,
    pub length: Count,
    pub unique: bool,
    pub size: Count,
    pub items: Option<Box<Limits>>,
}

impl Reader {
    /// A keyword's value, unless it is absent or is reported as malformed.
    pub(super) fn get<T: DeserializeOwned>(
        &mut self,
        schema: &Value,
        keyword: &str,
        path: &str,
    ) -> Option<T> {
        let value = schema.get(keyword)?;
        let read = T::deserialize(value);
        read.map_err(|error| self.malformed(path, keyword, &error.to_string())).ok()
    }

    pub(super) fn malformed(&mut self, path: &str, keyword: &str, why: &str) {
        self.report(path, format!("an invalid `{keyword}`: {why}"), "write it as JSON Schema says");
    }

    pub(super) fn refuse_unenforceable(&mut self, schema: &Value, has_other_not: bool, path: &str) {
        for keyword in UNENFORCEABLE.split_whitespace().chain(has_other_not.then_some("not")) {
            if schema.get(keyword).is_some() {
                self.report(
                    path,
                    format!("the schema keyword `{keyword}` cannot be enforced"),
                    "remove it, and check the rule in the tool or with `#[serde(try_from = \"..\")]`",
                );
            }
        }
    }

    pub(super) fn annotations(&mut self, schema: &Value, path: &str) -> Annotations {
        let default =
            schema.get("default").filter(|it| !it.is_null()).map(|default| match default {
                Value::Number(number) if schema["format"] == "float" => {
                    shorten_single(number).into()
                }
                other => other.clone(),
            });
        Annotations {
            title: self.get(schema, "title", path),
            description: self.get(schema, "description", path),
            default,
            deprecated: self.get(schema, "deprecated", path).unwrap_or_default(),
            examples: self.get(schema, "examples", path).unwrap_or_default(),
            keep_null: self.get(schema, KEEP_NULL, path).unwrap_or_default(),
            header: self.get(schema, "x-mcp-header", path),
            variant: None,
            reading: Reading {
                is_secret: self.is_input
                    && (schema["writeOnly"] == true || schema["format"] == "password"),
                ..Reading::default()
            },
        }
    }

    pub(super) fn limits(&mut self, schema: &Value, path: &str) -> Limits {
        let format: Option<String> = self.get(schema, "format", path);
        let is_numeric = |name: &String| {
            let stem = name.trim_end_matches(|c: char| c.is_ascii_digit());
            matches!(stem, "int" | "uint" | "float" | "double")
        };
        let pattern = self.get::<String>(schema, "pattern", path).map(|it| self.pattern(it, path));
        // schemars gives `Decimal` both types, and a pattern of digits for the string.
        let holds_number = schema[AS_STRING] == true
            || pattern.is_some() && schema["type"][0] == "string" && schema["type"][1] == "number";
        Limits {
            number: self.bounds(schema, format.as_deref().unwrap_or_default(), path),
            text: Text {
                length: self.count(schema, "Length", path),
                patterns: Vec::from_iter(pattern),
                formats: Vec::from_iter(format.filter(|name| !is_numeric(name))),
                number: holds_number.then(Bounds::default),
                encoding: self.get(schema, "contentEncoding", path),
                media_type: self.get(schema, "contentMediaType", path),
            },
            length: self.count(schema, "Items", path),
            unique: self.get(schema, "uniqueItems", path).unwrap_or_default(),
            size: self.count(schema, "Properties", path),
            items: None,
        }
    }

    /// With the limits on its items, and on theirs.
    pub(super) fn nested_limits(&mut self, schema: &Value, path: &str) -> Limits {
        let items =
            schema.get("items").map(|items| self.nested_limits(items, &format!("{path}[]")));
        Limits {
            items: items.filter(|it| *it != Limits::default()).map(Box::new),
            ..self.limits(schema, path)
        }
    }

    /// Checks a pattern, and respells it for the `u` flag.
    pub(super) fn pattern(&mut self, source: String, path: &str) -> String {
        match pattern::normalize(&source) {
            Ok(respelt) => return respelt,
            Err(_) if self.is_stored => {}
            Err(error) => self.report(path, error.message, error.fix),
        }
        source
    }

    /// Without those that schemars writes for the type's own width.
    fn bounds(&mut self, schema: &Value, format: &str, path: &str) -> Bounds {
        let [min, max, above, below, mut multiple_of] = Bounds::default()
            .keywords()
            .map(|(keyword, _)| self.get::<Json>(schema, keyword, path));
        if let Some(step) = multiple_of.take_if(|step| step.as_f64() <= Some(0.0)) {
            self.malformed(path, "multipleOf", &format!("{step} is not above zero"));
        }
        let mut bounds = Bounds { min, max, above, below, multiple_of };
        if let Width::Integer { min, max, .. } = Width::of_integer(format, self.is_input)
            && format.contains("int")
        {
            bounds.min.take_if(|bound| bound.as_i64() == min);
            bounds.max.take_if(|bound| bound.as_i64() == max);
        }
        bounds
    }

    fn count(&mut self, schema: &Value, noun: &str, path: &str) -> Count {
        let [min, max] = ["min", "max"].map(|end| {
            let count = self.get::<u64>(schema, &format!("{end}{noun}"), path)?;
            Some(u32::try_from(count).unwrap_or(u32::MAX))
        });
        Count { min: min.unwrap_or(0), max }
    }
}
