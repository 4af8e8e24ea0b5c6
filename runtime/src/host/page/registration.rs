//! The guard, and its settings.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use super::registered::{Registered, Settings, ask};
use super::{Question, host};
use crate::Progress;

/// Keeps a toolset registered until it and its clones are dropped.
///
/// Dropping it also cancels the running calls, which may use signals that go with the same
/// component. A call that removes its own component still answers.
///
/// It is `Send` and `Sync` whatever the state is, so a framework can store it anywhere.
///
/// ```
/// use webmcp_tool::page;
/// # /// Answers.
/// # #[webmcp_tool::webmcp_tool]
/// # fn ping() {}
/// # webmcp_tool::toolset!(Notes { ping });
///
/// let registration = page::register(Notes::new()).prefix("left_");
/// registration.set_enabled(false); // agents no longer see the tools
/// registration.set_enabled(true);
/// drop(registration);
/// ```
// `must_use` is on each function: on the type, it would warn of the clone that `use_hook` returns.
#[derive(Clone, Debug)]
pub struct Registration(Arc<Owner>);

#[derive(Debug)]
struct Owner(u32);

impl Drop for Owner {
    fn drop(&mut self) {
        host::close(self.0);
    }
}

impl Registration {
    pub(super) fn new(registered: Registered) -> Self {
        Self(Arc::new(Owner(host::open(registered))))
    }

    fn with(self, change: impl FnOnce(&mut Settings)) -> Self {
        host::configure(self.0.0, change);
        self
    }

    /// Withdraws the tools, or offers them again. Running calls go on.
    ///
    /// Repeating a value does nothing, so a component can call this on every render.
    pub fn set_enabled(&self, enabled: bool) {
        host::configure(self.0.0, |settings| settings.disabled = !enabled);
    }

    /// Lets the page ask the person about tools marked `confirm`.
    ///
    /// `show` gets a question to display, and then `None` once it is answered or its call is
    /// cancelled. The questions of all toolsets on the page come one at a time. Without this, a
    /// built-in dialog asks.
    #[must_use = "dropping this withdraws the tools"]
    pub fn confirm(self, show: impl FnMut(Option<Question>) + 'static) -> Self {
        self.with(|settings| {
            settings.confirm = Some(Rc::new(RefCell::new(show)));
            settings.ask = Some(ask);
        })
    }

    /// Tells `show` each report of progress with the tool's name, and `None` when that call ends.
    ///
    /// It runs once the tool has paused or returned, so it may use the state.
    #[must_use = "dropping this withdraws the tools"]
    pub fn on_progress(self, show: impl FnMut(&str, Option<Progress>) + 'static) -> Self {
        self.with(|settings| settings.on_progress = Some(Rc::new(RefCell::new(show))))
    }

    /// Runs the tools inside a framework's scope, for those that use its contexts, global signals
    /// or tasks.
    ///
    /// `scope` is given each step (a call's start, a poll, a drop) and must call it once:
    /// `move |step| owner.with(step)` in Leptos, `move |step| runtime.in_scope(scope, step)` in
    /// Dioxus. A step that it skips cancels the call.
    #[must_use = "dropping this withdraws the tools"]
    pub fn within(self, scope: impl FnMut(&mut dyn FnMut()) + 'static) -> Self {
        self.with(|settings| settings.within = Some(Rc::new(RefCell::new(scope))))
    }

    /// Puts `prefix` before each tool's name, so that two states of one toolset can be on offer.
    #[must_use = "dropping this withdraws the tools"]
    pub fn prefix(self, prefix: impl Into<String>) -> Self {
        self.with(|settings| settings.prefix = prefix.into())
    }

    /// Names the origins, besides the page's own, that may see the tools.
    #[must_use = "dropping this withdraws the tools"]
    pub fn exposed_to(self, origins: impl IntoIterator<Item: Into<String>>) -> Self {
        let origins = origins.into_iter().map(Into::into).collect();
        self.with(|settings| settings.exposed_to = Some(origins))
    }

    /// Lets running calls finish after the guard is dropped. They must then use nothing that goes
    /// with the component.
    #[must_use = "dropping this withdraws the tools"]
    pub fn let_calls_finish(self) -> Self {
        self.with(|settings| settings.lets_calls_finish = true)
    }

    /// Keeps the tools for as long as the page lives.
    pub fn forget(self) {
        // A server would leak a guard for each page that it renders.
        if cfg!(all(target_family = "wasm", target_os = "unknown")) {
            std::mem::forget(self);
        }
    }
}
