//! The one call path, which every host takes: check, decode, run, encode.

use std::any::Any;
use std::sync::{RwLockReadGuard, RwLockWriteGuard};

use serde::de::DeserializeOwned;

use super::{ErasedTool, Limits, Outcome, Started};
use crate::api::state::{Borrow, StateHeld};
use crate::call::{DecodeError, Decoder, record_refusals};
use crate::{Call, Provided, Shared, ToolError};
use webmcp_tool_core::check::{check_input, check_output, push_fault};
use webmcp_tool_core::description::Refusal;
use webmcp_tool_core::json::{Document, OWN_DEPTH, ParseError, Position};
use webmcp_tool_core::plan::{Plan, ToolPlan};

pub(crate) const CANCELLED: &str = "The call was cancelled.";

/// A tool that is ready to be called.
#[derive(Clone, Copy)]
pub(crate) struct Callable {
    pub(crate) tool: &'static ErasedTool,
    pub(crate) plan: &'static ToolPlan,
    pub(crate) limits: Limits,
}

/// What a tool may ask for besides its arguments.
#[derive(Clone, Copy)]
pub(crate) struct Resources<'a> {
    /// A `Shared<S>`.
    pub(crate) state: &'a dyn Any,
    /// A `Provided<T>`.
    pub(crate) provided: &'a dyn Any,
    pub(crate) call: &'a Call,
}

impl Callable {
    /// Checks and decodes without running the tool, and returns the repaired arguments.
    #[allow(dead_code, reason = "only hosts that can ask for confirmation call this")]
    pub(crate) fn check(self, arguments: &str) -> Outcome {
        Ok(self.admit(arguments, true)?.to_json())
    }

    pub(crate) fn start(self, arguments: &str, resources: Resources<'_>) -> Started {
        let started = self
            .admit(arguments, false)
            .and_then(|document| Invocation::new(document, Some(resources)).run(self.tool));
        match (started, &self.plan.output) {
            (Ok(started), Some(plan)) if cfg!(debug_assertions) => verified(started, plan),
            (Ok(started), _) => started,
            (Err(error), _) => Started::Done(Err(error)),
        }
    }

    fn admit(self, arguments: &str, rehearse: bool) -> Result<Document<'_>, ToolError> {
        let mut document = self.limits.parse(arguments)?;
        let group_keys =
            check_input(&self.plan.input, &mut document, self.limits.max_depth).map_err(invalid)?;
        if !rehearse && group_keys.is_empty() {
            return Ok(document);
        }
        let (document, refusal, dropped) = rehearsal(self.tool, document);
        match refusal.or_else(|| self.lost_option(&document, &group_keys, dropped)) {
            Some(error) => Err(refused(&error.locate(&document))),
            None => Ok(document),
        }
    }

    /// The error that made serde turn a flattened `Option` into `None`. An untagged enum drops
    /// errors too, and rightly: those are the ones that remain once the groups' keys are gone.
    fn lost_option(
        self,
        document: &Document<'_>,
        group_keys: &[Position],
        dropped: Vec<DecodeError>,
    ) -> Option<DecodeError> {
        if group_keys.is_empty() || !dropped.iter().any(DecodeError::is_about_content) {
            return None;
        }
        let mut without_groups = document.clone();
        group_keys.iter().for_each(|&key| without_groups.blank_key(key));
        let (_, _, harmless) = rehearsal(self.tool, without_groups);
        let mut harmless = harmless.iter().filter(|it| it.is_about_content()).peekable();
        let mut dropped = dropped.into_iter().filter(DecodeError::is_about_content);
        dropped.find(|error| harmless.next_if(|it| it.message() == error.message()).is_none())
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
        })
    }
}

/// Decodes without running. Gives the document back, with serde's error and those that it dropped.
pub(crate) fn rehearsal<'a>(
    tool: &ErasedTool,
    document: Document<'a>,
) -> (Document<'a>, Option<DecodeError>, Vec<DecodeError>) {
    let mut invocation = Invocation::new(document, None);
    let mut raised = record_refusals(&mut || drop((tool.run)(&mut invocation)));
    if invocation.refusal.is_some() {
        raised.pop();
    }
    (invocation.document, invocation.refusal, raised)
}

#[cold]
fn invalid(faults: String) -> ToolError {
    ToolError::new(format!("Invalid arguments:{faults}"))
}

