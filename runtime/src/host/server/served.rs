//! A toolset that is ready to be served, and what one request sees of it.

use std::any::Any;
use std::sync::{Arc, LazyLock};

use rmcp::model::{Extensions, Tool};
use serde::Deserialize as _;
use serde_json::Value;
use webmcp_tool_core::description::{ToolDescription, ToolsetDescription};
use webmcp_tool_core::schema::Definition;
use webmcp_tool_core::schema::media::{self, Medium};

use super::blocking::{self, Panic};
use super::error::ServeError;
use super::lifecycle::Lifecycle;
use super::log;
use super::settings::{Rule, Settings};
use crate::api::error::Sharing;
use crate::api::signal::Signal;
use crate::call::{
    Access, AnyState, Callable, Finish as _, Outcome, Resources, Sendness, Started, cancelled,
};
use crate::toolset::catalog::{self, Catalog};
use crate::{Call, ErrorKind, Provided, Servable, ToolError};

/// Checking more bytes than this takes far longer than a trip to the blocking pool.
const LARGEST_IN_PLACE: usize = 16 << 10;

/// A toolset whose definitions have been checked.
#[derive(Clone)]
pub(super) struct Host {
    pub settings: Settings,
    pub lifecycle: Lifecycle,
    pub is_merged: bool,
    /// Raised after each call that may have written anywhere.
    pub wrote: Arc<Signal>,
    pub catalog: &'static Catalog,
    toolset: Arc<dyn AnyToolset>,
    tools: Arc<[McpTool]>,
}

trait AnyToolset: Send + Sync {
    fn state(&self) -> &dyn AnyState;
    fn attach(&self, provided: &dyn Any, extensions: &mut Extensions);
}

impl<T: Servable> AnyToolset for T {
    fn state(&self) -> &dyn AnyState {
        self.erased_state()
    }

    fn attach(&self, provided: &dyn Any, extensions: &mut Extensions) {
        provided.downcast_ref::<Provided<T::Provided>>().map(|it| extensions.insert(it.clone()));
    }
}

/// What MCP needs to know about a tool, worked out once.
pub(super) struct McpTool {
    /// Put together when it is first asked for, since it holds every type that the tool leads to.
    pub listing: LazyLock<Tool, Box<dyn FnOnce() -> Tool + Send>>,
    pub media: Vec<&'static Medium>,
    #[cfg_attr(not(feature = "http"), expect(dead_code, reason = "only HTTP has headers"))]
    pub mirrored: Vec<Mirrored>,
}

/// The path of an argument that has `x-mcp-header`, and that header's name.
type Mirrored = (Vec<&'static str>, &'static str);

fn mirrored(schema: &'static Value, path: &[&'static str]) -> Vec<Mirrored> {
    let mut found = Vec::new();
    for (key, property) in schema["properties"].as_object().into_iter().flatten() {
        let path = [path, &[key]].concat();
        found.extend(property["x-mcp-header"].as_str().map(|name| (path.clone(), name)));
        found.extend(mirrored(property, &path));
    }
    found
}

/// The schemas are moved, where serde would copy them.
fn listed(mut tool: Value) -> Tool {
    let mut take = |key| tool.get_mut(key)?.as_object_mut().map(|it| Arc::new(std::mem::take(it)));
    let (input, output) = (take("inputSchema"), take("outputSchema"));
    let mut tool = Tool::deserialize(tool).expect("a definition is an MCP tool");
    (tool.input_schema, tool.output_schema) = (input.unwrap_or_default(), output);
    tool
}

