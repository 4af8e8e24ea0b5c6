use std::sync::Arc;

use rmcp::handler::server::common::reject_cursor;
use rmcp::model::{
    CacheScope, CallToolRequestParams, CallToolResponse, ErrorData, Implementation,
    ListToolsResult, PaginatedRequestParams, ServerCapabilities, ServerConfig, Tool,
};
use rmcp::service::RequestContext;
use rmcp::{RoleServer, ServerHandler};

use super::confirm::Resumption;
use super::{ServeError, routed, stdio};
use crate::host::server::{Host, Served};
use crate::{Provided, Servable};

/// An MCP server for one toolset. As a [`ServerHandler`], it also runs on rmcp's transports.
///
/// The toolset's doc comment becomes the server's instructions.
#[derive(Clone)]
pub struct Server {
    pub(super) served: Served,
    identity: Option<Arc<Implementation>>,
}

impl Server {
    /// # Errors
    ///
    /// If a tool's schema cannot be served, or disagrees with serde.
    pub fn new(toolset: impl Servable<Provided = ()>) -> Result<Self, ServeError> {
        Self::providing(toolset, ())
    }

    /// For a toolset declared `with` a type. Every call gets `provided`.
    ///
    /// # Errors
    ///
    /// As [`Server::new`].
    pub fn providing<T: Servable>(toolset: T, provided: T::Provided) -> Result<Self, ServeError> {
        Ok(Self::serving(Host::new(toolset)?.serve(Provided::new(provided)), None))
    }

    pub(crate) fn serving(served: Served, identity: Option<Arc<Implementation>>) -> Self {
        Self { served, identity }
    }

    /// Sets what clients call the server. By default it has the toolset's name and its crate's
    /// version.
    #[must_use]
    pub fn named(mut self, name: impl Into<String>, version: impl Into<String>) -> Self {
        self.identity = Some(Arc::new(Implementation::new(name, version)));
        self
    }

    /// Lists and runs only the tools whose name `is_visible` accepts.
    #[must_use]
    pub fn visible(mut self, is_visible: impl Fn(&str) -> bool + Send + Sync + 'static) -> Self {
        self.served = self.served.only(is_visible);
        self
    }

    /// As [`serve_stdio`](super::serve_stdio).
    ///
    /// # Errors
    ///
    /// If reading or writing fails.
    pub async fn serve_stdio(self) -> Result<(), ServeError> {
        stdio::serve(self).await
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let toolset = self.served.toolset();
        let mut info = ServerConfig::new(ServerCapabilities::builder().enable_tools().build());
        info.server_info = match &self.identity {
            Some(identity) => Implementation::clone(identity),
            None => Implementation::new(&toolset.name, self.served.version()),
        };
        info.instructions = Some(toolset.docs.clone()).filter(|docs| !docs.is_empty());
        info
    }

    async fn list_tools(
        &self,
        request: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        reject_cursor(request.as_ref())?;
        // The list may depend on who asks.
        Ok(ListToolsResult::with_all_items(self.served.listed().cloned().collect())
            .with_cache_scope(CacheScope::Private))
    }

    fn get_tool(&self, name: &str) -> Option<Tool> {
        self.served.listed().find(|tool| tool.name == name).cloned()
    }

    async fn call_tool(
        &self,
        call: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let resumption = Resumption { answers: call.input_responses, state: call.request_state };
        routed::answer(&self.served, &call.name, call.arguments, resumption, context).await
    }
}
