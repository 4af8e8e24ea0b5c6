//! What a tool's generated code draws its parameters from.

use std::any::{Any, TypeId};
use std::pin::Pin;

use serde::de::DeserializeOwned;
use webmcp_tool_core::check::{Audit, Checked};
use webmcp_tool_core::decoding::Decoding;
use webmcp_tool_core::json::Document;

use super::choices::Picks;
use super::decode::{DecodeError, Decoder, Parameters, Recorder};
use super::erased::ProvidedPart;
use super::output::{Outcome, Output};
use crate::api::state::{Reading, Writing};
use crate::api::{Call, ErrorKind, Provided, Shared, StateHeld, ToolError};

pub(crate) const CANCELLED: &str = "The call was cancelled.";

pub(crate) fn cancelled() -> ToolError {
    ToolError::new(CANCELLED).with_kind(ErrorKind::Cancelled)
}

/// A call that has begun. A synchronous tool is already done.
pub enum Started {
    Done(Outcome),
    Send(Pin<Box<dyn Future<Output = Outcome> + Send>>),
    Local(Pin<Box<dyn Future<Output = Outcome>>>),
}

impl Started {
    pub async fn finish(self) -> Outcome {
        match self {
            Self::Done(outcome) => outcome,
            Self::Send(future) => future.await,
            Self::Local(future) => future.await,
        }
    }
}

pub struct Sendness<const IS_SEND: bool>;

/// Gives the rest of a call as a future, which is `Send` for `Sendness<true>`.
pub trait Finish {
    type Future: Future<Output = Outcome>;

    fn finish(started: Started) -> Self::Future;
}

impl Finish for Sendness<true> {
    type Future = Pin<Box<dyn Future<Output = Outcome> + Send>>;

    fn finish(started: Started) -> Self::Future {
        match started {
            Started::Done(outcome) => Box::pin(std::future::ready(outcome)),
            Started::Send(future) => future,
            Started::Local(_) => unreachable!("`toolset!` has checked every tool"),
        }
    }
}

impl Finish for Sendness<false> {
    type Future = Pin<Box<dyn Future<Output = Outcome>>>;

    fn finish(started: Started) -> Self::Future {
        Box::pin(started.finish())
    }
}

/// Decodes the arguments and runs the function. `None` leaves the reason in the invocation.
pub type Run = fn(&mut Invocation<'_>) -> Option<Started>;

pub const AUDIT: Audit =
    |checked, document, decoding, rehearse| checked.audit(document, decoding, rehearse);
/// Only a download gains from leaving the audit out.
pub const AUDIT_PLAIN: Audit = match cfg!(target_family = "wasm") {
    true => {
        |checked, document, decoding, rehearse| checked.audit_plain(document, decoding, rehearse)
    }
    false => AUDIT,
};

/// What a tool may ask for besides its arguments.
#[derive(Clone, Copy)]
pub(crate) struct Resources<'a> {
    /// A `Shared<S>`.
    pub(crate) state: &'a dyn Any,
    /// A `Provided<T>`.
    pub(crate) provided: &'a dyn Any,
    pub(crate) provided_part: Option<ProvidedPart>,
    pub(crate) call: &'a Call,
}

impl Resources<'_> {
    pub(crate) fn provided<T: 'static>(self) -> Option<Provided<T>> {
        self.provided.downcast_ref().cloned().or_else(|| {
            Some(*(self.provided_part?)(self.provided, TypeId::of::<T>())?.downcast().ok()?)
        })
    }

    #[cold]
    pub(super) fn missing() -> ToolError {
        ToolError::new("The host did not supply what this tool takes.")
    }
}

/// A method that gives `None` has noted why.
pub struct Invocation<'a> {
    run: Run,
    document: Document<'a>,
    /// `None` leaves the decoding unaudited.
    checked: Option<&'a Checked<'a>>,
    /// `None` stops once the arguments are decoded.
    resources: Option<Resources<'a>>,
    output: Output,
    recorder: Recorder,
    decoding: Decoding,
    picks: Picks,
    failure: Option<ToolError>,
}

#[cold]
pub(super) fn invalid(faults: String) -> ToolError {
    ToolError::new(format!("Invalid arguments:{faults}")).with_kind(ErrorKind::Invalid)
}

impl<'a> Invocation<'a> {
    #[inline(never)]
    fn new(run: Run, document: Document<'a>, checked: Option<&'a Checked<'a>>) -> Self {
        Self {
            run,
            document,
            checked,
            resources: None,
            output: Output::default(),
            recorder: Recorder::default(),
            decoding: Decoding::default(),
            picks: Picks::default(),
            failure: None,
        }
    }

    /// What serde alone makes of some arguments.
    pub(crate) fn rehearse(run: Run, document: Document<'a>) -> Decoding {
        let mut invocation = Self::new(run, document, None);
        run(&mut invocation);
        invocation.decoding
    }