impl Host {
    pub fn new<T: Servable>(toolset: T) -> Result<Self, ServeError> {
        let catalog = Catalog::of(T::ERASED)?;
        let mcp = |definition: &'static Definition| McpTool {
            mirrored: mirrored(&definition.listing.outline["inputSchema"], &[]),
            listing: LazyLock::new(Box::new(|| {
                listed(definition.listing.whole(&catalog.definitions.defs))
            })),
            media: media::declared_in(&definition.output, &catalog.definitions.types),
        };
        Ok(Self {
            settings: Settings::new(catalog),
            lifecycle: Lifecycle::default(),
            is_merged: false,
            wrote: Arc::default(),
            toolset: Arc::new(toolset),
            catalog,
            tools: catalog.definitions.tools.iter().map(mcp).collect(),
        })
    }

    /// Every tool, without the choices that its arguments have now.
    pub fn listings(&self) -> impl Iterator<Item = &Tool> {
        self.tools.iter().map(|mcp| &*mcp.listing)
    }

    pub fn has_choices(&self) -> bool {
        self.catalog.definitions.tools.iter().any(|it| it.has_choices)
    }

    /// Those that any tool needs. `None` if the tools do not say.
    pub fn scopes(&self) -> Option<Vec<&'static str>> {
        let declared = self.catalog.description.tools.iter().map(|tool| tool.scopes.as_deref());
        let mut all = Vec::from_iter(
            declared.collect::<Option<Vec<_>>>()?.into_iter().flatten().map(|it| &**it),
        );
        all.sort_unstable();
        all.dedup();
        Some(all)
    }

    #[track_caller]
    pub fn check_scopes_by(&mut self, rule: Arc<Rule>) {
        assert!(
            self.scopes().is_some(),
            "`.scopes(..)` would guard nothing, since no tool of `{}` has any; write \
             `#[webmcp_tool(scopes = [\"..\"])]` on each",
            self.catalog.description.name
        );
        self.settings.has_scope = Some(rule);
    }

    pub fn require_scope_rule(&self) -> Result<(), ServeError> {
        let is_needed = self.scopes().is_some_and(|scopes| !scopes.is_empty());
        if is_needed && self.settings.has_scope.is_none() {
            Err(ServeError::NoScopeRule)
        } else {
            Ok(())
        }
    }

    /// For a result's `_meta`. A merged toolset is not the server, and icons may be large.
    pub fn server_info(&self) -> Option<serde_json::Value> {
        let rmcp::model::Implementation { name, version, .. } = &self.settings.identity;
        (!self.is_merged).then(|| serde_json::json!({ "name": name, "version": version }))
    }

    pub fn written(&self) -> &Signal {
        self.toolset.state().written()
    }
}

/// The tools with their state and one request's provided value.
#[derive(Clone)]
pub(super) struct Served {
    pub host: Arc<Host>,
    /// A `Provided<T>`.
    provided: Arc<dyn Any + Send + Sync>,
}

impl Served {
    pub fn new<P: Send + Sync + 'static>(host: Arc<Host>, provided: Provided<P>) -> Self {
        Self { host, provided: Arc::new(provided) }
    }

    pub fn resources<'a>(&'a self, call: &'a Call) -> Resources<'a> {
        let (state, provided_part) =
            (self.host.toolset.state(), self.host.catalog.toolset.provided_part);
        Resources { state, provided: &*self.provided, provided_part, call }
    }

    /// Gives an rmcp handler the provided value.
    pub fn attach(&self, extensions: &mut Extensions) {
        self.host.toolset.attach(&*self.provided, extensions);
    }

    /// The only way to a tool. The error is the same for a hidden one as for none.
    pub fn tool(&self, name: &str) -> Result<ServedTool, ToolError> {
        let Host { catalog, settings, .. } = &*self.host;
        let is_visible = || settings.visible.iter().all(|rule| rule(&*self.provided, name));
        let found = catalog.find(name).filter(|_| is_visible());
        let index = found.ok_or_else(|| catalog::unknown(name).shared_as(Sharing::NoSuchTool))?;
        let description = &catalog.description.tools[index];
        let scopes = description.scopes.as_deref().unwrap_or_default();
        let has = |scope: &str| {
            settings.has_scope.as_ref().is_some_and(|rule| rule(&*self.provided, scope))
        };
        if !scopes.iter().all(|scope| has(scope)) {
            return Err(lacks_scopes(&scopes.join(" ")));
        }
        let definition = &catalog.definitions.tools[index];
        Ok(ServedTool {
            description,
            definition,
            callable: catalog.callable(index),
            index,
            served: self.clone(),
        })
    }

    /// Those that this request may use.
    pub fn tools(&self) -> impl Iterator<Item = ServedTool> {
        self.host.catalog.description.tools.iter().filter_map(|tool| self.tool(&tool.name).ok())
    }

    /// How to send the result of a tool that has run.
    pub fn forms_of(&self, name: &str) -> Option<(&'static Definition, &McpTool)> {
        let index = self.host.catalog.find(name)?;
        Some((&self.host.catalog.definitions.tools[index], &self.host.tools[index]))
    }

    /// The name that the toolset has for a tool, whoever may use it.
    pub fn known_name(&self, name: &str) -> Option<&'static str> {
        let catalog = self.host.catalog;
        Some(&catalog.description.tools[catalog.find(name)?].name)
    }

    pub fn toolset(&self) -> &'static ToolsetDescription {
        &self.host.catalog.description
    }

    /// What the checker says of arguments past the limit.
    pub fn too_large(&self) -> ToolError {
        self.host.catalog.toolset.limits.too_large()
    }
}

