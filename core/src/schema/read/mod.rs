//! Reads JSON Schema into [`Shape`]s. No other code looks up a keyword.

mod defaults;
mod intersect;
mod keywords;
mod node;
mod omissions;

use std::collections::HashMap;

use serde_json::Value;

pub(super) use self::omissions::Omission;
use super::problem::Problem;
use super::shape::{Kind, NamedType, Shape, TypeId, Types, View, extend_distinct};
use crate::description::{RawNode, RawSchema, RawType};

/// The standard library's types that schemars leaves open, by how their ids begin. serde refuses
/// other keys in the structs, and an enum is always one key.
const CLOSED_STRUCTS: [&str; 3] = ["std::time::Duration", "std::time::SystemTime", "Range<"];
const CLOSED_ENUMS: [&str; 2] = ["Result<", "Bound<"];

/// What reading found wrong.
#[derive(Clone, Default)]
pub struct Findings {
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
    /// For each view, the types that the schema being read can name.
    scopes: [HashMap<String, TypeId>; 2],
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

struct Source {
    raw: RawNode,
    progress: Progress,
    findings: Findings,
}

#[derive(Clone, Copy, PartialEq)]
enum Progress {
    Unread,
    Reading,
    Read,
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
        let (shape, Findings { problems, .. }) = self.read(raw, view, &[]);
        if problems.is_empty() { Ok((shape, self.types)) } else { Err(problems) }
    }

    /// The findings include those of every named type that the schema uses.
    pub fn read(
        &mut self,
        raw: &RawSchema,
        view: View,
        omissions: &[Omission],
    ) -> (Shape, Findings) {
        (self.is_input, self.copied, self.omissions) = (view == View::Input, 0, omissions.to_vec());
        self.declare(&raw.types);
        let mut root = self.node(&raw.root.schema, &raw.root.inlined, "");
        let owner = if self.is_input { omissions::ARGUMENTS } else { omissions::OUTPUT };
        self.complete(&mut root, owner, "");
        while let Some(id) = self.pending.pop() {
            self.read_type(id);
        }
        let mut findings = std::mem::take(&mut self.findings);
        for id in self.types.used_by(&root) {
            self.refuse_bare_cycle(id);
            findings.extend(&self.sources[id].findings);
        }
        if !self.tool_validates() {
            findings.problems.append(&mut findings.unenforced);
        }
        (root, findings)
    }

    fn scope(&mut self) -> &mut HashMap<String, TypeId> {
        &mut self.scopes[usize::from(self.is_input)]
    }

    /// Schemas share their types for as long as they agree on what each name means.
    fn declare(&mut self, types: &[RawType]) {
        let scope = &self.scopes[usize::from(self.is_input)];
        let differs = |raw: &RawType| {
            let known = scope.get(&raw.name);
            known.is_some_and(|&id| self.types[id].id != raw.id || self.sources[id].raw != raw.node)
        };
        if types.iter().any(differs) {
            self.scope().clear();
        }
        for RawType { name, id, node } in types {
            let next = self.sources.len();
            if *self.scope().entry(name.clone()).or_insert(next) == next {
                let key = name.replace(|c: char| !c.is_alphanumeric(), "_");
                let name = unnumbered(name, id, types).to_owned();
                self.types.0.push(NamedType { key, name, id: id.clone(), shape: Shape::default() });
                let findings = Findings::default();
                self.sources.push(Source {
                    raw: node.clone(),
                    progress: Progress::Unread,
                    findings,
                });
            }
        }
    }

    fn read_type(&mut self, id: TypeId) {
        if self.sources[id].progress != Progress::Unread {
            return;
        }
        self.sources[id].progress = Progress::Reading;
        let (raw, NamedType { key, id: path, .. }) =
            (self.sources[id].raw.clone(), self.types[id].clone());
        let outer = std::mem::take(&mut self.findings);
        let mut shape = self.node(&raw.schema, &raw.inlined, &key);
        let mut closed = CLOSED_STRUCTS.iter().filter(|_| self.is_input).chain(&CLOSED_ENUMS);
        if closed.any(|start| path.starts_with(start)) {
            self.allow_others(&mut shape, &Kind::Never.into());
        }
        self.complete(&mut shape, &path, &key);
        self.types.0[id].shape = shape;
        self.sources[id].findings = std::mem::replace(&mut self.findings, outer);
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
                self.findings.problems.push(holds_itself(&self.types[id].key));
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
        let (mut seen, mut pending) = (Vec::new(), vec![&self.types[id].shape]);
        while let Some(shape) = pending.pop() {
            match &shape.kind {
                Kind::Union(_, branches) => pending.extend(branches),
                Kind::Named(inner) if !seen.contains(inner) => {
                    seen.push(*inner);
                    pending.push(&self.types[*inner].shape);
                }
                _ => {}
            }
        }
        if seen.contains(&id) {
            self.sources[id].findings.problems.push(holds_itself(&self.types[id].key));
            self.types.0[id].shape = Kind::Never.into();
        }
    }

    fn report(&mut self, path: &str, message: impl Into<String>, fix: impl Into<String>) {
        extend_distinct(&mut self.findings.problems, [Problem::new(path, message, fix)]);
    }
}

impl Findings {
    pub fn extend(&mut self, other: &Self) {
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
fn unnumbered<'a>(name: &'a str, id: &str, types: &[RawType]) -> &'a str {
    let path = id.split('<').next().unwrap_or_default();
    let letters = name.trim_end_matches(|c: char| c.is_ascii_digit()).len();
    let mut stems = (letters..name.len()).rev().map(|end| &name[..end]);
    let is_taken = |stem: &&str| types.iter().any(|other| other.name == *stem);
    stems.find(is_taken).filter(|_| !path.ends_with(name)).unwrap_or(name)
}
