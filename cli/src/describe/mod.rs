//! Runs the compiled code to learn its toolsets, and holds each schema against serde.

mod interpreter;
pub mod native;
mod release;

use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use webmcp_tool::description::{
    ABI_VERSION, Counterpart, Location, Refusal, RefusalKind, STATE_INDEX, Schemas,
    ToolDescription, ToolsetDescription, Verdict,
};
use webmcp_tool::schema::{self, Problem, View};

pub use self::interpreter::Interpreter;
pub use self::release::match_release;
use crate::compile::Kind;
use crate::model::{StateSchemas, Tool, Toolset};
use crate::project::{Project, RUNTIME};
use crate::shell::{self, failure};

/// How the export that gives a toolset's handle begins.
const TOOLSET_PREFIX: &str = "__webmcp_toolset_";

/// A question to the describe exports. `toolset` is the name of that toolset's export.
#[derive(Serialize, Deserialize)]
pub enum Question {
    Abi,
    Describe { toolset: String },
    Schemas { toolset: String, index: u32 },
    Probe { toolset: String, index: u32, arguments: String },
}

/// Compiled code that can be asked about itself.
pub trait Module {
    fn toolset_exports(&self) -> &[String];

    /// The answer is JSON. After a crash, the next question goes to a fresh copy of the code.
    fn ask(&mut self, question: &Question) -> Result<Result<String, Crash>>;
}

pub enum Crash {
    StackOverflow,
    /// With the panic's message, or whatever else is known.
    Other(String),
}

#[derive(Default)]
pub struct Examined {
    /// By name, and without the tools that have faults.
    pub toolsets: Vec<Toolset>,
    pub faults: Vec<Fault>,
    pub warnings: Vec<String>,
}

/// A reason why bindings cannot be generated.
pub struct Fault {
    pub toolset: String,
    /// `None` stands for the toolset's state.
    pub tool: Option<String>,
    pub location: Location,
    pub problem: Problem,
}

impl Fault {
    pub fn each(
        toolset: &ToolsetDescription,
        tool: Option<&ToolDescription>,
        problems: Vec<Problem>,
    ) -> impl Iterator<Item = Self> {
        problems.into_iter().map(move |problem| Self {
            toolset: toolset.name.clone(),
            tool: tool.map(|tool| tool.name.clone()),
            location: tool.map_or(&toolset.location, |tool| &tool.location).clone(),
            problem,
        })
    }
}

pub fn examine(project: &Project, artifact: &Path, kind: Kind) -> Result<Examined> {
    let mut module: Box<dyn Module> = match kind {
        Kind::Native => Box::new(native::Library::open(artifact)?),
        _ => Box::new(Interpreter::new(&std::fs::read(artifact)?)?),
    };
    let described = describe(project, &mut *module)?;
    let mut examiner = Examiner { module: &mut *module, found: Examined::default() };
    for (export, description) in select(project, described)? {
        examiner.toolset(export, description)?;
    }
    Ok(examiner.found)
}

/// Each toolset's export and description.
type Described = Vec<(String, ToolsetDescription)>;

fn describe(project: &Project, module: &mut dyn Module) -> Result<Described> {
    let exports = module.toolset_exports().to_vec();
    if exports.is_empty() {
        bail!(failure(
            format!("the library of `{}` has no toolset", project.package.name),
            "list your #[webmcp_tool] functions in the library, as in \
             `webmcp_tool::toolset!(pub Tools { say_hello });`.\nIf there is one already, check \
             that its module is declared, that no `#[cfg]` or missing `--features` hides it, and \
             that it is not `server_only`.",
        ));
    }
    let unreadable = |_| anyhow!("the compiled code crashed before it had named its tools");
    let abi: u32 = ask(module, &Question::Abi)?.map_err(unreadable)?;
    if abi != ABI_VERSION {
        let older = if abi < ABI_VERSION { RUNTIME } else { "cargo-webmcp" };
        bail!(failure(
            format!("this cargo-webmcp cannot read the package's version of {RUNTIME}"),
            format!("update {older}; both should have the same version"),
        ));
    }
    let mut described = Vec::new();
    for export in exports {
        let question = Question::Describe { toolset: export.clone() };
        described.push((export, ask(module, &question)?.map_err(unreadable)?));
    }
    Ok(described)
}

/// Applies the setting `toolsets`, and sorts.
fn select(project: &Project, mut described: Described) -> Result<Described> {
    described.sort_by(|(_, a), (_, b)| (&a.name, &a.module).cmp(&(&b.name, &b.module)));
    if let Some(wanted) = &project.settings.toolsets {
        let path = |toolset: &ToolsetDescription| format!("{}::{}", toolset.module, toolset.name);
        let is = |toolset: &ToolsetDescription, name: &String| {
            toolset.name == *name || path(toolset) == *name
        };
        let unknown = wanted.iter().find(|name| !described.iter().any(|(_, it)| is(it, name)));
        if unknown.is_some() || wanted.is_empty() {
            let named = unknown.map_or("nothing".into(), |name| format!("the unknown `{name}`"));
            let known = shell::quoted(described.iter().map(|(_, toolset)| &toolset.name));
            bail!(failure(
                format!("`toolsets` in [package.metadata.webmcp] names {named}"),
                format!("the toolsets are {known}"),
            ));
        }
        described.retain(|(_, toolset)| wanted.iter().any(|name| is(toolset, name)));
    }
    if let Some([(_, a), (_, b)]) = described.windows(2).find(|it| it[0].1.name == it[1].1.name) {
        let (name, module) = (&a.name, &a.module);
        let (first, second) = (project.locate(&a.location), project.locate(&b.location));
        bail!(failure(
            format!("two toolsets are named `{name}`\n  --> {first}\n  --> {second}"),
            format!(
                "rename one, or choose one with `toolsets = [\"{module}::{name}\"]` in \
                 [package.metadata.webmcp]"
            ),
        ));
    }
    Ok(described)
}

