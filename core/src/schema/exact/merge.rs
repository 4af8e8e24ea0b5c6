//! Merges schemas that apply to one value: `allOf`, a `$ref` with siblings, a union beside
//! properties. That is how schemars writes flattened fields and internal tags.
//!
//! Objects merge as serde reads them: `additionalProperties` is for keys that neither side names.

use std::collections::BTreeMap;
use std::mem;

use serde_json::{Value, json};

use super::{references, types};
use crate::schema::Problem;
use crate::schema::walk::{self, Keywords};

/// Flattened enums multiply: each combination of their variants is one object.
const MAX_COMBINATIONS: usize = 256;
/// The JSON that merging may copy for one schema.
const MAX_COPIED_BYTES: usize = 4 << 20;
/// Reached only by two recursive types that describe the same value.
const MAX_NESTING: usize = 64;

pub fn conjunctions(root: &mut Value) -> Result<(), Problem> {
    let written = walk::take_definitions(root);
    let mut merger = Merger { written: &written, merged: BTreeMap::new(), copied: 0, nesting: 0 };
    merger.rewrite(root, "")?;
    let mut definitions = Keywords::new();
    for name in written.keys() {
        definitions.insert(name.clone(), merger.definition(name)?);
    }
    walk::put_definitions(root, definitions);
    Ok(())
}

struct Merger<'a> {
    written: &'a Keywords,
    /// `None` while the definition is being rewritten.
    merged: BTreeMap<String, Option<Value>>,
    copied: usize,
    nesting: usize,
}

