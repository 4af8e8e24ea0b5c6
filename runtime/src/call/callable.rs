//! A call from its text to its result: parse, check, decode, audit, run, encode, check.

use webmcp_tool_core::check::{Checked, Schema};
use webmcp_tool_core::json::{Document, ParseError};
use webmcp_tool_core::plan::Plan;

use super::choices::Picks;
use super::erased::{ErasedTool, ErasedToolset, Limits};
use super::invocation::{Invocation, Resources, Started, invalid};
use super::output::Output;
use crate::api::{ErrorKind, ToolError};

/// A tool that is ready to be called.
#[derive(Clone, Copy)]
pub(crate) struct Callable {
    tool: &'static ErasedTool,
    input: Schema<'static>,
    output: Output,
    limits: Limits,
}

impl Callable {
    pub(crate) fn new(toolset: &ErasedToolset, plan: &'static Plan, index: usize) -> Self {
        let (roots, schema) = (plan.tools[index], |root| Schema { plan, root });
        Self {
            tool: &toolset.tools[index],
            input: schema(roots.input),
            output: Output { value: Some(schema(roots.output)), error: roots.error.map(schema) },
            limits: toolset.limits,
        }
    }

    /// The choices that its arguments have now, as a JSON object of lists.
    #[cfg(any(feature = "mcp", feature = "page", target_family = "wasm"))]
    pub(crate) fn choices(self, resources: Resources<'_>) -> Result<String, ToolError> {
        self.tool.choices.map_or_else(|| Ok("{}".into()), |it| (it.to_json)(it, resources))
    }

    /// Checks and decodes without running the tool, and returns the repaired arguments.
    #[cfg(any(feature = "mcp", feature = "page", target_family = "wasm"))]
    pub(crate) fn check(
        self,
        arguments: &str,
        resources: Resources<'_>,
    ) -> Result<String, ToolError> {
        let (document, checked) = self.admit(arguments, resources)?;
        let mut document = Invocation::check(self.tool.run, document, &checked)?;
        Ok(match self.tool.with_defaults {
            Some(with_defaults) => with_defaults(self.input, &mut document),
            None => document.to_json(),
        })
    }

    pub(crate) fn start(self, arguments: &str, resources: Resources<'_>) -> Started {
        let started = self.admit(arguments, resources).and_then(|(document, checked)| {
            #[cfg(not(target_family = "wasm"))]
            let picks = self.tool.choices.map(|it| Picks::of(it, &document)).unwrap_or_default();
            #[cfg(target_family = "wasm")]
            let picks = Picks::default();
            Invocation::start(self.tool.run, document, &checked, resources, self.output, picks)
        });
        started.unwrap_or_else(|error| Started::Done(Err(error)))
    }

    /// Lets a `&mut` tool wait for the `async fn(&self)` calls before it, without holding a thread.
    #[cfg(not(target_family = "wasm"))]
    pub(crate) async fn turn<'s>(
        self,
        state: impl Fn() -> &'s dyn super::AnyState,
    ) -> Option<crate::api::loan::Turn<'s>> {
        let queue = (self.tool.access == super::Access::Mutable).then(|| state().queue())?;
        Some(queue.turn(move || state().is_lent()).await)
    }

    fn admit<'a>(
        self,
        arguments: &'a str,
        resources: Resources<'_>,
    ) -> Result<(Document<'a>, Checked<'static>), ToolError> {
        let mut document = self.limits.parse(arguments)?;
        let checked = self
            .input
            .check_input(&mut document, self.limits.max_depth, self.tool.extras)
            .map_err(invalid)?;
        if let Some(choices) = self.tool.choices {
            (choices.check)(choices, &mut document, resources)?;
        }
        Ok((document, checked))
    }
}

impl Limits {
    pub(crate) fn admit_size(self, bytes: usize) -> Result<(), ToolError> {
        if bytes <= self.max_input_bytes { Ok(()) } else { Err(self.too_large()) }
    }

    #[cold]
    pub(crate) fn too_large(self) -> ToolError {
        ToolError::new(format!(
            "The arguments are larger than the limit of {} bytes (the toolset's max_input_bytes). \
             Send less at a time.",
            self.max_input_bytes
        ))
        .with_kind(ErrorKind::Invalid)
    }

    fn parse(self, arguments: &str) -> Result<Document<'_>, ToolError> {
        self.admit_size(arguments.len())?;
        Document::parse(arguments, self.max_depth).map_err(|error| {
            ToolError::new(match error {
                ParseError::TooDeep => format!(
                    "The arguments are nested deeper than the limit of {} levels (the toolset's \
                     max_depth).",
                    self.max_depth
                ),
                ParseError::LoneSurrogate => {
                    "The arguments hold a lone surrogate, which is half a character.".to_owned()
                }
                ParseError::NumberTooLarge => {
                    "The arguments hold a number too large for an f64.".to_owned()
                }
                ParseError::Syntax(at) => {
                    format!("The arguments are not valid JSON, at byte {at}.")
                }
            })
            .with_kind(ErrorKind::Invalid)
        })
    }
}
