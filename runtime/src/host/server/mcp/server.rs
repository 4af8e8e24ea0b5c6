use std::convert::Infallible;
use std::sync::{Arc, Mutex, PoisonError};

use rmcp::handler::server::common::reject_cursor;
use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, CompleteRequestParams, CompleteResult,
    ErrorData, GetPromptRequestParams, GetPromptResponse, ListPromptsResult,
    ListResourceTemplatesResult, ListResourcesResult, ListToolsResult, PaginatedRequestParams,
    ReadResourceRequestParams, ReadResourceResponse, ServerCapabilities, ServerConfig,
    SubscriptionFilter, Tool,
};
use rmcp::service::{NotificationContext, RequestContext, SubscriptionContext};
use rmcp::{RoleServer, ServerHandler};

use super::confirm::Resumption;
use super::reply::SERVER_INFO_KEY;
use super::{ServeError, Views, listing, routed, signal, stdio};
use crate::host::server::fallback::Fallback;
use crate::host::server::log::Origin;
use crate::host::server::run::{Caller, Consent, Request, run};
use crate::host::server::served::{Host, Served, ServedTool};
use crate::host::server::settings;
use crate::{Provided, Servable, ToolError};

/// An MCP server for one toolset. As a [`ServerHandler`], it also runs on rmcp's transports.
///
/// The toolset's doc comment becomes the server's instructions.
///
/// ```no_run
/// use webmcp_tool::mcp::{ServeError, Server};
/// # /// Answers.
/// # #[webmcp_tool::webmcp_tool]
/// # fn ping() {}
/// # webmcp_tool::toolset!(Notes { ping });
///
/// #[tokio::main]
/// async fn main() -> Result<(), ServeError> {
///     Server::new(Notes::new())?.named("notes", "1.0.0").title("My notes").serve_stdio().await
/// }
/// ```
#[derive(Clone)]
pub struct Server {
    pub(super) served: Served,
    /// The list that the client last got. `None` where it cannot be told of a change.
    listed: Option<Arc<Mutex<Option<Vec<Tool>>>>>,
}

impl Server {
    /// Makes a server for a toolset that has no `with`.
    ///
    /// # Errors
    ///
    /// If a tool's schema cannot be served.
    pub fn new(toolset: impl Servable<Provided = ()>) -> Result<Self, ServeError> {
        Self::providing(toolset, ())
    }

    /// Makes a server for a toolset declared `with` a type. Every call gets `provided`.
    ///
    /// # Errors
    ///
    /// As [`Server::new`].
    pub fn providing<T: Servable>(toolset: T, provided: T::Provided) -> Result<Self, ServeError> {
        Ok(Self::serving(Served::new(Arc::new(Host::new(toolset)?), Provided::new(provided))))
    }

    pub(in crate::host::server) fn serving(served: Served) -> Self {
        Self { served, listed: None }
    }

    fn host(&mut self) -> &mut Host {
        Arc::make_mut(&mut self.served.host)
    }

    settings::methods!();

    /// Says which scopes the client has. It is offered only the tools whose `scopes` it has all of.
    ///
    /// # Panics
    ///
    /// If no tool has `scopes`.
    #[must_use]
    #[track_caller]
    pub fn scopes(mut self, has_scope: impl Fn(&str) -> bool + Send + Sync + 'static) -> Self {
        self.host().check_scopes_by(Arc::new(move |_, scope| has_scope(scope)));
        self
    }

    /// Lists and runs only the tools whose name `is_visible` accepts.
    #[must_use]
    pub fn visible(mut self, is_visible: impl Fn(&str) -> bool + Send + Sync + 'static) -> Self {
        self.host().settings.visible.push(Arc::new(move |_, name| is_visible(name)));
        self
    }

    /// Makes a call with no transport, for a test. Hooks, scopes and time limits apply, and the person
    /// is taken to agree. Gives the bare output as JSON.
    ///
    /// # Errors
    ///
    /// What a client on stdio would be told.
    pub async fn call(&self, name: &str, arguments: &str) -> Result<String, ToolError> {
        let (name, arguments) = (name.to_owned(), Ok(arguments.to_owned()));
        let request = Request {
            name,
            arguments,
            origin: Origin::default(),
            is_from_owner: true,
            is_from_agent: true,
        };
        let Ok(outcome) = run(self.served.clone(), request, Test, std::future::pending()).await;
        outcome
    }

    /// Serves on standard input and output, as the function [`serve_stdio`](super::serve_stdio) does.
    ///
    /// # Errors
    ///
    /// If reading or writing fails, or if the tools have `scopes` and no rule was given.
    pub async fn serve_stdio(self) -> Result<(), ServeError> {
        self.serve_stdio_until(signal()).await
    }

    /// Like [`serve_stdio`](Self::serve_stdio), but stops when `stop` completes and leaves signals alone.
    ///
    /// # Errors
    ///
    /// As [`Server::serve_stdio`].
    pub async fn serve_stdio_until(
        mut self,
        stop: impl Future<Output = ()>,
    ) -> Result<(), ServeError> {
        self.served.host.require_scope_rule()?;
        // Its clones go on when this one stops.
        self.host().lifecycle = Default::default();
        self.listed = self.served.host.has_choices().then(Arc::default);
        stdio::serve(self, stop).await
    }

    /// Calls `notify` after each change to the list, until the server stops or that fails.
    async fn announce_changes<F: Future<Output = bool>>(&self, notify: impl Fn() -> F) {
        let Some(listed) = &self.listed else { return };
        let announcing = async {
            let listed = listed.lock().unwrap_or_else(PoisonError::into_inner).clone();
            let mut known = match listed {
                Some(listed) => listed,
                None => listing::current(&self.served).await,
            };
            loop {
                known = listing::changed_from(&self.served, &known).await;
                if !notify().await {
                    return;
                }
            }
        };
        tokio::select! {
            () = announcing => {}
            () = self.served.host.lifecycle.stopping() => {}
        }
    }

