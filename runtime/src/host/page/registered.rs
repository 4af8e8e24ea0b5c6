//! A registered toolset, and the jobs that the page asks of it.

use std::cell::{Cell, RefCell};
use std::pin::Pin;
use std::rc::Rc;

use serde::Serialize;

use super::Question;
use super::prepared::{Label, Prepared};
use super::table::Table;
use crate::api::signal::Signal;
use crate::call::{Encoder, Integers, Outcome, Resources, Started, cancelled};
use crate::toolset::resources;
use crate::{Call, Progress, Provided, ToolError, Toolset};

/// It is cloned out of the settings before it runs, so that it may change them or drop the guard.
type Hook<F> = Option<Rc<RefCell<F>>>;
type Confirm = dyn FnMut(Option<Question>);
type OnProgress = dyn FnMut(&str, Option<Progress>);
type Within = dyn FnMut(&mut dyn FnMut());
type Ask = for<'a> fn(&'a Registered, &'static Label, &'a str) -> Asking<'a>;
type Asking<'a> = Pin<Box<dyn Future<Output = Outcome> + 'a>>;
type Supply = dyn Fn(&Call, &dyn Fn(Resources<'_>) -> Started) -> Started;

#[derive(Default)]
pub(super) struct Settings {
    pub(super) disabled: bool,
    pub(super) lets_calls_finish: bool,
    pub(super) prefix: String,
    pub(super) exposed_to: Option<Vec<String>>,
    pub(super) confirm: Hook<Confirm>,
    /// Always [`ask`], whose JSON parser is thus left out of an app without `confirm`.
    pub(super) ask: Option<Ask>,
    pub(super) on_progress: Hook<OnProgress>,
    pub(super) within: Hook<Within>,
}

impl Settings {
    /// What js/page.js needs in order to register the tools, unless they are disabled.
    pub(super) fn for_page(&self) -> Option<String> {
        #[derive(Serialize)]
        #[serde(rename_all = "camelCase")]
        struct ForPage<'a> {
            asks: bool,
            prefix: &'a str,
            #[serde(skip_serializing_if = "Option::is_none")]
            exposed_to: Option<&'a [String]>,
        }

        let (asks, exposed_to) = (self.confirm.is_some(), self.exposed_to.as_deref());
        let settings = ForPage { asks, prefix: &self.prefix, exposed_to };
        Encoder::encode(&settings, Integers::Safe).ok().filter(|_| !self.disabled)
    }
}

/// js/page.js sends these by position.
#[derive(Clone, Copy)]
pub(super) enum Job {
    List,
    Check,
    Ask,
    Run,
    /// Waits for the next write to the state.
    Watch,
    Choices,
}

impl Job {
    pub(super) const ALL: [Self; 6] =
        [Self::List, Self::Check, Self::Ask, Self::Run, Self::Watch, Self::Choices];
}

trait HasState {
    fn written(&self) -> &Signal;
}

impl<T: Toolset> HasState for T {
    fn written(&self) -> &Signal {
        self.erased_state().written()
    }
}

pub(super) struct Registered {
    /// Not called until the tools are wanted, which a browser without WebMCP never does.
    prepared: fn() -> Result<&'static Prepared, ToolError>,
    supply: Box<Supply>,
    state: Box<dyn HasState>,
    pub(super) settings: RefCell<Settings>,
    /// The tool of each call whose progress is on show.
    reporting: RefCell<Table<usize>>,
    is_asking: Cell<bool>,
}

impl Registered {
    pub(super) fn new<T: Toolset>(toolset: T, provided: T::Provided) -> Self {
        let provided = Provided::new(provided);
        Self {
            prepared: Prepared::of::<T>,
            state: Box::new(toolset.clone()),
            supply: Box::new(move |call, begin| begin(resources(&toolset, &provided, call))),
            settings: RefCell::default(),
            reporting: RefCell::default(),
            is_asking: Cell::new(false),
        }
    }

    pub(super) async fn perform(
        &self,
        job: Job,
        tool: usize,
        json: String,
        call: &Call,
    ) -> Outcome {
        let prepared = (self.prepared)()?;
        match job {
            Job::List => Ok(prepared.listing.to_owned()),
            Job::Check => self.answer(call, |it| prepared.callable(tool).check(&json, it)).await,
            Job::Choices => self.answer(call, |it| prepared.callable(tool).choices(it)).await,
            Job::Watch => {
                self.state.written().next().await;
                Ok("null".to_owned())
            }
            Job::Ask => {
                let ask = self.settings.borrow().ask.ok_or_else(cancelled)?;
                ask(self, &prepared.labels[tool], &json).await
            }
            Job::Run => {
                let started = (self.supply)(call, &|it| prepared.callable(tool).start(&json, it));
                drop(json);
                started.finish().await
            }
        }
    }

    async fn answer(&self, call: &Call, work: impl Fn(Resources<'_>) -> Outcome) -> Outcome {
        (self.supply)(call, &|resources| Started::Done(work(resources))).finish().await
    }

    pub(super) fn within(&self, step: &mut dyn FnMut()) {
        let within = self.settings.borrow().within.clone();
        match within {
            Some(within) => within.borrow_mut()(step),
            None => step(),
        }
    }

    pub(super) fn report(&self, call: u32, tool: usize, progress: Progress) {
        self.reporting.borrow_mut().insert(call, tool);
        self.show_progress(tool, Some(progress));
    }

    pub(super) fn end_reports(&self, call: u32) {
        let reported = self.reporting.borrow_mut().remove(call);
        if let Some(tool) = reported {
            self.show_progress(tool, None);
        }
    }

    /// Clears what the hooks show, and lets go of them while the signals that they write still exist.
    pub(super) fn close(&self) {
        if self.is_asking.get() {
            self.show_question(None);
        }
        self.reporting.take().values().for_each(|&tool| self.show_progress(tool, None));
        let mut settings = self.settings.borrow_mut();
        let hooks = (settings.confirm.take(), settings.on_progress.take());
        drop(settings);
        drop(hooks);
    }

    fn show_progress(&self, tool: usize, progress: Option<Progress>) {
        let hook = self.settings.borrow().on_progress.clone();
        if let Ok(prepared) = (self.prepared)() {
            tell(hook, |show| show(prepared.labels[tool].name, progress));
        }
    }

    fn show_question(&self, question: Option<Question>) {
        let hook = self.settings.borrow().confirm.clone();
        tell(hook, |show| show(question));
    }
}

/// A hook that drops the guard is not told so.
fn tell<F: ?Sized>(hook: Hook<F>, call: impl FnOnce(&mut F)) {
    if let Some(Ok(mut hook)) = hook.as_deref().map(RefCell::try_borrow_mut) {
        call(&mut hook);
    }
}

pub(super) fn ask<'a>(
    registered: &'a Registered,
    tool: &'static Label,
    json: &'a str,
) -> Asking<'a> {
    Box::pin(async move {
        let arguments = serde_json::from_str(json).map_err(|it| ToolError::new(it.to_string()))?;
        let (question, answer) = Question::new(tool, arguments);
        let _dialog = Dialog::open(registered, question);
        Ok(answer.await.to_string())
    })
}

/// The question on screen. js/questions.js sends one at a time.
struct Dialog<'a>(&'a Registered);

impl<'a> Dialog<'a> {
    fn open(registered: &'a Registered, question: Question) -> Self {
        registered.is_asking.set(true);
        registered.show_question(Some(question));
        Self(registered)
    }
}

impl Drop for Dialog<'_> {
    fn drop(&mut self) {
        self.0.show_question(None);
        self.0.is_asking.set(false);
    }
}