#[cold]
fn refused(refusal: &Refusal) -> ToolError {
    let mut faults = String::new();
    push_fault(&mut faults, &refusal.path, &refusal.message);
    invalid(faults)
}

/// Makes an output that breaks its schema an error.
fn verified(started: Started, plan: &'static Plan) -> Started {
    let verify = move |outcome: Outcome| {
        let json = outcome?;
        // The encoder's JSON only fails to parse if it is very deep.
        if let Ok(mut document) = Document::parse(&json, OWN_DEPTH) {
            check_output(plan, &mut document).map_err(|faults| {
                ToolError::new(format!(
                    "The tool ran, but its result breaks its own output schema:{faults}\n\
                     If a field has `serialize_with`, add #[schemars(with = \"TypeThatIsWritten\")]."
                ))
            })?;
        }
        Ok(json)
    };
    match started {
        Started::Done(outcome) => Started::Done(verify(outcome)),
        Started::Send(future) => Started::Send(Box::pin(async move { verify(future.await) })),
        Started::Local(future) => Started::Local(Box::pin(async move { verify(future.await) })),
    }
}

/// What a tool's generated code draws its parameters from. A method that gives `None` has noted why.
#[doc(hidden)]
pub struct Invocation<'a> {
    document: Document<'a>,
    /// `None` in a rehearsal.
    resources: Option<Resources<'a>>,
    refusal: Option<DecodeError>,
    failure: Option<ToolError>,
}

#[doc(hidden)]
impl<'a> Invocation<'a> {
    fn new(document: Document<'a>, resources: Option<Resources<'a>>) -> Self {
        Self { document, resources, refusal: None, failure: None }
    }

    fn run(mut self, tool: &ErasedTool) -> Result<Started, ToolError> {
        (tool.run)(&mut self).ok_or_else(|| match (self.refusal, self.failure) {
            (Some(refusal), _) => refused(&refusal.locate(&self.document)),
            (None, Some(failure)) => failure,
            (None, None) => {
                ToolError::new("This tool has no body: a handler in the page implements it.")
            }
        })
    }

    #[inline]
    pub fn arguments<A: DeserializeOwned>(&mut self) -> Option<A> {
        match A::deserialize(Decoder::new(&self.document)) {
            Ok(arguments) => self.no_arguments().map(|()| arguments),
            Err(refusal) => {
                self.refusal = Some(refusal);
                None
            }
        }
    }

    #[inline(never)]
    pub fn no_arguments(&mut self) -> Option<()> {
        self.resources?;
        self.document.release();
        Some(())
    }

    pub fn call(&self) -> Option<Call> {
        Some(self.resources?.call.clone())
    }

    pub fn provided<T: 'static>(&mut self) -> Option<Provided<T>> {
        self.downcast(self.resources?.provided).cloned()
    }

    pub fn shared<S: 'static>(&mut self) -> Option<Shared<S>> {
        self.state().cloned()
    }

    pub fn borrow<S: 'static>(
        &mut self,
        may_change: bool,
    ) -> Option<Borrow<'a, RwLockReadGuard<'a, S>>> {
        let borrow = self.state()?.borrow(may_change);
        let borrow = borrow.map_err(|held| self.note_held(&held)).ok()?;
        self.still_wanted().map(|()| borrow)
    }

    pub fn borrow_mut<S: 'static>(&mut self) -> Option<Borrow<'a, RwLockWriteGuard<'a, S>>> {
        let borrow = self.state()?.borrow_mut();
        let borrow = borrow.map_err(|held| self.note_held(&held)).ok()?;
        self.still_wanted().map(|()| borrow)
    }

    fn state<S: 'static>(&mut self) -> Option<&'a Shared<S>> {
        self.downcast(self.resources?.state)
    }

    fn downcast<T: 'static>(&mut self, value: &'a dyn Any) -> Option<&'a T> {
        let value = value.downcast_ref();
        if value.is_none() {
            self.failure = Some(ToolError::new("The host did not supply what this tool takes."));
        }
        value
    }

    /// On a server the caller may have given up while this call waited for the state.
    fn still_wanted(&mut self) -> Option<()> {
        if cfg!(not(target_family = "wasm")) && self.resources?.call.is_cancelled() {
            self.failure = Some(ToolError::new(CANCELLED));
            return None;
        }
        Some(())
    }

    #[cold]
    fn note_held(&mut self, held: &StateHeld) {
        self.failure = Some(ToolError::new(format!("{held}")));
    }
}
