//! Turns a described toolset into definitions, and tries each on serde.

use std::mem::take;
use std::sync::Mutex;
use std::thread;

use anyhow::Result;
use webmcp_tool_core::abi::Topic;
use webmcp_tool_core::check::Schema;
use webmcp_tool_core::description::{STATE_INDEX, Schemas, ToolsetDescription};
use webmcp_tool_core::schema::{self, Definitions, Problem, bytes};
use webmcp_tool_core::view;

use super::routes::Routes;
use super::trial::{self, Findings};
use super::{Crash, Examined, Fault, Module, Question, ask};
use crate::model::{STACK_SIZE, Tool, Toolset};

pub fn toolset(
    modules: &mut [Box<dyn Module>],
    export: String,
    description: ToolsetDescription,
    found: &mut Examined,
) -> Result<()> {
    let (mut raw, mut raw_state) = (Vec::new(), None);
    let mut counterparts = vec![Vec::new(); description.tools.len()];
    for (owner, mut schemas) in schemas(modules, &export, &description, &mut found.faults)? {
        match owner {
            Some(index) => {
                counterparts[index] = take(&mut schemas.counterparts);
                raw.push((index, &description.tools[index], schemas));
            }
            None => raw_state = Some(schemas),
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
    let planned = Vec::from_iter(tools.iter().zip(&plan.tools).enumerate());
    let trials = share_out(modules, &planned, |module, &(position, (definition, roots))| {
        let index = definition.index as u32;
        trial::run(
            &definition.input,
            &types,
            Schema { plan: &plan, root: roots.input },
            &|around, id| routes.leads(position, around, id),
            &mut |json| ask(module, &Question::about(&export, Topic::Decoding, index, json)),
        )
    })?;
    let mut sound = Vec::new();
    for (definition, Findings { problems, warnings, leniencies }) in tools.into_iter().zip(trials) {
        let index = definition.index;
        let located = |problem| Fault::new(&description, Some(index), problem);
        found.warnings.extend(warnings.into_iter().map(located));
        if problems.is_empty() {
            let description = description.tools[index].clone();
            let counterparts = take(&mut counterparts[index]);
            sound.push(Tool { description, definition, counterparts, leniencies });
        }
        found.faults.extend(problems.into_iter().map(located));
    }
    let (tools, plan) = (sound, plan.pack());
    found.toolsets.push(Toolset { description, export, tools, state, types, defs, plan });
    Ok(())
}

/// Those of each tool on which schemars does not crash, by its position, and then the state's.
fn schemas(
    modules: &mut [Box<dyn Module>],
    export: &str,
    description: &ToolsetDescription,
    faults: &mut Vec<Fault>,
) -> Result<Vec<(Option<usize>, Schemas)>> {
    let state = description.state.as_ref().is_some_and(|it| it.has_schemas).then_some(None);
    let mut owners = Vec::from_iter((0..description.tools.len()).map(Some).chain(state));
    let question = |topic, owner: Option<usize>| {
        Question::about(export, topic, owner.map_or(STATE_INDEX, |index| index as u32), "")
    };
    loop {
        // One copy is asked for each direction, in order, since an answer leaves out what earlier ones said.
        let mut directions =
            share_out(modules, &[Topic::Input, Topic::Output], |module, &topic| {
                owners
                    .iter()
                    .map(|&it| ask(module, &question(topic, it)))
                    .collect::<Result<Vec<_>>>()
            })?;
        let answers = directions.remove(0).into_iter().zip(directions.remove(0));
        let mut made = Vec::new();
        for (&owner, (input, output)) in owners.iter().zip(answers) {
            let omissions = modules[0].ask(&question(Topic::Omissions, owner))?;
            match (input, output, omissions) {
                (Ok(Schemas { input, .. }), Ok(output), Ok(omissions)) => {
                    made.push((owner, Schemas { input, omissions, ..output }));
                }
                (Err(crash), ..) | (_, Err(crash), _) | (.., Err(crash)) => {
                    faults.push(Fault::new(description, owner, schemars_crashed(crash)));
                }
            }
        }
        if made.len() == owners.len() {
            return Ok(made);
        }
        // The others may have left out what only the sound half of a crashed tool said.
        owners = made.into_iter().map(|(owner, _)| owner).collect();
        modules.iter_mut().for_each(|module| module.restart());
    }
}

/// Shares the jobs out among copies of the module, and gives the outcomes in order.
fn share_out<J: Sync, O: Send>(
    modules: &mut [Box<dyn Module>],
    jobs: &[J],
    work: impl Fn(&mut dyn Module, &J) -> Result<O> + Sync,
) -> Result<Vec<O>> {
    let waiting = Mutex::new(jobs.iter().enumerate());
    let work = |module: &mut dyn Module| -> Result<Vec<(usize, O)>> {
        let taken = std::iter::from_fn(|| waiting.lock().ok()?.next());
        taken.map(|(position, job)| Ok((position, work(module, job)?))).collect()
    };
    thread::scope(|scope| {
        let mut workers = Vec::new();
        for module in modules.iter_mut().take(jobs.len() / 2 + 1) {
            let builder = thread::Builder::new().stack_size(STACK_SIZE);
            workers.push(builder.spawn_scoped(scope, || work(&mut **module))?);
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
