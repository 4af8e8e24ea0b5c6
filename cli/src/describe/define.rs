//! Turns a described toolset into definitions, and tries each on serde.

use std::sync::Mutex;
use std::thread;

use anyhow::Result;
use webmcp_tool_core::check::Schema;
use webmcp_tool_core::description::{STATE_INDEX, Schemas, ToolsetDescription};
use webmcp_tool_core::plan::Roots;
use webmcp_tool_core::schema::{self, Definition, Definitions, Problem, bytes};
use webmcp_tool_core::view;

use super::routes::Routes;
use super::trial::{self, Findings};
use super::{Crash, Examined, Fault, Module, Question, ask};
use crate::model::{STACK_SIZE, Tool, Toolset};

pub fn toolset(
    module: &mut dyn Module,
    export: String,
    description: ToolsetDescription,
    found: &mut Examined,
) -> Result<()> {
    let has_state = description.state.as_ref().is_some_and(|state| state.has_schemas);
    let (mut raw, mut raw_state) = (Vec::new(), None);
    let mut counterparts = vec![Vec::new(); description.tools.len()];
    // One copy of the module is asked in order, since each answer leaves out what earlier ones said.
    for owner in (0..description.tools.len()).map(Some).chain(has_state.then_some(None)) {
        let index = owner.map_or(STATE_INDEX, |index| index as u32);
        let answer = ask::<Schemas>(module, &Question::Schemas { toolset: export.clone(), index })?;
        match (owner, answer) {
            (_, Err(crash)) => {
                found.faults.push(Fault::new(&description, owner, schemars_crashed(crash)))
            }
            (None, Ok(schemas)) => raw_state = Some(schemas),
            (Some(index), Ok(mut schemas)) => {
                counterparts[index] = std::mem::take(&mut schemas.counterparts);
                raw.push((index, &description.tools[index], schemas));
            }
        }
    }
    let Definitions { tools, state, types, defs, plan, faults, warnings } =
        schema::define(raw, raw_state, &description.ignored_keys);
    let located = |fault: schema::Fault| Fault::new(&description, fault.tool, fault.problem);
    found.faults.extend(faults.into_iter().chain(view::faults(&description)).map(located));
    found.warnings.extend(warnings.into_iter().map(located));

    let of_tools =
        tools.iter().flat_map(|it| it.parts().into_iter().map(|part| (Some(it.index), part.1)));
    let of_state = state.iter().flat_map(|it| [(None, &it.input), (None, &it.output)]);
    for (owner, shape) in of_tools.chain(of_state) {
        let problem = bytes::ambiguity(shape, &types);
        found.faults.extend(problem.map(|problem| Fault::new(&description, owner, problem)));
    }

    let routes = Routes::new(tools.iter().map(|it| &it.input), &types);
    let planned: Vec<(usize, (&Definition, &Roots))> =
        tools.iter().zip(&plan.tools).enumerate().collect();
    let trials = share_out(module, &planned, |module, (position, (definition, roots))| {
        let (toolset, index) = (&export, definition.index as u32);
        trial::run(
            &definition.input,
            &types,
            Schema { plan: &plan, root: roots.input },
            &|around, id| routes.leads(*position, around, id),
            &mut |json| {
                ask(
                    module,
                    &Question::Decode { toolset: toolset.clone(), index, arguments: json.into() },
                )
            },
        )
    })?;
    let mut sound = Vec::new();
    for (definition, (Findings { problems, warnings, .. }, leniencies)) in
        tools.into_iter().zip(trials)
    {
        let index = definition.index;
        let located = |problem| Fault::new(&description, Some(index), problem);
        found.warnings.extend(warnings.into_iter().map(located));
        if problems.is_empty() {
            let counterparts = std::mem::take(&mut counterparts[index]);
            sound.push(Tool {
                description: description.tools[index].clone(),
                definition,
                counterparts,
                leniencies,
            });
        }
        found.faults.extend(problems.into_iter().map(located));
    }
    found.toolsets.push(Toolset {
        description,
        export,
        tools: sound,
        state,
        types,
        defs,
        plan: plan.pack(),
    });
    Ok(())
}

/// Shares the jobs out among copies of the module, and gives the outcomes in order.
fn share_out<J: Sync, O: Send>(
    module: &mut dyn Module,
    jobs: &[J],
    work: impl Fn(&mut dyn Module, &J) -> Result<O> + Sync,
) -> Result<Vec<O>> {
    let waiting = Mutex::new(jobs.iter().enumerate());
    let work = |module: &mut dyn Module| -> Result<Vec<(usize, O)>> {
        let taken = std::iter::from_fn(|| waiting.lock().ok()?.next());
        taken.map(|(position, job)| Ok((position, work(module, job)?))).collect()
    };
    let mut copies = module.spare_copies();
    let copies = copies.iter_mut().map(|copy| &mut **copy as &mut dyn Module);
    thread::scope(|scope| {
        let mut workers = Vec::new();
        for module in copies.take(jobs.len() / 2).chain([module as &mut dyn Module]) {
            let builder = thread::Builder::new().stack_size(STACK_SIZE);
            workers.push(builder.spawn_scoped(scope, || work(module))?);
        }
        let mut outcomes = Vec::new();
        for worker in workers {
            outcomes.extend(worker.join().unwrap_or_else(|it| std::panic::resume_unwind(it))?);
        }
        outcomes.sort_by_key(|(position, _)| *position);
        Ok(outcomes.into_iter().map(|(_, outcome)| outcome).collect())
    })
}

fn schemars_crashed(crash: Crash) -> Problem {
    match crash {
        Crash::StackOverflow => Problem::new(
            "",
            "schemars overflowed the stack on one of its types",
            "look for a type that contains itself through `#[serde(flatten)]`, \
             `#[serde(transparent)]`, `#[schemars(inline)]` or a newtype variant of an internally \
             tagged enum, and put the inner value in a named field",
        ),
        Crash::Other(message) => Problem::new(
            "",
            format!("making its schemas failed: {message}"),
            "look at the hand-written `JsonSchema` impls, `schema_with` functions and default \
             values of its types",
        ),
    }
}
