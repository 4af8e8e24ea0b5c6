//! Applies what the macros found in a type's source and schemars leaves out.

use std::mem::{replace, take};

use serde::Deserialize;
use serde_json::Value;

use super::dropped::Limit;
use super::{Findings, Reader};
use crate::plan::Spelling;
use crate::schema::problem::Problem;
use crate::schema::shape::{Kind, Object, Property, Shape, Style, extend_distinct};

/// The owners that are no named type.
pub(super) const ARGUMENTS: &str = "(input)";
pub(super) const OUTPUT: &str = "(output)";
pub(super) const ERROR: &str = "(error)";
const ANY: &str = "(any)";

/// macros/src/omissions/line.rs writes these, with their fields in this order.
#[derive(Clone, PartialEq, Deserialize)]
pub(super) struct Omission {
    /// The path of the type. `*` stands for any modules that a macro puts around it. After a
    /// `<` come the type arguments, each as the paths of which one is in its id, with `|` between.
    owner: String,
    /// From the owner to the place that this is about.
    route: Vec<Step>,
    what: Omitted,
}

#[derive(Clone, PartialEq, Deserialize)]
enum Step {
    Field(String),
    /// A position and the tuple's length, as it is read and as it is written.
    Index([Option<(usize, usize)>; 2]),
    Item,
    MapKey,
    MapValue,
    /// The variant that has this value under this key.
    Tag(String, String),
    Untagged(String),
}

#[derive(Clone, PartialEq, Deserialize)]
enum Omitted {
    Limit(Limit),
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
    /// The macros could not follow the type here. It may be any whose owner begins with `suspects`,
    /// or, if it is inline, any named type.
    Lost {
        suspects: String,
        is_inline: bool,
    },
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