fn ask<T: DeserializeOwned>(
    module: &mut dyn Module,
    question: &Question,
) -> Result<Result<T, Crash>> {
    let read =
        |json: String| serde_json::from_str(&json).map_err(|it| Crash::Other(it.to_string()));
    Ok(module.ask(question).context("could not run the compiled code")?.and_then(read))
}

struct Examiner<'a> {
    module: &'a mut dyn Module,
    found: Examined,
}

impl Examiner<'_> {
    fn toolset(&mut self, export: String, description: ToolsetDescription) -> Result<()> {
        let mut tools = Vec::new();
        for (index, tool) in (0..).zip(&description.tools) {
            match self.tool(&export, index, tool)? {
                Ok(tool) => tools.push(tool),
                Err(problems) => {
                    self.found.faults.extend(Fault::each(&description, Some(tool), problems));
                }
            }
        }
        let mut state = None;
        if description.state.as_ref().is_some_and(|state| state.has_schemas) {
            match self.schemas(&export, STATE_INDEX)?.and_then(|schemas| exact_state(&schemas)) {
                Ok(schemas) => state = Some(schemas),
                Err(problems) => {
                    self.found.faults.extend(Fault::each(&description, None, problems));
                }
            }
        }
        self.found.toolsets.push(Toolset { description, export, tools, state });
        Ok(())
    }

    fn tool(
        &mut self,
        export: &str,
        index: u32,
        tool: &ToolDescription,
    ) -> Result<Result<Tool, Vec<Problem>>> {
        let schemas = match self.schemas(export, index)? {
            Ok(schemas) => schemas,
            Err(problems) => return Ok(Err(problems)),
        };
        let (mut broken, mut crashed) = (None, None);
        let mut probe = |arguments: &str| {
            let toolset = export.to_owned();
            let question = Question::Probe { toolset, index, arguments: arguments.to_owned() };
            match ask(self.module, &question) {
                Ok(Ok(verdict)) => return verdict,
                Ok(Err(crash)) => _ = crashed.get_or_insert((arguments.to_owned(), crash)),
                Err(error) => broken = Some(error),
            }
            refused_by_own_code()
        };
        let defined = schema::define(tool, &schemas, &mut probe).and_then(|definition| {
            let problems = schema::disagreements(&definition, &mut probe);
            if problems.is_empty() { Ok(definition) } else { Err(problems) }
        });
        if let Some((arguments, crash)) = crashed {
            let how = match crash {
                Crash::StackOverflow => "it overflowed the stack".to_owned(),
                Crash::Other(message) => message,
            };
            self.found.warnings.push(format!(
                "decoding the arguments of `{}` crashed on {arguments}, which its schema allows: \
                 {how}",
                tool.name
            ));
        }
        let tool = defined.map(|definition| Tool {
            description: tool.clone(),
            definition,
            counterparts: schemas.counterparts.into_iter().filter_map(exact_counterpart).collect(),
        });
        broken.map_or(Ok(tool), Err)
    }

    fn schemas(&mut self, export: &str, index: u32) -> Result<Result<Schemas, Vec<Problem>>> {
        let question = Question::Schemas { toolset: export.to_owned(), index };
        Ok(ask(self.module, &question)?.map_err(|crash| vec![schemars_crashed(crash)]))
    }
}

/// The tool's own schemas are sound by now, so a type whose schema is not must be one that an
/// attribute replaces, and is not what is sent.
fn exact_counterpart(counterpart: Counterpart) -> Option<Counterpart> {
    let view = if counterpart.parameter.is_some() { View::Input } else { View::Output };
    let schema = schema::exact(&counterpart.schema, view).ok()?;
    Some(Counterpart { schema, ..counterpart })
}

fn exact_state(schemas: &Schemas) -> Result<StateSchemas, Vec<Problem>> {
    Ok(StateSchemas {
        input: schema::exact(&schemas.input, View::Input)?,
        output: schema::exact(&schemas.output, View::Output)?,
    })
}

/// A crash says nothing about the schema, like a refusal by a type's own validation.
fn refused_by_own_code() -> Verdict {
    let (path, message) = (String::new(), "it crashed".to_owned());
    let refusal = Refusal { kind: RefusalKind::Custom, path, subject: None, message };
    Verdict { refusal: Some(refusal), dropped: Vec::new() }
}

fn schemars_crashed(crash: Crash) -> Problem {
    let (message, fix) = match crash {
        Crash::StackOverflow => (
            "schemars overflowed the stack on one of its types".to_owned(),
            "look for a type that contains itself through `#[serde(flatten)]`, \
             `#[serde(transparent)]`, `#[schemars(inline)]` or a newtype variant of an internally \
             tagged enum, and put the inner value in a named field",
        ),
        Crash::Other(message) => (
            format!("making its schemas failed: {message}"),
            "look at the hand-written `JsonSchema` impls, `schema_with` functions and default \
             values of its types",
        ),
    };
    Problem { path: String::new(), message, fix: fix.to_owned() }
}
