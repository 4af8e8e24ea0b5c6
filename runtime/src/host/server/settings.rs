//! What `Server` and `Endpoints` can both be told.

use std::any::Any;
use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use rmcp::model::Implementation;
use tracing::Span;

use super::fallback::{Fallback, NoFallback};
use super::hook::Hook;
use crate::toolset::catalog::Catalog;

/// Takes the `Provided` of a request, and a tool's name or a scope.
pub(super) type Rule = dyn Fn(&dyn Any, &str) -> bool + Send + Sync;
type LinkTrace = dyn Fn(&Span, &HashMap<String, String>) + Send + Sync;

#[derive(Clone)]
pub(super) struct Settings {
    pub identity: Implementation,
    pub instructions: String,
    pub hooks: Vec<Arc<Hook>>,
    pub visible: Vec<Arc<Rule>>,
    pub has_scope: Option<Arc<Rule>>,
    pub fallback: Arc<dyn Fallback>,
    pub time_to_finish: Duration,
    pub link_trace: Option<Arc<LinkTrace>>,
}

impl Settings {
    pub fn new(catalog: &Catalog) -> Self {
        let version = catalog.toolset.describer().version.unwrap_or("0.0.0");
        Self {
            identity: Implementation::new(&catalog.description.name, version),
            instructions: catalog.description.docs.clone(),
            hooks: Vec::new(),
            visible: Vec::new(),
            has_scope: None,
            fallback: Arc::new(NoFallback),
            time_to_finish: Duration::from_secs(60),
            link_trace: None,
        }
    }
}

/// The builder methods, for a type that has `fn host(&mut self) -> &mut Host`.
macro_rules! methods {
    () => {
        /// Sets what clients call the server. By default it has the toolset's name and its crate's
        /// version.
        #[must_use]
        pub fn named(mut self, name: impl Into<String>, version: impl Into<String>) -> Self {
            let identity = &mut self.host().settings.identity;
            (identity.name, identity.version) = (name.into(), version.into());
            self
        }

        /// Sets the server's name for people.
        #[must_use]
        pub fn title(mut self, title: impl Into<String>) -> Self {
            self.host().settings.identity.title = Some(title.into());
            self
        }

        /// Adds an icon, by its `https:` or `data:` URL.
        #[must_use]
        pub fn icon(mut self, url: impl Into<String>) -> Self {
            let icons = self.host().settings.identity.icons.get_or_insert_default();
            icons.push(rmcp::model::Icon::new(url));
            self
        }

        /// Tells models how to use the tools, in place of the toolset's doc comment.
        #[must_use]
        pub fn instructions(mut self, instructions: impl Into<String>) -> Self {
            self.host().settings.instructions = instructions.into();
            self
        }

        /// Runs `hook` around every call, refused and cancelled ones too. The first one added is the
        /// outermost.
        ///
        /// ```
        /// use webmcp_tool::ToolError;
        /// use webmcp_tool::mcp::{Next, Output, ToolCall};
        ///
        /// async fn audit(call: ToolCall, next: Next) -> Result<Output, ToolError> {
        ///     let outcome = next.run().await;
        ///     eprintln!("{} {:?} ok={}", call.tool(), call.arguments(), outcome.is_ok());
        ///     outcome
        /// }
        /// ```
        ///
        /// To refuse a call, return an error without running `next`. One that is made from an
        /// `http::Refusal` also sets the HTTP status.
        #[must_use]
        pub fn around<F>(
            mut self,
            hook: impl Fn($crate::mcp::ToolCall, $crate::mcp::Next) -> F + Send + Sync + 'static,
        ) -> Self
        where
            F: Future<Output = Result<$crate::mcp::Output, $crate::ToolError>> + Send + 'static,
        {
            self.host().settings.hooks.push(Arc::new(move |call, next| Box::pin(hook(call, next))));
            self
        }

        /// Lets an rmcp handler answer for resources, prompts and completions.
        ///
        /// It finds the provided value in `context.extensions`, as a `Provided<T>`. Its own tools are
        /// not served, because they would bypass the hooks and the scopes.
        #[must_use]
        pub fn fallback(mut self, handler: impl rmcp::ServerHandler) -> Self {
            self.host().settings.fallback = Arc::new(handler);
            self
        }

        /// Sets how long a write may go on once its caller has gone or the server is stopping. The
        /// default is 60 seconds.
        #[must_use]
        pub fn time_to_finish(mut self, time: std::time::Duration) -> Self {
            self.host().settings.time_to_finish = time;
            self
        }

        /// Gives `link` each call's span before it is entered, with the caller's `traceparent`,
        /// `tracestate` and `baggage`. With tracing-opentelemetry, it can call `span.set_parent`.
        #[must_use]
        pub fn link_traces(
            mut self,
            link: impl Fn(&tracing::Span, &std::collections::HashMap<String, String>)
            + Send
            + Sync
            + 'static,
        ) -> Self {
            self.host().settings.link_trace = Some(Arc::new(link));
            self
        }
    };
}

pub(super) use methods;
