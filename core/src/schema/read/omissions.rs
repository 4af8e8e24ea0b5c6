//! Applies what the macros found in a type's source and schemars leaves out.

use serde::Deserialize;
use serde_json::Value;

use super::Reader;
use super::keywords::Limits;
use crate::description::AS_STRING;
use crate::plan::Spelling;
use crate::schema::limits::{Bounds, Text};
use crate::schema::problem::Problem;
use crate::schema::shape::{Kind, Object, Property, Shape, Style, extend_distinct};

/// The owners that are no named type.
pub(super) const ARGUMENTS: &str = "(input)";
pub(super) const OUTPUT: &str = "(output)";
const ANY: &str = "(any)";

/// macros/src/omissions/line.rs writes these, with their fields in this order.
#[derive(Clone, Deserialize)]
pub struct Omission {
    /// The path of the type. `*` stands for any modules that a macro puts around it. After a
    /// `<` come the paths of the type arguments that this depends on.
    owner: String,
    /// From the owner to the place that this is about.
    route: Vec<Step>,
    what: Omitted,
}

#[derive(Clone, Deserialize)]
enum Step {
    Field(String),
    Index(usize),
    Item,
    MapKey,
    MapValue,
    /// The variant that has this value under this key.
    Tag(String, String),
    Untagged(String),
}

#[derive(Clone, Deserialize)]
enum Omitted {
    /// A limit by its name, such as `length`, with its keywords if their values could be worked out.
    Limit {
        name: String,
        keywords: Option<Value>,
        is_binding: bool,
        /// No run of schemars shows it, whatever its type.
        is_dropped: bool,
    },
    /// The key and value that `#[serde(tag)]` adds to a struct.
    StructTag(String, String),
    /// The fields of a flattened `Option`, each with whether it has a default.
    Group(Vec<(String, bool)>),
    /// A field's default, with null for a part that no limit applies to and false for an unknown one.
    Default(String, Value),
    /// A map or a set. A map may be flattened, and may take only the listed keys.
    Collection {
        spelling: Spelling,
        is_flattened: bool,
        keys: Option<Vec<String>>,
    },
    /// A schema or a reader that was written by hand.
    OwnSchema,
    OwnReader,
    /// A field's `deserialize_with`, or an adapter.
    FieldReader,
    /// An adapter reads this, and tries a union's branches in turn.
    Attempts,
    /// An internally tagged variant holds a `serde_json::Value`.
    AnyKeys,
    /// A field of this name, or with "$" of any, has a `length` in source that may not have been read.
    UnreadLimit(String),
    /// A key or an enum's value, and another that serde takes for it.
    Alias(String, String),
    /// The name and docs of each number of an enum, in order.
    Numbered(Vec<String>),
    Secret,
    /// An `Option<Option<T>>`.
    Patch,
    /// A rule of garde or validator that the checker cannot enforce.
    Unenforced(String),
    /// The tool sees to such rules itself.
    Validates,
    /// serde cannot read this as schemars describes it.
    Unreadable {
        message: String,
        fix: String,
    },
}

impl Omission {
    pub fn parse_lines(lines: &str) -> Vec<Self> {
        let parse =
            |line| serde_json::from_str(line).expect("the macros have the runtime's version");
        lines.lines().map(parse).collect()
    }

    /// Those that hold for a schema that is neither the input nor the output.
    pub fn of_types(all: &[Self]) -> Vec<Self> {
        all.iter().filter(|it| it.owner != OUTPUT).cloned().collect()
    }

    fn is_about(&self, id: &str) -> bool {
        let (path, given) = id.split_once('<').unwrap_or((id, ""));
        let (owner, wanted) = self.owner.split_once('<').unwrap_or((&self.owner, ""));
        let mut given = given.split(['<', '>', ',']).map(str::trim);
        is_path_of(owner, path)
            && wanted.split_terminator(',').all(|argument| given.any(|it| is_path_of(argument, it)))
    }
}

fn is_path_of(owner: &str, path: &str) -> bool {
    match owner.split_once("::*") {
        Some((module, name)) => path.starts_with(module) && path.ends_with(name),
        // A hand-written schema's id is mostly its bare name.
        None if !path.contains("::") => owner.rsplit("::").next() == Some(path),
        None => path == owner,
    }
}