    /// It has resources, and none of them is the fallback's.
    fn has_only_views(&self) -> bool {
        let Host { catalog, settings, .. } = &*self.served.host;
        catalog.has_views() && settings.fallback.info().capabilities.resources.is_none()
    }

    fn fallback_for(&self, context: &mut RequestContext<RoleServer>) -> &dyn Fallback {
        self.served.attach(&mut context.extensions);
        &*self.served.host.settings.fallback
    }
}

struct Test;

impl Caller for Test {
    type Postponed = Infallible;

    fn consent(&self, _: &ServedTool, _: &str) -> Result<Option<Consent>, Infallible> {
        Ok(Some(Consent::Given))
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let settings = &self.served.host.settings;
        let theirs = settings.fallback.info().capabilities;
        let mut capabilities = ServerCapabilities::builder().enable_tools().build();
        capabilities.tools.get_or_insert_default().list_changed =
            self.listed.as_ref().map(|_| true);
        // Their notifications are not passed on.
        capabilities.resources = theirs.resources.map(|_| Default::default());
        capabilities.prompts = theirs.prompts.map(|_| Default::default());
        capabilities.completions = theirs.completions;
        Views::of(&self.served).declare(&mut capabilities);
        let mut info = ServerConfig::new(capabilities);
        info.server_info = settings.identity.clone();
        info.instructions = Some(settings.instructions.clone()).filter(|text| !text.is_empty());
        info
    }

    async fn list_tools(
        &self,
        request: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        reject_cursor(request.as_ref())?;
        let tools = listing::current(&self.served).await;
        if let Some(listed) = &self.listed {
            *listed.lock().unwrap_or_else(PoisonError::into_inner) = Some(tools.clone());
        }
        // The list may depend on who asks.
        let mut result =
            ListToolsResult::with_all_items(tools).with_cache_scope(CacheScope::Private);
        if context.protocol_version().is_some_and(|revision| !revision.has_initialize()) {
            let identity =
                self.served.host.server_info().map(|it| (SERVER_INFO_KEY.to_owned(), it));
            result.meta.get_or_insert_default().0.extend(identity);
        }
        Ok(result)
    }

    fn get_tool(&self, name: &str) -> Option<Tool> {
        Some(self.served.tool(name).ok()?.mcp().listing.clone())
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let resumption = Resumption { answers: call.input_responses, state: call.request_state };
        routed::answer(self.served.clone(), &call.name, call.arguments, resumption, context).await
    }

    async fn on_initialized(&self, context: NotificationContext<RoleServer>) {
        let server = self.clone();
        tokio::spawn(async move {
            server
                .announce_changes(|| async {
                    context.peer.notify_tool_list_changed().await.is_ok()
                })
                .await;
        });
    }

    fn accepted_subscription_filter(
        &self,
        requested: &SubscriptionFilter,
    ) -> Option<SubscriptionFilter> {
        self.listed.as_ref().map(|_| requested.clone())
    }

    async fn listen(&self, context: SubscriptionContext) -> Result<(), ErrorData> {
        let is_wanted = context.accepted().tools_list_changed == Some(true);
        let notify =
            || async { !is_wanted || context.sink().notify_tool_list_changed().await.is_ok() };
        tokio::select! {
            () = self.announce_changes(notify) => {}
            () = context.cancelled() => {}
        }
        Ok(())
    }

    async fn list_resources(
        &self,
        request: Option<PaginatedRequestParams>,
        mut context: RequestContext<RoleServer>,
    ) -> Result<ListResourcesResult, ErrorData> {
        let is_first = request.as_ref().is_none_or(|it| it.cursor.is_none());
        let mut result = match self.has_only_views() {
            true => reject_cursor(request.as_ref()).map(|()| ListResourcesResult::default())?,
            false => self.fallback_for(&mut context).list_resources(request, context).await?,
        };
        if self.served.host.catalog.has_views() && is_first {
            result.resources.extend(Views::of(&self.served).list());
            result = result.with_cache_scope(CacheScope::Private);
        }
        Ok(result)
    }

    async fn list_resource_templates(
        &self,
        request: Option<PaginatedRequestParams>,
        mut context: RequestContext<RoleServer>,
    ) -> Result<ListResourceTemplatesResult, ErrorData> {
        if self.has_only_views() {
            return Ok(ListResourceTemplatesResult::default());
        }
        self.fallback_for(&mut context).list_resource_templates(request, context).await
    }

    async fn read_resource(
        &self,
        request: ReadResourceRequestParams,
        mut context: RequestContext<RoleServer>,
    ) -> Result<ReadResourceResponse, ErrorData> {
        match Views::of(&self.served).read(&request.uri) {
            Some(view) => Ok(view.into()),
            None if self.has_only_views() => {
                let data = serde_json::json!({ "uri": request.uri });
                Err(ErrorData::resource_not_found("There is no such resource.", Some(data)))
            }
            None => self.fallback_for(&mut context).read_resource(request, context).await,
        }
    }

    async fn list_prompts(
        &self,
        request: Option<PaginatedRequestParams>,
        mut context: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        self.fallback_for(&mut context).list_prompts(request, context).await
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        mut context: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        self.fallback_for(&mut context).get_prompt(request, context).await
    }

    async fn complete(
        &self,
        request: CompleteRequestParams,
        mut context: RequestContext<RoleServer>,
    ) -> Result<CompleteResult, ErrorData> {
        self.fallback_for(&mut context).complete(request, context).await
    }
}
