//! Replaces references by what they name, since many clients drop `$defs` or misread `$ref`.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use crate::schema::walk::{self, Keywords};

/// Inlining may always grow a schema to this many bytes, or by `MAX_GROWTH` times.
const ALWAYS_INLINE_BYTES: usize = 16 << 10;
const MAX_GROWTH: usize = 4;
/// Past that budget, a reused type is still inlined if it is no larger than this.
const SMALL_TYPE_BYTES: usize = 200;

/// Keeps `$defs` only for recursion, and for reused types once inlining would blow up.
pub fn references(root: &mut Value) {
    let budget = ALWAYS_INLINE_BYTES.max(root.to_string().len() * MAX_GROWTH);
    let mut uses = BTreeMap::<String, usize>::new();
    walk::targets(root).into_iter().for_each(|name| *uses.entry(name).or_default() += 1);
    let definitions = walk::take_definitions(root);
    // The root must show its own type and properties, even if it is recursive.
    while let Value::Object(schema) = root
        && let Some(name) = walk::target(schema)
    {
        walk::replace(schema, walk::into_keywords(definitions[name].clone()));
    }

    let is_shared = |name: &str, size| uses[name] > 1 && size > SMALL_TYPE_BYTES;
    let mut survey = Survey::of(root, &definitions, &|_, _| false);
    if survey.root_size > budget {
        survey = Survey::of(root, &definitions, &is_shared);
    }
    expand(root, &definitions, &survey.kept);
    let kept = definitions.iter().filter(|(name, _)| survey.kept.contains(*name));
    let kept = kept.map(|(name, definition)| {
        let mut definition = definition.clone();
        expand(&mut definition, &definitions, &survey.kept);
        (ascii_name(name), definition)
    });
    walk::put_definitions(root, kept.collect());
}

/// Works out what inlining would cost, without doing it.
struct Survey<'a> {
    definitions: &'a Keywords,
    keep: &'a dyn Fn(&str, usize) -> bool,
    /// `None` while the definition is being measured.
    sizes: BTreeMap<String, Option<usize>>,
    kept: BTreeSet<String>,
    /// With the definitions that are kept.
    root_size: usize,
}

impl<'a> Survey<'a> {
    fn of(root: &Value, definitions: &'a Keywords, keep: &'a dyn Fn(&str, usize) -> bool) -> Self {
        let mut survey =
            Self { definitions, keep, sizes: BTreeMap::new(), kept: BTreeSet::new(), root_size: 0 };
        let size = survey.size(root);
        let kept = survey.kept.iter().filter_map(|name| survey.sizes[name]);
        survey.root_size = kept.fold(size, usize::saturating_add);
        survey
    }

    fn size(&mut self, schema: &Value) -> usize {
        let added = walk::targets(schema).into_iter().map(|name| self.inlined_size(name));
        added.fold(schema.to_string().len(), usize::saturating_add)
    }

    fn inlined_size(&mut self, name: String) -> usize {
        if !self.sizes.contains_key(&name) {
            self.sizes.insert(name.clone(), None);
            let size = self.size(&self.definitions[&name]);
            self.sizes.insert(name.clone(), Some(size));
        }
        match self.sizes[&name] {
            Some(size) if !self.kept.contains(&name) && !(self.keep)(&name, size) => size,
            _ => {
                self.kept.insert(name);
                0
            }
        }
    }
}

fn expand(schema: &mut Value, definitions: &Keywords, kept: &BTreeSet<String>) {
    walk::rewrite(schema, |schema| match walk::target(schema) {
        Some(name) if kept.contains(name) => schema["$ref"] = walk::reference(&ascii_name(name)),
        Some(name) => {
            let mut definition = definitions[name].clone();
            expand(&mut definition, definitions, kept);
            walk::replace(schema, walk::into_keywords(definition));
        }
        None => {}
    });
}

/// A reference is a URI, and clients differ on decoding one. No exact name holds a `-`.
fn ascii_name(name: &str) -> String {
    let spell = |c: char| if c.is_ascii() { c.into() } else { format!("-{:x}-", u32::from(c)) };
    name.chars().map(spell).collect()
}