impl Reader {
    pub(super) fn apply_omissions(&mut self, shape: &mut Shape, owner: &str, path: &str) {
        let own = self
            .omissions
            .iter()
            .filter(|it| [owner, ANY].contains(&&*it.owner) || it.is_about(owner));
        let mut own: Vec<_> = own.cloned().collect();
        // These depend on what the others add.
        own.sort_by_key(|it| {
            matches!(it.what, Omitted::Default(..) | Omitted::UnreadLimit(_) | Omitted::Alias(..))
        });
        own.iter().for_each(|it| self.follow(shape, &it.route, &it.what, path));
    }

    /// A route ends early at another named type, which has omissions of its own.
    fn follow(&mut self, shape: &mut Shape, route: &[Step], what: &Omitted, path: &str) {
        let Some((step, rest)) = route.split_first() else { return self.apply(shape, what, path) };
        match (step, &mut shape.kind) {
            (Step::Untagged(name), _)
                if shape
                    .annotations
                    .variant
                    .as_ref()
                    .is_some_and(|it| it == name || it.is_empty()) =>
            {
                self.follow(shape, rest, what, path);
            }
            (_, Kind::Union(_, branches)) => {
                branches.iter_mut().for_each(|it| self.follow(it, route, what, path))
            }
            (Step::Tag(key, value), Kind::Object(object))
                if object.tags().any(|it| it.0 == key && it.1 == value) =>
            {
                self.follow(shape, rest, what, path);
            }
            (Step::Field(name), Kind::Object(object)) => {
                if let Some(Property { name, shape, .. }) = field(object, name) {
                    self.follow(shape, rest, what, &format!("{path}.{name}"));
                }
            }
            (Step::MapValue, Kind::Object(object)) => {
                let listed = object
                    .properties
                    .iter_mut()
                    .filter(|_| object.is_plain_map)
                    .map(|it| &mut it.shape);
                let values = object
                    .patterns
                    .iter_mut()
                    .map(|it| &mut it.1)
                    .chain(&mut object.others)
                    .chain(listed);
                for value in values.filter(|it| it.kind != Kind::Never) {
                    self.follow(value, rest, what, &format!("{path}.*"));
                }
            }
            (Step::MapKey, Kind::Object(object)) => match what {
                Omitted::Limit { .. } => self.limit_keys(object, what, path),
                Omitted::Alias(..) | Omitted::Unenforced(_) => self.apply(shape, what, path),
                _ => {}
            },
            (Step::Index(at), Kind::Array(array)) if *at < array.prefix.len() => {
                self.follow(&mut array.prefix[*at], rest, what, &format!("{path}[{at}]"));
            }
            (Step::Item, Kind::Array(array)) => {
                array
                    .items
                    .iter_mut()
                    .for_each(|it| self.follow(it, rest, what, &format!("{path}[]")));
            }
            _ => {}
        }
    }

    fn apply(&mut self, shape: &mut Shape, what: &Omitted, path: &str) {
        let reading = &mut shape.annotations.reading;
        reading.is_custom |= matches!(what, Omitted::OwnReader | Omitted::FieldReader);
        match (what, &mut shape.kind) {
            (Omitted::Limit { .. }, _) => self.limit(shape, what, false, path),
            (Omitted::Secret, _) => reading.is_secret = true,
            (Omitted::Patch, _) => reading.is_patch = true,
            (Omitted::FieldReader, _) => {}
            (Omitted::Unenforced(rule), _) => self.unenforced(rule, path),
            (Omitted::Alias(name, alias), Kind::Literals(values))
                if self.is_input && values.iter().any(|it| it == name) =>
            {
                extend_distinct(&mut reading.aliases, [(name.clone(), alias.clone())]);
            }
            (Omitted::Numbered(names), Kind::Literals(values)) if names.len() == values.len() => {
                for (value, name) in values.iter().zip(names) {
                    shape.annotations.describe(&format!("{value}: {name}"));
                }
            }
            (Omitted::Unreadable { message, fix }, _) if self.is_input => {
                self.report(path, message, fix)
            }
            (Omitted::OwnReader, Kind::Union(style @ Style::Untagged, _)) => *style = Style::Choice,
            (Omitted::Attempts, &mut Kind::Named(id)) => {
                self.read_type(id);
                let mut adapter = std::mem::take(&mut self.types.0[id].shape);
                self.apply(&mut adapter, what, path);
                self.types.0[id].shape = adapter;
            }
            (Omitted::Attempts, Kind::Union(style @ Style::Choice, branches))
                if branches.iter().all(|it| it.kind != Kind::Null) =>
            {
                *style = Style::Untagged
            }
            (_, Kind::Union(_, branches)) => {
                branches.iter_mut().for_each(|it| self.apply(it, what, path))
            }
            (Omitted::Collection { spelling, .. }, Kind::Array(array)) => {
                array.spelling = *spelling
            }
            (_, Kind::Object(object)) => self.apply_to_object(object, what, path),
            _ => {}
        }
    }

