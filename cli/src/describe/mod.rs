//! Runs the compiled code to learn its toolsets.

mod define;
mod interpreter;
pub mod native;
mod routes;
mod sample;
mod trial;

use std::fmt::{self, Display};
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use webmcp_tool_core::abi::{self, TOOLSET_PREFIX, Topic};
use webmcp_tool_core::description::{Location, ToolsetDescription};
use webmcp_tool_core::schema::Problem;

pub use self::interpreter::Interpreter;
use crate::cargo::binary;
use crate::cargo::compile::Kind;
use crate::cargo::project::{Project, RUNTIME};
use crate::model::Toolset;
use crate::shell::{self, failure};

/// A question to the compiled code. `toolset` is the name of that toolset's export.
#[derive(Serialize, Deserialize)]
pub enum Question {
    Abi,
    About { toolset: String, topic: Topic, index: u32, input: String },
}

impl Question {
    fn about(toolset: &str, topic: Topic, index: u32, input: &str) -> Self {
        Self::About { toolset: toolset.to_owned(), topic, index, input: input.to_owned() }
    }
}

/// Compiled code that can be asked about itself.
pub trait Module: Send {
    fn toolset_exports(&self) -> &[String];

    /// After a crash, the next question goes to a fresh copy of the code.
    fn ask(&mut self, question: &Question) -> Result<Result<String, Crash>>;

    /// Has the next question go to a fresh copy.
    fn restart(&mut self);

    /// Copies for the other cores to ask, if answers are slow enough to be worth it.
    fn spare_copies(&self) -> Vec<Box<dyn Module>> {
        Vec::new()
    }
}

pub enum Crash {
    StackOverflow,
    /// With the panic's message, or whatever else is known.
    Other(String),
}

impl Display for Crash {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::StackOverflow => formatter.write_str("it overflowed the stack"),
            Self::Other(message) => formatter.write_str(message),
        }
    }
}

#[derive(Default)]
pub struct Examined {
    /// By name, and without the tools that have faults.
    pub toolsets: Vec<Toolset>,
    pub faults: Vec<Fault>,
    pub warnings: Vec<Fault>,
}

/// A problem, and whose it is.
pub struct Fault {
    pub toolset: String,
    /// `None` stands for the toolset's state.
    pub tool: Option<String>,
    pub location: Location,
    pub problem: Problem,
}

impl Fault {
    /// `tool` is a position in the toolset.
    pub fn new(toolset: &ToolsetDescription, tool: Option<usize>, problem: Problem) -> Self {
        let tool = tool.map(|index| &toolset.tools[index]);
        Self {
            toolset: toolset.name.clone(),
            tool: tool.map(|tool| tool.name.to_string()),
            location: tool.map_or(&toolset.location, |tool| &tool.location).clone(),
            problem,
        }
    }
}

pub fn examine(project: &Project, artifact: &Path, kind: Kind) -> Result<Examined> {
    let mut module: Box<dyn Module> = match kind {
        Kind::Native => Box::new(native::Library::open(artifact)?),
        _ => Box::new(Interpreter::new(&std::fs::read(artifact)?)?),
    };
    let described = describe(project, &mut *module)?;
    let (mut found, mut modules) = (Examined::default(), module.spare_copies());
    modules.insert(0, module);
    for (export, description) in select(project, described)? {
        define::toolset(&mut modules, export, description, &mut found)?;
    }
    Ok(found)
}

/// Each toolset's export and description.
type Described = Vec<(String, ToolsetDescription)>;

fn describe(project: &Project, module: &mut dyn Module) -> Result<Described> {
    let exports = module.toolset_exports().to_vec();
    if exports.is_empty() {
        return Err(no_toolset(project));
    }
    let unreadable = |_| anyhow!("the compiled code crashed before it had named its tools");
    let abi: u32 = ask(module, &Question::Abi)?.map_err(unreadable)?;
    if abi != abi::VERSION {
        let older = if abi < abi::VERSION { RUNTIME } else { "cargo-webmcp" };
        bail!(failure(
            format!("this cargo-webmcp cannot read the package's version of {RUNTIME}"),
            format!("update {older}; both should have the same version"),
        ));
    }
    let mut described = Vec::new();
    for export in exports {
        let question = Question::about(&export, Topic::Toolset, 0, "");
        described.push((export, ask(module, &question)?.map_err(unreadable)?));
    }
    Ok(described)
}

fn no_toolset(project: &Project) -> anyhow::Error {
    const HELP: &str = "list your #[webmcp_tool] functions there, as in \
        `webmcp_tool::toolset!(pub Tools { say_hello });`.\nIf there is one already, check that its \
        module is declared, that no `#[cfg]` or missing `--features` hides it, and that it is not \
        `server_only`.";
    let package = &project.package;
    let place =
        project.binary.as_ref().map_or("library".into(), |it| format!("binary `{}`", it.name));
    let elsewhere = binary::suggestion(package, project.binary.as_ref());
    failure(
        format!("the {place} of `{}` has no toolset", package.name),
        format!("{HELP}{elsewhere}"),
    )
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
