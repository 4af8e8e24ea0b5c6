//! A registered toolset, and the jobs that the page asks of it.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use serde_json::{Value, json};

use super::Question;
use crate::api::signal::Signal;
use crate::call::{Outcome, Resources, Started};
use crate::toolset::catalog::Catalog;
use crate::toolset::resources;
use crate::{Call, DefinitionError, Progress, Provided, ToolError, Toolset};

/// It is cloned out of the settings before it runs, so that it may change them or drop the guard.
type Hook<F> = Option<Rc<RefCell<F>>>;
type Confirm = dyn FnMut(Option<Question>);
type OnProgress = dyn FnMut(&str, Option<Progress>);
type Within = dyn FnMut(&mut dyn FnMut());
type Supply = dyn Fn(&Call, &dyn Fn(Resources<'_>) -> Started) -> Started;

#[derive(Default)]
pub(super) struct Settings {
    pub(super) disabled: bool,
    pub(super) lets_calls_finish: bool,
    pub(super) prefix: String,
    pub(super) exposed_to: Option<Vec<String>>,
    pub(super) confirm: Hook<Confirm>,
    pub(super) on_progress: Hook<OnProgress>,
    pub(super) within: Hook<Within>,
}

impl Settings {
    /// What js/page.js needs in order to register the tools, unless they are disabled.
    pub(super) fn for_page(&self) -> Option<String> {
        let mut settings = json!({ "asks": self.confirm.is_some(), "prefix": self.prefix });
        if let Some(origins) = &self.exposed_to {
            settings["exposedTo"] = origins.as_slice().into();
        }
        (!self.disabled).then(|| settings.to_string())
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
    catalog: fn() -> Result<&'static Catalog, DefinitionError>,
    supply: Box<Supply>,
    state: Box<dyn HasState>,
    pub(super) settings: RefCell<Settings>,
    /// The tool of each call whose progress is on show.
    reporting: RefCell<HashMap<u32, usize>>,
    is_asking: Cell<bool>,
}

impl Registered {
    pub(super) fn new<T: Toolset>(toolset: T, provided: T::Provided) -> Self {
        let provided = Provided::new(provided);
        Self {
            catalog: || Catalog::of(T::ERASED),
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
        let catalog = (self.catalog)()?;
        match job {
            Job::List => Ok(list(catalog).to_string()),
            Job::Check => self.answer(call, |it| catalog.callable(tool).check(&json, it)).await,
            Job::Choices => self.answer(call, |it| catalog.callable(tool).choices(it)).await,
            Job::Watch => {
                self.state.written().next().await;
                Ok("null".to_owned())
            }
            Job::Ask => {
                let arguments =
                    serde_json::from_str(&json).map_err(|it| ToolError::new(it.to_string()))?;
                let (question, answer) = Question::new(&catalog.description.tools[tool], arguments);
                let _dialog = Dialog::open(self, question);
                Ok(answer.await.to_string())
            }
            Job::Run => {
                let started = (self.supply)(call, &|it| catalog.callable(tool).start(&json, it));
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
        let reported = self.reporting.borrow_mut().remove(&call);
        if let Some(tool) = reported {
            self.show_progress(tool, None);
        }
    }

    /// Clears what the hooks show, and lets go of them while the signals that they write still exist.
    pub(super) fn close(&self) {
        if self.is_asking.get() {
            self.show_question(None);
        }
        self.reporting.take().into_values().for_each(|tool| self.show_progress(tool, None));
        let mut settings = self.settings.borrow_mut();
        let hooks = (settings.confirm.take(), settings.on_progress.take());
        drop(settings);
        drop(hooks);
    }

    fn show_progress(&self, tool: usize, progress: Option<Progress>) {
        let hook = self.settings.borrow().on_progress.clone();
        if let Ok(catalog) = (self.catalog)() {
            tell(hook, |show| show(&catalog.description.tools[tool].name, progress));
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

/// The tools as js/register.js takes them.
fn list(catalog: &Catalog) -> Value {
    let tools = catalog.description.tools.iter().zip(&catalog.definitions.tools).enumerate();
    tools
        .map(|(index, (tool, definition))| {
            json!({
                "index": index,
                "key": tool.key,
                "definition": definition.tool,
                "wrapped": definition.wrapped,
                "hasChoices": definition.has_choices,
                "maxResultBytes": catalog.description.max_result_bytes,
                "confirm": tool.confirm,
                "timeoutMs": tool.timeout_ms,
                "needsHandler": tool.needs_handler,
            })
        })
        .collect()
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