    fn apply_to_object(&mut self, object: &mut Object, what: &Omitted, path: &str) {
        match what {
            Omitted::StructTag(key, name) if !self.is_input && object.property(key).is_none() => {
                let tag = Kind::Literals(vec![name.as_str().into()]).into();
                object.properties.insert(0, Property::new(key, tag, true));
            }
            _ if !self.is_input => {}
            Omitted::UnreadLimit(field) => {
                let is_unread =
                    |it: &Object| it.is_map() && !it.is_plain_map && it.properties.is_empty();
                for Property { name, shape, .. } in &object.properties {
                    if (field == "$" || is_spelt_like(name, field))
                        && self
                            .opened_alternatives(shape)
                            .iter()
                            .filter_map(Shape::as_object)
                            .any(is_unread)
                    {
                        self.report(
                            &format!("{path}.{name}"),
                            "schemars drops `length` on a map, and a macro hides this one's source",
                            "put the limit on a newtype around the map, outside the macro",
                        );
                    }
                }
            }
            Omitted::Alias(name, alias) => self.alias(object, name, alias, path),
            Omitted::Group(fields) => group(object, fields),
            Omitted::Default(name, default) => {
                if let Some(property) = field(object, name) {
                    self.check_default(property, default, path);
                }
            }
            Omitted::Collection { spelling, is_flattened, keys } => {
                (object.spelling, object.is_plain_map) = (*spelling, !is_flattened);
                // schemars lists a map's keys only for an enum with no docs on its variants.
                if let Some(keys) = keys.as_ref().filter(|_| !object.is_closed())
                    && let Some(value) = object.others.replace(Kind::Never.into())
                {
                    object
                        .properties
                        .extend(keys.iter().map(|key| Property::new(key, value.clone(), false)));
                }
                for property in &mut object.properties {
                    property.is_variant |= keys.iter().flatten().any(|key| *key == property.name);
                }
            }
            // A hand-written `{ "type": "object" }` stands for any object, and not for an empty struct.
            Omitted::OwnSchema if !object.properties.is_empty() || object.is_map() => {}
            Omitted::OwnSchema | Omitted::AnyKeys => _ = object.others.get_or_insert_default(),
            _ => {}
        }
    }

    /// serde gives a key to the first field that has it as a name or as an alias.
    fn alias(&mut self, object: &mut Object, name: &str, alias: &str, path: &str) {
        let position = |key| object.properties.iter().position(|it| it.name == key);
        match (position(name), position(alias)) {
            (Some(own), None) => {
                extend_distinct(&mut object.properties[own].aliases, [alias.into()])
            }
            (Some(own), Some(other)) if own < other => self.report(
                &format!("{path}.{alias}"),
                format!("serde reads this key as `{name}`, which has it as an alias"),
                "remove the alias, or rename one of them",
            ),
            _ => {}
        }
    }

    fn unenforced(&mut self, rule: &str, path: &str) {
        let problem = Problem::new(
            path,
            format!("the rule `{rule}` cannot be put in a schema here, so nothing enforces it"),
            "call `.validate()` in the tool, or check the rule there and write \
             `#[webmcp_tool(allow(unenforced_rule))]`",
        );
        extend_distinct(&mut self.findings.unenforced, self.is_input.then_some(problem));
    }

    pub(super) fn tool_validates(&self) -> bool {
        self.omissions.iter().any(|it| matches!(it.what, Omitted::Validates))
    }

    /// Of a key's limits, schemars keeps only the pattern.
    fn limit_keys(&mut self, object: &mut Object, what: &Omitted, path: &str) {
        let number =
            matches!(what, Omitted::Limit { name, .. } if name == "range").then(Bounds::default);
        let keys = object
            .keys
            .get_or_insert_with(|| Kind::Text(Box::new(Text { number, ..Text::default() })).into());
        self.limit(keys, what, true, &format!("{path}.*"));
    }