    fn is_about(&self, id: &str) -> bool {
        let (path, mut given) = id.split_once('<').unwrap_or((id, ""));
        let (owner, wanted) = self.owner.split_once('<').unwrap_or((&self.owner, ""));
        // An id has nothing between its arguments, so only the last one's end can be seen.
        let is_given = |(from_last, paths): (usize, &str)| {
            let ends = paths
                .rsplit('|')
                .filter_map(|it| it.rsplit('*').next())
                .flat_map(|it| given.match_indices(it));
            let mut rests = ends.map(|(at, path)| &given[at + path.len()..]);
            let goes_on = |rest: &str| rest.starts_with(|c: char| c.is_alphanumeric() || c == '_');
            let rest = rests.find(|rest| from_last > 1 || !goes_on(rest));
            rest.inspect(|rest| given = rest).is_some() || paths.is_empty()
        };
        is_path_of(owner, path)
            && (1..=wanted.matches(',').count()).rev().zip(wanted.split(',')).all(is_given)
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
    /// Two types with one id and one schema may still differ in these.
    pub(super) fn omitted_limits(&self, id: &str) -> Vec<Omission> {
        let limits = self.omissions.iter().filter(|it| matches!(it.what, Omitted::Limit(_)));
        limits.filter(|it| it.is_about(id)).cloned().collect()
    }

    pub(super) fn apply_omissions(&mut self, shape: &mut Shape, owner: &str, path: &str) {
        let owner = &*owner.replace("r#", "");
        let is_own = |it: &&Omission| it.owner == owner || it.owner == ANY || it.is_about(owner);
        let mut own = Vec::from_iter(self.omissions.iter().filter(is_own).cloned());
        // These depend on what the others add.
        own.sort_by_key(|it| match it.what {
            Omitted::Lost { .. } => 2,
            Omitted::Default(..) | Omitted::UnreadLimit(_) | Omitted::Alias(..) => 1,
            _ => 0,
        });
        own.iter().for_each(|it| self.follow(shape, &it.route, &it.what, path));
    }

    /// A route ends early at another named type, which has omissions of its own.
    fn follow(&mut self, shape: &mut Shape, route: &[Step], what: &Omitted, path: &str) {
        let Some((step, rest)) = route.split_first() else { return self.apply(shape, what, path) };
        let variant = shape.annotations.variant.as_deref();
        match (step, &mut shape.kind) {
            (Step::Untagged(name), _) if variant.is_some_and(|it| it == name || it.is_empty()) => {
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
                let Object { properties, patterns, others, is_plain_map, .. } = &mut **object;
                let listed =
                    properties.iter_mut().filter(|_| *is_plain_map).map(|it| &mut it.shape);
                let values = patterns.iter_mut().map(|it| &mut it.1).chain(others).chain(listed);
                for value in values.filter(|it| it.kind != Kind::Never) {
                    self.follow(value, rest, what, &format!("{path}.*"));
                }
            }
            (Step::MapKey, Kind::Object(object)) => match what {
                Omitted::Limit(limit) => self.limit_keys(object, limit, path),
                Omitted::Alias(..) | Omitted::Unenforced(_) | Omitted::Unreadable { .. } => {
                    self.apply(shape, what, path)
                }
                _ => {}
            },
            (Step::Index([read, written]), Kind::Array(array)) => {
                if let Some((at, length)) = if self.is_input { *read } else { *written }
                    && length == array.prefix.len()
                    && let Some(item) = array.prefix.get_mut(at)
                {
                    self.follow(item, rest, what, &format!("{path}[{at}]"));
                }
            }
            (Step::Item, Kind::Array(array)) => {
                if let Some(item) = &mut array.items {
                    self.follow(item, rest, what, &format!("{path}[]"));
                }
            }
            _ => {}
        }
    }

    fn apply(&mut self, shape: &mut Shape, what: &Omitted, path: &str) {
        let reading = &mut shape.annotations.reading;
        reading.is_custom |= matches!(what, Omitted::OwnReader | Omitted::FieldReader);
        match (what, &mut shape.kind) {
            (Omitted::Limit(limit), _) => self.limit(shape, limit, false, path),
            (Omitted::Secret, _) => reading.is_secret = true,
            (Omitted::Patch, _) => reading.is_patch = true,
            (Omitted::FieldReader, _) => {}
            (Omitted::Lost { suspects, is_inline }, _) if self.is_input => {
                self.refuse_lost(shape, suspects, *is_inline, path)
            }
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
                let mut adapter = take(&mut self.types.0[id].shape);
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
            Omitted::UnreadLimit(field) => self.refuse_unread(object, field, path),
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
                    let listed = keys.iter().map(|key| Property::new(key, value.clone(), false));
                    object.properties.extend(listed);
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

    /// Stops if a type that may be written here, or anywhere inside, has a limit that is missing.
    fn refuse_lost(&mut self, shape: &Shape, suspects: &str, is_inline: bool, path: &str) {
        if shape.as_named().is_some() {
            return;
        }
        let mut unseen = shape.clone();
        if let Kind::Object(object) = &mut unseen.kind {
            object.properties.retain(|it| !was_walked(&it.shape));
        }
        let may_be_here = |it: &&Omission| {
            (it.owner.starts_with(suspects) || is_inline && !it.owner.starts_with('('))
                && matches!(
                    it.what,
                    Omitted::Limit(_)
                        | Omitted::Default(..)
                        | Omitted::Unreadable { .. }
                        | Omitted::Unenforced(_)
                )
        };
        let possible = Vec::from_iter(self.omissions.iter().filter(may_be_here).cloned());
        if !shape.as_object().is_some_and(|it| it.is_plain_map)
            && possible.iter().any(|it| self.is_missing(&unseen, it))
        {
            return self.report(
                path,
                "schemars may have dropped a limit here, in a type that cannot be followed in the source",
                "write the type's own name, inside only the standard library's containers, or give it \
                 a schema of its own: a named struct, with no `flatten`, `inline` or `transparent`",
            );
        }
        shape.children().into_iter().for_each(|it| self.refuse_lost(it, suspects, false, path));
    }

    /// Tries an omission on a copy. One with no route meets every shape, so its faults say nothing.
    fn is_missing(&mut self, shape: &Shape, Omission { route, what, .. }: &Omission) -> bool {
        let (mut tried, outer) = (shape.clone(), take(&mut self.findings));
        self.follow(&mut tried, route, what, "");
        let Findings { problems, unenforced, .. } = replace(&mut self.findings, outer);
        let has_fault = !problems.is_empty() || !unenforced.is_empty() && !self.tool_validates();
        tried != *shape || has_fault && !route.is_empty()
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

    pub(super) fn unenforced(&mut self, rule: &str, path: &str) {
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
}

/// Only the macros can tell that a map is plain, so they have seen the field that holds one.
fn was_walked(shape: &Shape) -> bool {
    shape.as_object().is_some_and(|it| it.is_plain_map)
        || shape.children().into_iter().any(was_walked)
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
    let is_member = |it: &&mut Property| fields.iter().any(|(name, _)| *name == it.name);
    for property in object.properties.iter_mut().filter(is_member) {
        let others = needed.iter().copied().filter(|&name| *name != property.name);
        extend_distinct(&mut property.needs, others.cloned());
        property.leads_group |= needed.first() == Some(&&property.name);
    }
}
