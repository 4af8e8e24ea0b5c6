//! Lists the places in an input where a value can stand, with a way to reach each.
//!
//! A named type is entered only so many times, so their number is linear in the schema.

use std::collections::BTreeMap;

use serde_json::{Map, Value};

use super::samples;
use crate::schema::{pattern, walk};

/// Integer keys fail only where serde buffers, and a schema does not show a flattened struct. So
/// in a schema that has such keys, a type is tried at this many of its uses.
const USES_TRIED_WITH_KEYS: usize = 16;

#[derive(Clone, Default)]
pub struct Site {
    /// Where its schema is, with references followed.
    pub pointer: String,
    /// As serde would name it, such as `items[0].qty`.
    pub path: String,
    /// Within an untagged enum, where serde drops errors as it tries each variant.
    pub untagged: bool,
    /// Within a flattened `Option`, which drops its errors too.
    pub grouped: bool,
    /// The examples and defaults given for it.
    pub hints: Vec<Value>,
    /// Within an enum, whose content serde may buffer and then read by other rules.
    pub buffered: bool,
    /// From the root inwards: the pointer of a container's schema, and the place in it.
    route: Vec<(String, Place)>,
}

#[derive(Clone, PartialEq)]
enum Place {
    Item(usize),
    Field(String),
    /// A key that fits one of the object's patterns.
    Key(String),
    /// Any key that the object does not name.
    OtherKey,
}

/// Outermost first.
pub fn all(root: &Value) -> Vec<Site> {
    let mut has_keys = false;
    walk::rewrite(&mut root.clone(), |it| has_keys |= it.contains_key("patternProperties"));
    let uses_tried = if has_keys { USES_TRIED_WITH_KEYS } else { 1 };
    let mut finder = Finder { root, uses_tried, entered: BTreeMap::new(), sites: Vec::new() };
    finder.visit(root, Site::default());
    finder.sites
}

impl Site {
    pub fn is_root(&self) -> bool {
        self.route.is_empty()
    }

    /// Whether the two are alternatives for one value.
    pub fn is_beside(&self, other: &Self) -> bool {
        self.route == other.route
    }

    /// Whether it is the value of a map's entry.
    pub fn is_entry(&self) -> bool {
        self.path.ends_with('*')
    }

    /// Whether serde's `path` leads here or to a container of this, however it spells its keys.
    pub fn is_within(&self, path: &str) -> bool {
        let letters = |path: &str| path.replace(|c: char| !c.is_alphanumeric(), "");
        self.path.contains('*') || letters(&self.path).starts_with(&letters(path))
    }

    /// The smallest arguments that hold `value` here.
    pub fn embed(&self, root: &Value, value: Value) -> Option<Value> {
        self.route.iter().rev().try_fold(value, |value, (pointer, place)| {
            let schema = root.pointer(pointer)?;
            match place {
                Place::Item(index) => among_items(root, schema, *index, value),
                Place::Field(name) | Place::Key(name) => among_fields(root, schema, name, value),
                Place::OtherKey => {
                    among_fields(root, schema, samples::other_keys(root, schema).first()?, value)
                }
            }
        })
    }

    fn is_inside_itself(&self) -> bool {
        let mut rests =
            self.route.iter().filter_map(|(outer, _)| outer.strip_prefix(&self.pointer));
        rests.any(|rest| rest.is_empty() || rest.starts_with('/'))
    }

    fn inside(&self, steps: &[&str], place: Place) -> Self {
        let path = match &place {
            Place::Item(index) => format!("{}[{index}]", self.path),
            Place::Field(name) => walk::field_path(&self.path, name),
            Place::Key(_) | Place::OtherKey => walk::field_path(&self.path, "*"),
        };
        let mut inner = Self { path, hints: Vec::new(), ..self.below(steps) };
        inner.route.push((self.pointer.clone(), place));
        inner
    }

    fn below(&self, steps: &[&str]) -> Self {
        let escaped = steps.iter().map(|step| step.replace('~', "~0").replace('/', "~1"));
        let pointer = escaped.fold(self.pointer.clone(), |pointer, step| pointer + "/" + &step);
        Self { pointer, ..self.clone() }
    }
}