    /// Enforces a limit that schemars may have dropped, or says why it cannot be.
    fn limit(&mut self, shape: &mut Shape, what: &Omitted, is_key: bool, path: &str) {
        let Omitted::Limit { name, keywords, is_binding, is_dropped } = what else { return };
        let (word, depth) = (name.trim_start_matches("inner "), name.matches("inner ").count());
        let mut targets = self.opened_alternatives(shape);
        let is_union = targets.len() > 1
            && targets.iter().any(|it| *is_dropped || it.annotations.variant.is_some());
        let says = |keyword: &str| keywords.as_ref().is_some_and(|it| it.get(keyword).is_some());
        for _ in 0..depth {
            let items = targets
                .into_iter()
                .filter_map(|it| if let Kind::Array(array) = it.kind { array.items } else { None });
            targets = items
                .collect::<Vec<_>>()
                .iter()
                .flat_map(|it| self.opened_alternatives(it))
                .collect();
        }
        let applies = targets.iter().any(|target| match (word, &target.kind) {
            ("range", Kind::Text(text)) => text.number.is_some() || says(AS_STRING),
            ("range", Kind::Literals(values)) => values[0].is_number(),
            ("range", kind) => matches!(kind, Kind::Number(_)),
            ("length", Kind::Array(_)) => true,
            ("length", Kind::Object(object)) => object.is_map() || object.is_plain_map,
            (_, Kind::Literals(values)) => values[0].is_string(),
            (_, kind) => matches!(kind, Kind::Text(_)),
        });
        // On a string or a list, say, it could mean either. A list that may be sent as its one item
        // is within any `max`.
        let kinds: Vec<_> = targets.iter().map(|it| std::mem::discriminant(&it.kind)).collect();
        let is_mixed = is_union && word == "length" && kinds.iter().any(|it| *it != kinds[0]);
        let fits_one = says("maxItems")
            && !says("maxLength")
            && keywords.as_ref().is_some_and(|it| it["minItems"].as_u64() <= Some(1));
        let applies = applies && (!is_mixed || fits_one);
        let was_dropped =
            *is_dropped || is_key || is_union || targets.iter().any(|it| it.as_object().is_some());
        match keywords {
            Some(keywords) if applies && was_dropped => {
                let limits: Limits = self.nested_limits(keywords, path);
                self.narrow(shape, &limits, path);
            }
            _ if !self.is_input || applies && !was_dropped => {}
            _ if !is_binding && matches!(word, "format" | "number") => {}
            _ if !is_binding => self.unenforced(word, path),
            _ if applies => self.report(
                path,
                format!("schemars drops `{word}` on this type, and its value cannot be read from the source"),
                "write the value as a literal, or as a `const` that is one",
            ),
            _ => self.report(
                path,
                format!("`{word}` does not apply to this type, so it would not be enforced"),
                "put it on the string, number or list that it is meant for, or check the rule in the tool",
            ),
        }
    }

    /// Without null.
    fn opened_alternatives(&mut self, shape: &Shape) -> Vec<Shape> {
        let shape = self.open(shape.clone());
        match &shape.kind {
            Kind::Union(_, branches) => {
                branches.iter().flat_map(|it| self.opened_alternatives(it)).collect()
            }
            Kind::Null => Vec::new(),
            _ => vec![shape],
        }
    }
}

/// The macros cannot tell whether a `rename_all` under another crate's feature applies.
fn field<'a>(object: &'a mut Object, name: &str) -> Option<&'a mut Property> {
    let alike = object.properties.iter_mut().filter(|it| is_spelt_like(&it.name, name));
    alike.min_by_key(|it| it.name != name)
}

/// The source has a field's name before `rename_all`.
pub(super) fn is_spelt_like(key: &str, field: &str) -> bool {
    let letters = |name: &str| name.to_lowercase().replace(['_', '-'], "");
    letters(key) == letters(field)
}

/// serde turns half of a flattened `Option` into `None`, so each field must bring the required ones.
fn group(object: &mut Object, fields: &[(String, bool)]) {
    let is_needed = |(name, has_default): &&(String, bool)| {
        !has_default && object.property(name).is_some_and(|it| !it.shape.has_null_branch())
    };
    let needed: Vec<&String> = fields.iter().filter(is_needed).map(|(name, _)| name).collect();
    for property in
        object.properties.iter_mut().filter(|it| fields.iter().any(|(name, _)| *name == it.name))
    {
        let others =
            needed.iter().filter(|name| ***name != property.name).map(|name| (*name).clone());
        extend_distinct(&mut property.needs, others);
        property.leads_group |= needed.first() == Some(&&property.name);
    }
}
