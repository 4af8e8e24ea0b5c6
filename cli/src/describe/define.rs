//! Turns a described toolset into definitions, holding each schema against serde on the way.

use std::collections::HashMap;
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread;

use anyhow::Result;
use webmcp_tool_core::description::{
    Counterpart, Refusal, RefusalKind, STATE_INDEX, Schemas, ToolDescription, ToolsetDescription,
    Verdict,
};
use webmcp_tool_core::schema::{self, Problem, View};

use super::{Crash, Examined, Fault, Module, Question, ask};
use crate::model::{StateSchemas, Tool, Toolset};

/// Schemas are walked recursively, which needs more than a thread gets by default.
const STACK_SIZE: usize = 16 << 20;

type Checked<T> = Result<T, Vec<Problem>>;

struct Outcome {
    index: u32,
    tool: Checked<Tool>,
    warning: Option<String>,
}

pub fn toolset(
    module: &mut dyn Module,
    export: String,
    description: ToolsetDescription,
    found: &mut Examined,
) -> Result<()> {
    let mut tools = Vec::new();
    let outcomes = each_tool(module, &export, &description.tools)?;
    for (outcome, described) in outcomes.into_iter().zip(&description.tools) {
        found.warnings.extend(outcome.warning);
        match outcome.tool {
            Ok(tool) => tools.push(tool),
            Err(problems) => {
                found.faults.extend(Fault::each(&description, Some(described), problems))
            }
        }
    }
    let mut state = None;
    if description.state.as_ref().is_some_and(|state| state.has_schemas) {
        match schemas(module, &export, STATE_INDEX)?.and_then(|schemas| exact_state(&schemas)) {
            Ok(schemas) => state = Some(schemas),
            Err(problems) => found.faults.extend(Fault::each(&description, None, problems)),
        }
    }
    found.toolsets.push(Toolset { description, export, tools, state });
    Ok(())
}

/// Shares the tools out among copies of the module, and gives the outcomes in order.
fn each_tool(
    module: &mut dyn Module,
    export: &str,
    tools: &[ToolDescription],
) -> Result<Vec<Outcome>> {
    let next = AtomicU32::new(0);
    let work = |module: &mut dyn Module| -> Result<Vec<Outcome>> {
        let take = || {
            let index = next.fetch_add(1, Ordering::Relaxed);
            Some(tool(module, export, index, tools.get(index as usize)?))
        };
        std::iter::from_fn(take).collect()
    };
    let mut copies = module.spare_copies();
    let copies = copies.iter_mut().map(|copy| &mut **copy as &mut dyn Module);
    thread::scope(|scope| {
        let mut workers = Vec::new();
        for module in copies.take(tools.len() / 2).chain([module as &mut dyn Module]) {
            let builder = thread::Builder::new().stack_size(STACK_SIZE);
            workers.push(builder.spawn_scoped(scope, || work(module))?);
        }
        let mut outcomes = Vec::new();
        for worker in workers {
            outcomes.extend(worker.join().unwrap_or_else(|it| std::panic::resume_unwind(it))?);
        }
        outcomes.sort_by_key(|outcome| outcome.index);
        Ok(outcomes)
    })
}

fn tool(
    module: &mut dyn Module,
    export: &str,
    index: u32,
    description: &ToolDescription,
) -> Result<Outcome> {
    let schemas = match schemas(module, export, index)? {
        Ok(schemas) => schemas,
        Err(problems) => return Ok(Outcome { index, tool: Err(problems), warning: None }),
    };
    let (mut broken, mut warning) = (None, None);
    // The same sample comes up many times.
    let mut verdicts = HashMap::new();
    let mut probe = |arguments: &str| {
        let ask_serde = || {
            let toolset = export.to_owned();
            match ask(module, &Question::Probe { toolset, index, arguments: arguments.into() }) {
                Ok(Ok(verdict)) => return verdict,
                Ok(Err(crash)) => {
                    warning.get_or_insert_with(|| serde_crashed(description, arguments, crash));
                }
                Err(error) => broken = Some(error),
            }
            refused_by_own_code()
        };
        verdicts.entry(arguments.to_owned()).or_insert_with(ask_serde).clone()
    };
    let defined = schema::define(description, &schemas, &mut probe).and_then(|definition| {
        let problems = schema::disagreements(&definition, &mut probe);
        if problems.is_empty() { Ok(definition) } else { Err(problems) }
    });
    let tool = defined.map(|definition| Tool {
        description: description.clone(),
        definition,
        counterparts: schemas.counterparts.into_iter().filter_map(exact_counterpart).collect(),
    });
    broken.map_or(Ok(Outcome { index, tool, warning }), Err)
}

fn schemas(module: &mut dyn Module, export: &str, index: u32) -> Result<Checked<Schemas>> {
    let question = Question::Schemas { toolset: export.to_owned(), index };
    Ok(ask(module, &question)?.map_err(|crash| vec![schemars_crashed(crash)]))
}

/// The tool's own schemas are sound by now, so a type whose schema is not must be one that an
/// attribute replaces, and is not what is sent.
fn exact_counterpart(counterpart: Counterpart) -> Option<Counterpart> {
    let view = if counterpart.parameter.is_some() { View::Input } else { View::Output };
    let schema = schema::exact(&counterpart.schema, view).ok()?;
    Some(Counterpart { schema, ..counterpart })
}

fn exact_state(schemas: &Schemas) -> Checked<StateSchemas> {
    Ok(StateSchemas {
        input: schema::exact(&schemas.input, View::Input)?,
        output: schema::exact(&schemas.output, View::Output)?,
    })
}

/// A crash says nothing about the schema, like a refusal by a type's own validation.
fn refused_by_own_code() -> Verdict {
    let (path, message) = (String::new(), "it crashed".to_owned());
    let refusal = Refusal { kind: RefusalKind::Custom, path, subject: None, message };
    Verdict { refusal: Some(refusal), ..Verdict::default() }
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

fn serde_crashed(tool: &ToolDescription, arguments: &str, crash: Crash) -> String {
    let how = match &crash {
        Crash::StackOverflow => "it overflowed the stack",
        Crash::Other(message) => message,
    };
    let name = &tool.name;
    format!(
        "decoding the arguments of `{name}` crashed on {arguments}, which its schema allows: {how}"
    )
}
