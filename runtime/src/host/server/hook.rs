//! The app's own code around every call.

use std::any::type_name;
use std::panic::AssertUnwindSafe;
use std::sync::Arc;

use futures_util::FutureExt as _;
use futures_util::future::BoxFuture;
use tracing::Instrument as _;

use super::log;
use super::served::Served;
use super::supervise::Unfinished;
use crate::call::{Outcome, cancelled};
use crate::{Call, ErrorKind, Provided, ToolError};

pub(super) type Hook =
    dyn Fn(ToolCall, Next) -> BoxFuture<'static, Result<Output, ToolError>> + Send + Sync;

/// What a hook is told about a call. [`Server::around`](super::mcp::Server::around) has an example.
#[derive(Clone)]
pub struct ToolCall(pub(super) Arc<Facts>);

pub(super) struct Facts {
    pub served: Served,
    pub name: String,
    pub is_read_only: bool,
    pub arguments: Option<String>,
    pub call: Call,
}

impl ToolCall {
    /// The name that was called. The toolset may have no such tool.
    pub fn tool(&self) -> &str {
        &self.0.name
    }

    /// Whether the tool promises to change nothing.
    pub fn is_read_only(&self) -> bool {
        self.0.is_read_only
    }

    /// The checked arguments as JSON, or `None` if the call is about to be refused.
    pub fn arguments(&self) -> Option<&str> {
        self.0.arguments.as_deref()
    }

    /// What a tool would get as `Provided<T>`.
    ///
    /// # Panics
    ///
    /// If `T` is not a type after the toolset's `with`. That fails the call.
    #[track_caller]
    pub fn provided<T: 'static>(&self) -> Provided<T> {
        let Some(provided) = self.0.served.resources(&self.0.call).provided() else {
            let toolset = self.0.served.toolset();
            let (wanted, given) = (type_name::<T>(), toolset.provided.as_deref().unwrap_or("()"));
            panic!(
                "a hook asked for `{wanted}`, but `{}` is provided with `{given}`",
                toolset.name
            );
        };
        provided
    }

    /// Whether the caller has given up. A write then still runs to its end, and has its own outcome.
    pub fn is_cancelled(&self) -> bool {
        self.0.call.is_cancelled()
    }
}

/// The rest of a call: any later hooks, and then the tool. Dropping it refuses the call.
#[must_use = "the tool runs only if this is run"]
pub struct Next(BoxFuture<'static, Result<Output, ToolError>>);

impl Next {
    /// Gives the tool's result, or why there is none. An error still has the text that a client may
    /// not be shown. Dropping the future cancels the call, and a write that has begun still ends.
    pub async fn run(self) -> Result<Output, ToolError> {
        self.0.await
    }
}

/// A tool's result. Only a tool makes one, so that a hook cannot break the output schema.
#[derive(Clone, Debug)]
pub struct Output(String);

impl Output {
    /// The bare value as JSON.
    pub fn json(&self) -> &str {
        &self.0
    }
}

/// Runs `work` inside the hooks, of which the first is outermost.
pub(super) async fn around(
    hooks: &[Arc<Hook>],
    call: &ToolCall,
    work: impl Future<Output = Outcome> + Send + 'static,
) -> Outcome {
    let wrap = |next: Next, hook: &Arc<Hook>| {
        let (hook, call) = (Arc::clone(hook), call.clone());
        let running = AssertUnwindSafe(async move { hook(call, next).await }).catch_unwind();
        Next(Box::pin(async move {
            running.await.unwrap_or_else(|panic| {
                Err(log::hidden("a hook panicked", log::panic_text(&*panic))
                    .with_kind(ErrorKind::Panicked))
            })
        }))
    };
    // In a task of its own, since a hook that stops waiting must not stop a write halfway.
    let (host, tools_call) = (Arc::clone(&call.0.served.host), call.0.call.clone());
    let innermost = Next(Box::pin(async move {
        let mut unfinished = Unfinished(Some(&tools_call));
        let outcome = host.lifecycle.spawn(work.in_current_span()).await;
        unfinished.0 = None;
        outcome.unwrap_or_else(|_| Err(cancelled())).map(Output)
    }));
    hooks.iter().rfold(innermost, wrap).run().await.map(|Output(json)| json)
}
