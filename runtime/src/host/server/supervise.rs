//! Decides when a running tool is given up: at once if it only reads, and late if it writes.

use std::pin::pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use tokio::task::coop::unconstrained;
use tokio::time::sleep;

use super::lifecycle::TIME_TO_READ;
use super::served::ServedTool;
use crate::call::{Outcome, cancelled};
use crate::{Call, ErrorKind, ToolError};

/// Whether the tool may have begun.
#[derive(Clone, Default)]
pub(super) struct HasStarted(Arc<AtomicBool>);

impl HasStarted {
    pub fn get(&self) -> bool {
        self.0.load(Ordering::SeqCst)
    }
}

pub(super) async fn supervise(
    tool: &ServedTool,
    arguments: String,
    call: &Call,
    has_started: &HasStarted,
) -> Outcome {
    let flag = Arc::clone(&has_started.0);
    let running =
        pin!(tool.run(arguments, call.clone(), move || flag.store(true, Ordering::SeqCst)));
    // Declared later, so dropped first: the tool's destructors see that it was cancelled.
    let mut unfinished = Unfinished(Some(call));
    // Unconstrained, since a busy tool uses up the task's whole budget on each poll.
    let given_up = unconstrained(async {
        tokio::select! {
            biased;
            reason = timed_out(tool) => reason,
            reason = abandoned(tool, call, has_started) => reason,
            reason = server_stopped(tool) => reason,
        }
    });
    let outcome = tokio::select! {
        biased;
        outcome = running => outcome,
        reason = given_up => return Err(reason),
    };
    unfinished.0 = None;
    outcome
}

async fn timed_out(tool: &ServedTool) -> ToolError {
    let Some(limit) = tool.description.timeout_ms else { return std::future::pending().await };
    sleep(Duration::from_millis(limit.into())).await;
    ToolError::new(format!("The tool did not finish within {limit} ms."))
        .with_kind(ErrorKind::Timeout)
}

async fn abandoned(tool: &ServedTool, call: &Call, has_started: &HasStarted) -> ToolError {
    call.cancelled().await;
    if !tool.is_read_only() && has_started.get() {
        let own_limit = Duration::from_millis(tool.description.timeout_ms.unwrap_or(0).into());
        sleep(own_limit.max(tool.served.host.settings.time_to_finish)).await;
    }
    cancelled()
}

async fn server_stopped(tool: &ServedTool) -> ToolError {
    let host = &tool.served.host;
    host.lifecycle.stopping().await;
    sleep(if tool.is_read_only() { TIME_TO_READ } else { host.settings.time_to_finish }).await;
    cancelled()
}

/// Tells a tool that nobody waits for it any more. A synchronous one cannot be dropped.
pub(super) struct Unfinished<'c>(pub Option<&'c Call>);

impl Drop for Unfinished<'_> {
    fn drop(&mut self) {
        self.0.inspect(|call| call.cancel());
    }
}
