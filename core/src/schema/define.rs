//! Defines a toolset, for the CLI, the servers and a Rust frontend alike.

use serde::{Deserialize, Serialize};

use super::compile::Compiler;
use super::problem::Problem;
use super::read::{Findings, Reader, Shapes};
use super::shape::{Kind, Property, Shape, Types, View};
use super::signature;
use super::write::{Defs, Lister, Listing, needs_wrapping};
use crate::description::{ResultForm, Schemas, ToolDescription};
use crate::plan::{Plan, Roots};

/// Everything that is derived from a toolset's types. What has a fault is left out.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Definitions {
    pub tools: Vec<Definition>,
    pub state: Option<StateShapes>,
    pub types: Types,
    pub defs: Defs,
    /// Its `tools` are in the order of those above.
    pub plan: Plan,
    pub faults: Vec<Fault>,
    /// What works, but not as its author may expect.
    pub warnings: Vec<Fault>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Definition {
    /// Its position in `toolset!`.
    pub index: usize,
    pub listing: Listing,
    /// Agents get the output as `{ "result": output }`.
    pub wrapped: bool,
    pub form: ResultForm,
    pub input: Shape,
    /// Bare, even if `wrapped`.
    pub output: Shape,
    pub error: Option<Shape>,
    /// An argument's values are listed at run time.
    pub has_choices: bool,
}

impl Definition {
    /// Each of its shapes, by name.
    pub fn parts(&self) -> Vec<(&'static str, &Shape)> {
        let error = self.error.iter().map(|error| ("error", error));
        [("input", &self.input), ("output", &self.output)].into_iter().chain(error).collect()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StateShapes {
    pub input: Shape,
    pub output: Shape,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Fault {
    /// The tool's position in `toolset!`. `None` stands for the state.
    pub tool: Option<usize>,
    pub problem: Problem,
}

/// `tools` gives each tool's position and description with its schemas, in the order in which those
/// were made. The state's were made last.
pub fn define<'a>(
    tools: impl IntoIterator<Item = (usize, &'a ToolDescription, Schemas)>,
    state: Option<Schemas>,
    ignored_keys: &[String],
) -> Definitions {
    let (mut reader, mut defined) = (Reader::default(), Definitions::default());
    let mut lister = Lister::default();
    for (index, description, schemas) in tools {
        let Some(([input, output], error)) = defined.read(&mut reader, &schemas, Some(index))
        else {
            continue;
        };
        let (shapes, types) = ([&input, &output], &reader.types);
        match signature::check(&schemas, shapes, types)
            .and_then(|()| lister.listing(description, &schemas, shapes, types))
        {
            Ok(listing) => defined.tools.push(Definition {
                index,
                listing,
                wrapped: schemas.form == ResultForm::Data && needs_wrapping(&output, types),
                form: schemas.form,
                input,
                output,
                error,
                has_choices: !schemas.choices.is_empty(),
            }),
            Err(problems) => defined.faults.extend(Fault::each(Some(index), problems)),
        }
    }
    let state = state.and_then(|schemas| defined.read(&mut reader, &schemas, None));
    defined.state = state.map(|([input, output], _)| StateShapes { input, output });
    (defined.types, defined.defs) = (reader.types, lister.defs);
    defined.plan = defined.compile(ignored_keys);
    defined
}

impl Definitions {
    /// Gives the input, the output and any error, unless they have faults.
    fn read(
        &mut self,
        reader: &mut Reader,
        schemas: &Schemas,
        tool: Option<usize>,
    ) -> Option<Shapes> {
        let (shapes, Findings { problems, warnings, .. }) = reader.read(schemas);
        let is_sound = problems.is_empty();
        self.faults.extend(Fault::each(tool, problems));
        self.warnings.extend(Fault::each(tool, warnings));
        is_sound.then_some(shapes)
    }

    fn compile(&self, ignored_keys: &[String]) -> Plan {
        let state = self.state.as_ref().map(|state| state.taking_back(&self.types));
        let mut compiler = Compiler::new(state.as_ref().map_or(&self.types, |(_, types)| types));
        for Definition { input, output, error, .. } in &self.tools {
            let roots = Roots {
                input: compiler.arguments(input, ignored_keys),
                output: compiler.root(output, View::Output),
                error: error.as_ref().map(|error| compiler.root(error, View::Output)),
            };
            compiler.plan.tools.push(roots);
        }
        compiler.plan.state = state.as_ref().map(|(shape, _)| compiler.root(shape, View::Input));
        compiler.plan
    }
}

impl StateShapes {
    /// The page may give back a state that it has read, with the keys that serde only writes. So the
    /// input's types are copied, and the copies take those keys too.
    fn taking_back(&self, types: &Types) -> (Shape, Types) {
        let (read, written) = (types.used_by(&self.input), types.used_by(&self.output));
        let mut point_at_copies = |shape: &mut Shape| {
            if let Kind::Named(id) = &mut shape.kind {
                *id = types.0.len() + read.iter().take_while(|other| *other != id).count();
            }
        };
        let (mut root, mut all) = (self.input.clone(), types.clone());
        root.rewrite(&mut point_at_copies);
        for mut copy in read.iter().map(|&id| types[id].clone()) {
            copy.shape.rewrite(&mut point_at_copies);
            let twin = written.iter().map(|&id| &types[id]).find(|it| it.id == copy.id);
            let output = twin.and_then(|it| it.shape.as_object());
            if let (Kind::Object(object), Some(output)) = (&mut copy.shape.kind, output) {
                for Property { name, .. } in &output.properties {
                    if object.property(name).is_none() {
                        object.properties.push(Property::new(name, Kind::Any.into(), false));
                    }
                }
            }
            all.0.push(copy);
        }
        (root, all)
    }
}

impl Fault {
    pub fn each(tool: Option<usize>, problems: Vec<Problem>) -> impl Iterator<Item = Self> {
        problems.into_iter().map(move |problem| Self { tool, problem })
    }
}