    #[cfg(any(
        all(feature = "exports", target_family = "wasm"),
        feature = "mcp",
        feature = "page"
    ))]
    pub(super) fn check(
        run: Run,
        document: Document<'a>,
        checked: &'a Checked<'a>,
    ) -> Result<Document<'a>, ToolError> {
        let mut invocation = Self::new(run, document, Some(checked));
        run(&mut invocation);
        invocation.failure.map_or(Ok(invocation.document), Err)
    }

    #[cfg(any(feature = "exports", feature = "page", not(target_family = "wasm")))]
    pub(super) fn start(
        run: Run,
        document: Document<'a>,
        checked: &'a Checked<'a>,
        resources: Resources<'a>,
        output: Output,
        picks: Picks,
    ) -> Result<Started, ToolError> {
        let mut invocation = Self {
            resources: Some(resources),
            output,
            picks,
            ..Self::new(run, document, Some(checked))
        };
        let no_body =
            || ToolError::new("This tool has no body: a handler in the page implements it.");
        run(&mut invocation).ok_or_else(|| invocation.failure.unwrap_or_else(no_body))
    }

    #[inline]
    pub fn arguments<A: DeserializeOwned>(&mut self, audit: Audit) -> Option<A> {
        match A::deserialize(Decoder::start(&self.document, &mut self.recorder)) {
            Ok(arguments) => self.audit(None, audit).map(|()| arguments),
            Err(failure) => self.audit(Some(failure), audit).and(None),
        }
    }

    /// As `arguments`, where serde has nothing to do but read each of `keys` in turn.
    #[inline]
    pub fn parameters<A, const COUNT: usize>(
        &mut self,
        audit: Audit,
        keys: [&'static str; COUNT],
        read: impl FnOnce(&mut Parameters<'_>) -> Option<A>,
    ) -> Option<A> {
        let mut slots = keys.map(|key| (key, None));
        let mut parameters =
            Parameters::find(Decoder::start(&self.document, &mut self.recorder), &mut slots);
        let arguments = read(&mut parameters);
        let failure = parameters.failure;
        self.audit(failure, audit).and(arguments)
    }

    #[inline(never)]
    fn audit(&mut self, failure: Option<DecodeError>, audit: Audit) -> Option<()> {
        self.recorder.finish(self.document.resolve(0), failure, &mut self.decoding);
        let (run, checked) = (self.run, self.checked?);
        let rehearse = &mut |document: Document<'_>| Invocation::rehearse(run, document);
        if let Err(refusal) = audit(checked, &mut self.document, &self.decoding, rehearse) {
            self.failure = Some(invalid(refusal.faults));
            return None;
        }
        self.no_arguments()
    }

    #[inline(never)]
    pub fn no_arguments(&mut self) -> Option<()> {
        self.resources?;
        self.document.release();
        Some(())
    }

    pub fn output(&self) -> &Output {
        &self.output
    }

    pub fn call(&self) -> Option<Call> {
        Some(self.resources?.call.clone())
    }

    pub fn provided<T: 'static>(&mut self) -> Option<Provided<T>> {
        self.supplied(self.resources?.provided())
    }

    pub fn shared<S: 'static>(&mut self) -> Option<Shared<S>> {
        self.state().cloned()
    }

    /// What `lend` takes.
    pub fn lender<S: 'static>(&mut self) -> Option<(Shared<S>, Picks)> {
        Some((self.shared()?, std::mem::take(&mut self.picks)))
    }

    pub fn borrow<S: 'static>(&mut self, may_change: bool) -> Option<Reading<'a, S>> {
        let borrow = self.state()?.borrow(may_change);
        let borrow = borrow.map_err(|held| self.note_held(&held)).ok()?;
        self.still_wanted(&*borrow).map(|()| borrow)
    }

    pub fn borrow_mut<S: 'static>(&mut self) -> Option<Writing<'a, S>> {
        let borrow = self.state()?.borrow_mut();
        let borrow = borrow.map_err(|held| self.note_held(&held)).ok()?;
        self.still_wanted(&*borrow).map(|()| borrow)
    }

    fn state<S: 'static>(&mut self) -> Option<&'a Shared<S>> {
        self.supplied(self.resources?.state.downcast_ref())
    }

    fn supplied<T>(&mut self, value: Option<T>) -> Option<T> {
        if value.is_none() {
            self.failure = Some(Resources::missing());
        }
        value
    }

    /// On a server the caller may have given up, or a choice gone, while this call waited for the state.
    #[inline]
    fn still_wanted(&mut self, state: &dyn Any) -> Option<()> {
        if cfg!(target_family = "wasm") {
            return Some(());
        }
        let is_cancelled = self.resources?.call.is_cancelled();
        let wanted = if is_cancelled { Err(cancelled()) } else { self.picks.confirm(state) };
        wanted.map_err(|why| self.failure = Some(why)).ok()
    }

    #[cold]
    fn note_held(&mut self, held: &StateHeld) {
        self.failure = Some(ToolError::new(format!("{held}")));
    }
}