impl Merger<'_> {
    fn definition(&mut self, name: &str) -> Result<Value, Problem> {
        if let Some(known) = self.merged.get(name) {
            return known.clone().ok_or_else(|| references::contains_itself(name));
        }
        self.merged.insert(name.to_owned(), None);
        let mut definition = self.written[name].clone();
        self.rewrite(&mut definition, name)?;
        self.merged.insert(name.to_owned(), Some(definition.clone()));
        Ok(definition)
    }

    fn rewrite(&mut self, root: &mut Value, path: &str) -> Result<(), Problem> {
        let mut outcome = Ok(());
        walk::each(root, path, &mut |schema, path| {
            if outcome.is_ok() {
                outcome = self.combine(mem::take(schema), path).map(|merged| *schema = merged);
            }
        });
        outcome
    }

    /// Merges the parts of one schema, whose subschemas are already merged.
    fn combine(&mut self, mut schema: Keywords, path: &str) -> Result<Keywords, Problem> {
        let annotations = walk::take_annotations(&mut schema);
        let unevaluated = schema.shift_remove("unevaluatedProperties");
        let mut parts = schema.shift_remove("allOf").map(walk::into_list).unwrap_or_default();
        for keyword in ["$ref", "oneOf", "anyOf"] {
            parts.extend(schema.shift_remove(keyword).map(|part| json!({ keyword: part })));
        }
        // An internal tag overwrites the `type` of a unit enum, and leaves its values behind.
        if walk::has_type(&schema, "object") {
            let variants = schema.shift_remove("enum");
            parts.extend(variants.map(|names| json!({ "type": "string", "enum": names })));
        }

        let mut merged = types::split(schema);
        for part in parts {
            merged = self.merge(merged, part, path)?;
        }
        if let Some(others) = unevaluated {
            merged = self.with_other_keys(merged, &others, path)?;
        }
        let mut merged = walk::into_keywords(merged);
        walk::annotate(&mut merged, annotations);
        Ok(merged)
    }

    /// Replaces a reference by a copy of what it names.
    fn open(&mut self, schema: Value, path: &str) -> Result<Value, Problem> {
        let mut schema = walk::into_keywords(schema);
        let mut followed = 0;
        while let Some(name) = walk::target(&schema) {
            followed += 1;
            if followed > self.written.len() {
                return Err(references::contains_itself(name));
            }
            let definition = self.definition(name)?;
            walk::replace(&mut schema, walk::into_keywords(self.copy(&definition, path)?));
        }
        Ok(schema.into())
    }

    fn copy(&mut self, schema: &Value, path: &str) -> Result<Value, Problem> {
        self.copied += schema.to_string().len();
        if self.copied > MAX_COPIED_BYTES { Err(too_many(path)) } else { Ok(schema.clone()) }
    }

    fn nested<T>(
        &mut self,
        path: &str,
        work: impl FnOnce(&mut Self) -> Result<T, Problem>,
    ) -> Result<T, Problem> {
        if self.nesting == MAX_NESTING {
            return Err(references::contains_itself(path));
        }
        self.nesting += 1;
        let outcome = work(self);
        self.nesting -= 1;
        outcome
    }

    /// Rewrites each branch of a union.
    fn distribute(
        &mut self,
        union: Value,
        path: &str,
        mut rewrite: impl FnMut(&mut Self, Value) -> Result<Value, Problem>,
    ) -> Result<Value, Problem> {
        let mut union = walk::into_keywords(union);
        let (keyword, branches) = walk::take_union(&mut union).unwrap_or_default();
        let branches = self.nested(path, |merger| {
            branches.into_iter().map(|branch| rewrite(merger, branch)).collect()
        })?;
        walk::replace(&mut union, walk::union_of(keyword, branches));
        Ok(union.into())
    }

    fn with_other_keys(
        &mut self,
        schema: Value,
        others: &Value,
        path: &str,
    ) -> Result<Value, Problem> {
        let mut schema = self.open(schema, path)?;
        if walk::union(&schema).is_some() {
            return self.distribute(schema, path, |merger, branch| {
                merger.with_other_keys(branch, others, path)
            });
        }
        if schema["type"] == "object" && schema.get("additionalProperties").is_none() {
            schema["additionalProperties"] = self.copy(others, path)?;
        }
        Ok(schema)
    }

    fn merge(&mut self, left: Value, right: Value, path: &str) -> Result<Value, Problem> {
        let is_any = |schema: &Value| schema.as_object().is_some_and(walk::is_any);
        if is_any(&left) || is_any(&right) || left == right {
            let (kept, other) = if is_any(&left) { (right, left) } else { (left, right) };
            let mut kept = walk::into_keywords(kept);
            walk::annotate(&mut kept, walk::take_annotations(&mut walk::into_keywords(other)));
            return Ok(kept.into());
        }
        let (left, mut right) = (self.open(left, path)?, self.open(right, path)?);
        if left["type"] == "object" && right["type"] == "string" && right.get("enum").is_some() {
            right = unit_variants_as_keys(right);
        }
        let counts = (alternatives(&left), alternatives(&right));
        if counts.0.min(counts.1) > 1 && counts.0 * counts.1 > MAX_COMBINATIONS {
            return Err(too_many(path));
        }
        if walk::union(&left).is_some() {
            self.distribute(left, path, |merger, branch| {
                let right = merger.copy(&right, path)?;
                merger.merge(branch, right, path)
            })
        } else if walk::union(&right).is_some() {
            self.distribute(right, path, |merger, branch| {
                let left = merger.copy(&left, path)?;
                merger.merge(left, branch, path)
            })
        } else {
            self.nested(path, |merger| merger.merge_typed(left, right, path))
        }
    }

    fn merge_typed(&mut self, mut left: Value, right: Value, path: &str) -> Result<Value, Problem> {
        let name = match (left["type"].as_str(), right["type"].as_str()) {
            (Some("integer"), Some("number")) | (Some("number"), Some("integer")) => "integer",
            (Some(left), Some(right)) if left == right => right,
            _ => return Ok(walk::never()),
        };
        left["type"] = name.into();
        for (tuple, list) in [(&left, &right), (&right, &left)] {
            if tuple.get("prefixItems").is_some() && list.get("items").is_some() {
                return Err(conflict("items", path));
            }
        }
        for (keyword, theirs) in walk::into_keywords(right) {
            left[&keyword] = match left.get_mut(&keyword).map(Value::take) {
                Some(ours) if ours != theirs => self.merge_keyword(&keyword, ours, theirs, path)?,
                _ => theirs,
            };
        }
        Ok(left)
    }

    fn merge_keyword(
        &mut self,
        keyword: &str,
        mut ours: Value,
        theirs: Value,
        path: &str,
    ) -> Result<Value, Problem> {
        let ours_is_less = ours.as_f64() < theirs.as_f64();
        Ok(match keyword {
            "minimum" | "exclusiveMinimum" | "minLength" | "minItems" | "minProperties" => {
                if ours_is_less {
                    theirs
                } else {
                    ours
                }
            }
            "maximum" | "exclusiveMaximum" | "maxLength" | "maxItems" | "maxProperties" => {
                if ours_is_less {
                    ours
                } else {
                    theirs
                }
            }
            "uniqueItems" => true.into(),
            "enum" => {
                let shared = |value: &Value| walk::list(&theirs).contains(value);
                walk::into_list(ours).into_iter().filter(shared).collect()
            }
            "required" => [walk::into_list(ours), walk::into_list(theirs)].concat().into(),
            "additionalProperties" if ours == false || theirs == false => false.into(),
            "additionalProperties" | "items" | "propertyNames" => self.merge(ours, theirs, path)?,
            "properties" | "patternProperties" | "dependentRequired" => {
                let like = if keyword == "dependentRequired" { "required" } else { "items" };
                for (name, added) in walk::into_keywords(theirs) {
                    let path = walk::field_path(path, &name);
                    ours[&name] = match ours.get_mut(&name).map(Value::take) {
                        Some(known) => self.merge_keyword(like, known, added, &path)?,
                        None => added,
                    };
                }
                ours
            }
            "type" => ours,
            _ if walk::ANNOTATIONS.contains(&keyword) => ours,
            _ => return Err(conflict(keyword, path)),
        })
    }
}

/// Among an object's keys, serde writes a unit variant as a key that holds null.
fn unit_variants_as_keys(variants: Value) -> Value {
    let keys = walk::list(&variants["enum"]).iter().filter_map(Value::as_str).map(|name| {
        json!({ "type": "object", "properties": { name: { "type": "null" } }, "required": [name] })
    });
    let keys = walk::union_of("oneOf", keys.collect());
    let mut variants = walk::into_keywords(variants);
    walk::replace(&mut variants, keys);
    variants.into()
}

fn alternatives(schema: &Value) -> usize {
    walk::union(schema).map_or(1, |(_, branches)| branches.iter().map(alternatives).sum())
}

fn too_many(path: &str) -> Problem {
    Problem::new(
        path,
        format!(
            "flattened enums give this object too many shapes (the limit is {MAX_COMBINATIONS})"
        ),
        "remove `#[serde(flatten)]` from one of them, so that it is a named field",
    )
}

fn conflict(keyword: &str, path: &str) -> Problem {
    Problem::new(
        path,
        format!("two schemas for this value disagree on `{keyword}`"),
        "state the rule once",
    )
}
