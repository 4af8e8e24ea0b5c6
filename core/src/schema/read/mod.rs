//! Reads JSON Schema into [`Shape`]s. No other code looks up a keyword.

mod defaults;
mod dropped;
mod intersect;
mod keywords;
mod node;
mod omissions;

use std::collections::HashMap;
use std::mem::{replace, take};
use std::rc::Rc;

use serde_json::Value;

use self::omissions::{ARGUMENTS, ERROR, OUTPUT, Omission};
use super::problem::Problem;
use super::shape::{Kind, NamedType, Shape, TypeId, Types, View, extend_distinct};
use crate::description::{RawNode, RawSchema, RawType, Schemas, are_equal};

/// The standard library's types that schemars leaves open, by how their ids begin. serde refuses
/// other keys in the structs, and an enum is always one key.
const CLOSED_STRUCTS: [&str; 3] = ["std::time::Duration", "std::time::SystemTime", "Range<"];
const CLOSED_ENUMS: [&str; 2] = ["Result<", "Bound<"];

/// What reading found wrong.
#[derive(Default)]
pub(super) struct Findings {
    pub problems: Vec<Problem>,
    pub warnings: Vec<Problem>,
    /// These are problems for a tool that does not validate its arguments itself.
    unenforced: Vec<Problem>,
}

#[derive(Default)]
pub(super) struct Reader {
    pub types: Types,
    /// Beside each of `types`.
    sources: Vec<Source>,
    /// For each view, the type that was last declared with each id.
    latest: [HashMap<String, TypeId>; 2],
    /// For each view, the types that a schema may leave out, by name.
    remembered: [HashMap<String, TypeId>; 2],
    /// What the references being read name.
    scope: Scope,
    is_input: bool,
    /// The schema was advertised by an earlier release, and is only compared.
    is_stored: bool,
    omissions: Vec<Omission>,
    /// Types that were mentioned and may not have been read yet.
    pending: Vec<TypeId>,
    findings: Findings,
    /// How many shapes merging has copied for this schema.
    copied: usize,
}

/// A tool's input and output, and its error if that has a schema.
pub(super) type Shapes = ([Shape; 2], Option<Shape>);

/// The types of one schema, by their keys in its `$defs`.
type Scope = Rc<HashMap<String, TypeId>>;

struct Source {
    raw: RawNode,
    limits: Vec<Omission>,
    scope: Scope,
    progress: Progress,
    findings: Findings,
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Unread,
    Reading,
    Read,
    /// So is all that it leads to, and it has been searched for a cycle.
    Settled,
}

/// Reads one schema on its own.
pub fn read(raw: &RawSchema, view: View) -> Result<(Shape, Types), Vec<Problem>> {
    Reader::default().only(raw, view)
}

/// Reads a schema as it was advertised, with its `$defs`.
pub fn read_advertised(schema: &Value, view: View) -> Result<(Shape, Types), Vec<Problem>> {
    Reader { is_stored: true, ..Reader::default() }.only(&RawSchema::from_json(schema), view)
}

impl Reader {
    fn only(mut self, raw: &RawSchema, view: View) -> Result<(Shape, Types), Vec<Problem>> {
        let shape = self.root(raw, if view == View::Input { ARGUMENTS } else { OUTPUT });
        let problems = self.findings.problems;
        if problems.is_empty() { Ok((shape, self.types)) } else { Err(problems) }
    }

    /// The findings include those of every named type that the schemas use, each once.
    pub fn read(&mut self, schemas: &Schemas) -> (Shapes, Findings) {
        self.omissions = Omission::parse_lines(&schemas.omissions);
        let both = [self.root(&schemas.input, ARGUMENTS), self.root(&schemas.output, OUTPUT)];
        let error = schemas.error.as_ref().map(|error| self.root(error, ERROR));
        ((both, error), take(&mut self.findings))
    }

    fn root(&mut self, raw: &RawSchema, owner: &str) -> Shape {
        (self.is_input, self.copied) = (owner == ARGUMENTS, 0);
        self.declare(raw);
        let mut root = self.node(&raw.root.schema, &raw.root.inlined, "");
        self.complete(&mut root, owner, "");
        while let Some(id) = self.pending.pop() {
            self.read_type(id);
        }
        for id in self.types.used_by(&root) {
            if replace(&mut self.sources[id].progress, Progress::Settled) != Progress::Settled {
                self.refuse_bare_cycle(id);
            }
            self.findings.extend(&self.sources[id].findings);
        }
        if !self.tool_validates() {
            self.findings.problems.append(&mut self.findings.unenforced);
        }
        root
    }

    /// Schemas share each type on which they agree, with all that it leads to. Two types can have one id.
    fn declare(&mut self, raw: &RawSchema) {
        let view = usize::from(self.is_input);
        let remembered = |name: &String| Some((name.clone(), *self.remembered[view].get(name)?));
        let mut scope = HashMap::from_iter(raw.known.iter().filter_map(remembered));
        let given = HashMap::from_iter(raw.types.iter().map(|it| (&*it.name, it)));
        let by_name = raw.types.iter().map(|it| (it, self.remembered[view].get(&it.name)));
        let by_id = raw.types.iter().map(|it| (it, self.latest[view].get(&it.id)));
        for (RawType { name, .. }, earlier) in by_name.chain(by_id) {
            let same = earlier.and_then(|&it| self.same_types(name, it, &given, &scope));
            scope.extend(same.unwrap_or_default());
        }
        let mut added = Vec::new();
        for RawType { name, id, node, is_remembered } in &raw.types {
            let declared = *scope.entry(name.clone()).or_insert_with(|| {
                let is_taken =
                    |stem: &str| given.contains_key(stem) || raw.known.iter().any(|it| it == stem);
                let name = unnumbered(name, id, is_taken).to_owned();
                self.types.0.push(NamedType { name, id: id.clone(), shape: Shape::default() });
                added.push((node, self.omitted_limits(id)));
                self.types.0.len() - 1
            });
            self.latest[view].insert(id.clone(), declared);
            self.remembered[view].extend(is_remembered.then(|| (name.clone(), declared)));
        }
        self.scope = scope.into();
        self.sources.extend(added.into_iter().map(|(raw, limits)| Source {
            raw: raw.clone(),
            limits,
            scope: self.scope.clone(),
            progress: Progress::Unread,
            findings: Findings::default(),
        }));
    }