fn among_items(root: &Value, schema: &Value, index: usize, value: Value) -> Option<Value> {
    let mut items = walk::into_list(samples::smallest(root, schema)?);
    for position in items.len()..index {
        items.push(samples::smallest(root, samples::item(schema, position))?);
    }
    items.splice(index..items.len().min(index + 1), [value]);
    Some(items.into())
}

/// The field comes first, so that serde reads it before any sibling that it might refuse. Only a
/// tag comes earlier, since serde buffers what precedes one.
fn among_fields(root: &Value, schema: &Value, name: &str, value: Value) -> Option<Value> {
    let mut others = walk::into_keywords(samples::smallest(root, schema)?);
    for needed in walk::list(&schema["dependentRequired"][name]).iter().filter_map(Value::as_str) {
        others.insert(needed.into(), samples::smallest(root, &schema["properties"][needed])?);
    }
    others.shift_remove(name);
    let is_tag = |key: &str| walk::list(&schema["properties"][key]["enum"]).len() == 1;
    let (mut object, rest): (Map<_, _>, Map<_, _>) =
        others.into_iter().partition(|(key, _)| is_tag(key));
    object.insert(name.into(), value);
    object.extend(rest);
    Some(object.into())
}

struct Finder<'a> {
    root: &'a Value,
    uses_tried: usize,
    /// How often each definition has been met, buffered and not.
    entered: BTreeMap<(&'a str, bool), usize>,
    sites: Vec<Site>,
}

impl<'a> Finder<'a> {
    fn visit(&mut self, mut schema: &'a Value, mut site: Site) {
        let mut is_new = true;
        loop {
            site.hints.extend(walk::list(&schema["examples"]).iter().cloned());
            site.hints.extend(schema.get("default").cloned());
            let Some(name) = schema.as_object().and_then(walk::target) else { break };
            site.pointer = format!("/$defs/{name}");
            let times = self.entered.entry((name, site.buffered)).or_default();
            is_new = *times == 0 || *times < self.uses_tried && !site.is_inside_itself();
            *times += usize::from(is_new);
            schema = &self.root["$defs"][name];
        }
        match walk::union(schema) {
            Some((keyword, branches)) if is_new => self.visit_union(keyword, branches, &site),
            _ => {
                self.sites.push(site.clone());
                if is_new {
                    self.visit_array(schema, &site);
                    self.visit_object(schema, &site);
                }
            }
        }
    }

    fn visit_union(&mut self, keyword: &str, branches: &'a [Value], site: &Site) {
        let is_enum = branches.iter().filter(|branch| branch["type"] != "null").count() > 1;
        for (index, branch) in branches.iter().enumerate() {
            let mut site = site.below(&[keyword, &index.to_string()]);
            site.buffered |= is_enum;
            site.untagged |= is_enum && keyword == "anyOf";
            self.visit(branch, site);
        }
    }

    fn visit_array(&mut self, schema: &'a Value, site: &Site) {
        let prefix = walk::list(&schema["prefixItems"]);
        for (index, item) in prefix.iter().enumerate() {
            self.visit(item, site.inside(&["prefixItems", &index.to_string()], Place::Item(index)));
        }
        if let Some(items) = schema.get("items")
            && schema["maxItems"] != prefix.len()
        {
            self.visit(items, site.inside(&["items"], Place::Item(prefix.len())));
        }
    }

    fn visit_object(&mut self, schema: &'a Value, site: &Site) {
        for (name, property) in walk::entries(&schema["properties"]) {
            let mut inner = site.inside(&["properties", name], Place::Field(name.clone()));
            inner.grouped |= walk::lists(&schema[walk::IN_OPTION], name);
            self.visit(property, inner);
        }
        for (source, value) in walk::entries(&schema["patternProperties"]) {
            if let Some(key) = pattern::example(source, 1) {
                self.visit(value, site.inside(&["patternProperties", source], Place::Key(key)));
            }
        }
        if let others @ Value::Object(_) = &schema["additionalProperties"] {
            self.visit(others, site.inside(&["additionalProperties"], Place::OtherKey));
        }
    }
}