fn lacks_scopes(scopes: &str) -> ToolError {
    let challenge = format!(r#"Bearer error="insufficient_scope", scope="{scopes}""#);
    ToolError::new(format!(
        "This tool needs a permission that the caller lacks ({scopes}), so it did not run."
    ))
    .with_kind(ErrorKind::Unavailable)
    .shared_as(Sharing::Refusal(403, vec![("www-authenticate".to_owned(), challenge.into())]))
}

#[derive(Clone)]
pub(super) struct ServedTool {
    pub description: &'static ToolDescription,
    pub definition: &'static Definition,
    pub served: Served,
    callable: Callable,
    index: usize,
}

impl ServedTool {
    pub fn mcp(&self) -> &McpTool {
        &self.served.host.tools[self.index]
    }

    pub fn is_read_only(&self) -> bool {
        self.description.hints.read_only == Some(true)
    }

    /// Gives the repaired arguments, without running the tool.
    pub async fn check(&self, arguments: String) -> Outcome {
        let may_block = self.definition.has_choices || arguments.len() > LARGEST_IN_PLACE;
        self.ask(may_block, move |tool, resources| tool.check(&arguments, resources)).await
    }

    /// The choices that its arguments have now, as a JSON object of lists. If listing them fails,
    /// there are none to show, and calls are still checked.
    pub async fn choices(&self) -> String {
        let listed = match self.definition.has_choices {
            true => self.ask(true, Callable::choices).await.ok(),
            false => None,
        };
        listed.unwrap_or_else(|| "{}".to_owned())
    }

    async fn ask(
        &self,
        may_block: bool,
        question: impl FnOnce(Callable, Resources<'_>) -> Outcome + Send + 'static,
    ) -> Outcome {
        let (callable, served) = (self.callable, self.served.clone());
        let job = async move { question(callable, served.resources(&Call::default())) };
        let ended = blocking::drive(Box::pin(job), self.definition.has_choices, || may_block).await;
        self.contain(ended)
    }

    /// Checks the arguments and runs the tool. `starting` is called once it is no longer sure that
    /// nothing has run.
    pub async fn run(
        &self,
        arguments: String,
        call: Call,
        starting: impl FnOnce() + Send + 'static,
    ) -> Outcome {
        let (callable, served) = (self.callable, self.served.clone());
        let mut has_long_start = arguments.len() > LARGEST_IN_PLACE || self.definition.has_choices;
        let job = async move {
            let turn = callable.turn(|| served.host.toolset.state()).await;
            // In this order, whoever cancels either sees that it has started, or keeps it from starting.
            starting();
            if call.is_cancelled() {
                return Err(cancelled());
            }
            let future = match callable.start(&arguments, served.resources(&call)) {
                Started::Done(outcome) => return outcome,
                waiting => Sendness::<true>::finish(waiting),
            };
            drop((turn, arguments));
            future.await
        };
        // A loan must be able to end while every other thread for the state waits for it.
        let access = self.served.host.catalog.toolset.tools[self.index].access;
        let locks_state =
            access != Access::Lent && (access != Access::None || self.definition.has_choices);
        let may_block = || {
            let state = self.served.host.toolset.state();
            std::mem::take(&mut has_long_start)
                || !self.description.is_async
                || (access != Access::None && state.is_locked())
                || (access == Access::Shared && state.is_lent())
        };
        self.contain(blocking::drive(Box::pin(job), locks_state, may_block).await)
    }

    /// A panic's text may hold anything, so it goes to the log and not to the client.
    fn contain(&self, ended: Result<Outcome, Panic>) -> Outcome {
        ended.unwrap_or_else(|panic| {
            let what = format_args!("the tool `{}` panicked", self.description.name);
            Err(log::hidden(what, log::panic_text(&*panic)).with_kind(ErrorKind::Panicked))
        })
    }
}
