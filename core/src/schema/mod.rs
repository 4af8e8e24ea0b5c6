//! Turns what schemars says about a tool into what agents are shown and what the checker runs.
//!
//! ```text
//! schemars ─► exact ─► corrected by probing serde ─┬─► portable ─► OpenAI strict
//!                                                  ├─► plan
//!                                                  └─► samples ─► disagreements
//! ```
//!
//! TypeScript is emitted from the exact dialect too, so every consumer starts from one schema.

mod compile;
mod exact;
mod formats;
mod pattern;
mod portable;
mod probe;
mod strict;
#[cfg(test)]
mod tests;
mod tool;
mod walk;

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value;

pub use self::exact::exact;
pub use self::probe::disagreements;
pub use self::strict::openai_strict;
use crate::description::{Schemas, ToolDescription, Verdict};
use crate::plan::ToolPlan;

/// Runs JSON arguments through serde alone: no checker before it, no tool after it. Arguments are an
/// object; an array holds a sample of the output instead, to be read and written back.
pub type Probe<'a> = &'a mut dyn FnMut(&str) -> Verdict;

/// Whether a schema describes what serde reads or what it writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    Input,
    Output,
}

/// Everything that is derived from one tool's types.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Definition {
    /// As in MCP's `tools/list`. Its annotations hold WebMCP's hints too.
    pub tool: Value,
    /// Agents get the output as `{ "result": output }`.
    pub wrapped: bool,
    /// In the exact dialect.
    pub input: Value,
    /// In the exact dialect, and bare even if `wrapped`.
    pub output: Value,
    pub plan: ToolPlan,
}

/// Why a tool cannot be offered as it is written.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Problem {
    /// Such as `order.items[].qty`, or `Order.total` within a named type. Empty for the root.
    pub path: String,
    pub message: String,
    pub fix: String,
}

impl Problem {
    fn new(path: &str, message: impl Into<String>, fix: impl Into<String>) -> Self {
        Self { path: path.to_owned(), message: message.into(), fix: fix.into() }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_empty() {
            write!(formatter, "`{}`: ", self.path)?;
        }
        write!(formatter, "{}. Fix: {}.", self.message, self.fix)
    }
}

impl std::error::Error for Problem {}

/// Derives a tool's definition. The probe is asked for what schemars leaves out.
pub fn define(
    tool: &ToolDescription,
    schemas: &Schemas,
    probe: Probe,
) -> Result<Definition, Vec<Problem>> {
    let input = exact(&schemas.input, View::Input).and_then(tool::arguments);
    let (input, output) = both(input, exact(&schemas.output, View::Output))?;
    let input = probe::refine(input, probe);
    let output = probe::add_struct_tags(output, probe);
    let plans = both(compile::plan(&input, View::Input), compile::plan(&output, View::Output))?;
    let wrapped = tool::needs_wrapping(&output);
    Ok(Definition {
        tool: tool::listing(tool, schemas.untrusted, &input, &output, wrapped),
        wrapped,
        input,
        output,
        plan: ToolPlan { input: plans.0, output: Some(plans.1) },
    })
}

type Checked<T> = Result<T, Vec<Problem>>;

fn unless_problems<T>(value: T, problems: Vec<Problem>) -> Checked<T> {
    if problems.is_empty() { Ok(value) } else { Err(problems) }
}

/// A type that is both read and written has its problems reported once.
fn both<T>(input: Checked<T>, output: Checked<T>) -> Checked<(T, T)> {
    match (input, output) {
        (Ok(input), Ok(output)) => Ok((input, output)),
        (input, output) => {
            let mut problems = input.err().unwrap_or_default();
            let mut more = output.err().unwrap_or_default();
            more.retain(|problem| !problems.contains(problem));
            problems.extend(more);
            Err(problems)
        }
    }
}