    /// If the given type `name` is `earlier`, pairs each type that the one leads to with the other's.
    /// `paired` has those that are settled already.
    fn same_types(
        &self,
        name: &str,
        earlier: TypeId,
        given: &HashMap<&str, &RawType>,
        paired: &HashMap<String, TypeId>,
    ) -> Option<HashMap<String, TypeId>> {
        let (mut found, mut pending) = (HashMap::new(), vec![(name.to_owned(), earlier)]);
        while let Some((name, earlier)) = pending.pop() {
            if let Some(&settled) = paired.get(&name).or(found.get(&name)) {
                (settled == earlier).then_some(())?;
                continue;
            }
            let (RawType { id, node, .. }, Source { raw, limits, scope, .. }) =
                (given.get(&*name)?, &self.sources[earlier]);
            let mut pair = |old: &str, new: &str| {
                let old = scope.get(&node::key_in(old));
                old.map(|&old| pending.push((node::key_in(new), old))).is_some()
            };
            // Only limits and titles are read from the inlined form, which not every schema needs.
            let is_same = self.types[earlier].id == *id
                && *limits == self.omitted_limits(id)
                && are_equal(&raw.schema, &node.schema, &mut pair)
                && (raw.inlined.is_null()
                    || node.inlined.is_null()
                    || are_equal(&raw.inlined, &node.inlined, &mut |_, _| true));
            found.insert(name, is_same.then_some(earlier)?);
        }
        Some(found)
    }

    fn read_type(&mut self, id: TypeId) {
        if self.sources[id].progress != Progress::Unread {
            return;
        }
        self.sources[id].progress = Progress::Reading;
        let NamedType { name, id: path, .. } = self.types[id].clone();
        let raw = self.sources[id].raw.clone();
        let outer =
            (take(&mut self.findings), replace(&mut self.scope, self.sources[id].scope.clone()));
        let mut shape = self.node(&raw.schema, &raw.inlined, &name);
        let mut closed = CLOSED_STRUCTS.iter().filter(|_| self.is_input).chain(&CLOSED_ENUMS);
        if closed.any(|start| path.starts_with(start)) {
            self.allow_others(&mut shape, &Kind::Never.into());
        }
        self.complete(&mut shape, &path, &name);
        self.types.0[id].shape = shape;
        self.sources[id].findings = replace(&mut self.findings, outer.0);
        self.scope = outer.1;
        self.sources[id].progress = Progress::Read;
    }

    /// Adds what schemars leaves out of a type or of a tool's own schema.
    fn complete(&mut self, shape: &mut Shape, owner: &str, path: &str) {
        self.apply_omissions(shape, owner, path);
        if self.is_input && !self.is_stored {
            self.check_defaults(shape, path);
        }
    }

    /// Replaces a name by a copy of what it stands for.
    fn open(&mut self, mut shape: Shape) -> Shape {
        while let Kind::Named(id) = shape.kind {
            self.read_type(id);
            self.refuse_bare_cycle(id);
            if self.sources[id].progress == Progress::Reading {
                self.findings.problems.push(holds_itself(&self.types[id].name));
                return Kind::Never.into();
            }
            self.findings.extend(&self.sources[id].findings);
            shape = self.types[id].shape.clone().annotated(shape.annotations);
        }
        shape
    }

    /// A type that can be itself, with no array or object between, sends serde into endless
    /// recursion. It is emptied, so that nothing here follows it there.
    fn refuse_bare_cycle(&mut self, id: TypeId) {
        let (_, names) = self.types.alternatives_and_names(&self.types[id].shape);
        if names.contains(&id) {
            self.sources[id].findings.problems.push(holds_itself(&self.types[id].name));
            self.types.0[id].shape = Kind::Never.into();
        }
    }

    fn report(&mut self, path: &str, message: impl Into<String>, fix: impl Into<String>) {
        extend_distinct(&mut self.findings.problems, [Problem::new(path, message, fix)]);
    }
}

impl Findings {
    fn extend(&mut self, other: &Self) {
        extend_distinct(&mut self.problems, other.problems.iter().cloned());
        extend_distinct(&mut self.warnings, other.warnings.iter().cloned());
        extend_distinct(&mut self.unenforced, other.unenforced.iter().cloned());
    }
}

fn holds_itself(name: &str) -> Problem {
    Problem::new(
        name,
        "a type that holds itself with no field or list between, so that reading it would never end",
        "put the inner value in a named field",
    )
}

/// schemars calls the second `Item` that it meets `Item2`. The id tells that from a `Point2`.
fn unnumbered<'a>(name: &'a str, id: &str, is_taken: impl Fn(&str) -> bool) -> &'a str {
    let path = id.split('<').next().unwrap_or_default();
    let letters = name.trim_end_matches(|c: char| c.is_ascii_digit()).len();
    let mut stems = (letters..name.len()).rev().map(|end| &name[..end]);
    stems.find(|stem| is_taken(stem)).filter(|_| !path.ends_with(name)).unwrap_or(name)
}
