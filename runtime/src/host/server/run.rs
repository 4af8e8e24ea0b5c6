//! The life of one call, whichever way it reached the server.

use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use tokio::time::timeout;

use super::ServedTool;
use super::blocking::{self, Job};
use super::progress::Reports;
use crate::call::Outcome;
use crate::{Call, Progress, ToolError};

const DECLINED: &str = "The person declined this call, so the tool did not run.";
const NOBODY_TO_ASK: &str = "This tool needs the person's confirmation, and there is no way to ask \
                             them here, so it did not run.";

/// The transport's side of a call.
pub(crate) trait Caller: Send {
    /// What ends a call that the caller must make again, with the person's answer.
    type Postponed: Send;

    /// Asks whether `tool` may run with these arguments, which have passed their checks.
    fn confirm(
        &mut self,
        tool: &ServedTool,
        arguments: &str,
    ) -> impl Future<Output = Result<Consent, Self::Postponed>> + Send;

    fn wants_progress(&self) -> bool;

    fn report(&mut self, progress: Progress) -> impl Future<Output = ()> + Send;
}

pub(crate) enum Consent {
    Given,
    Declined,
    NobodyToAsk,
}

/// Checks, confirms and runs a call. Dropping this future cancels it.
pub(crate) async fn run<C: Caller>(
    tool: &ServedTool,
    arguments: String,
    caller: &mut C,
) -> Result<Outcome, C::Postponed> {
    if tool.description.confirm {
        let repaired = match check(tool, arguments.clone()).await {
            Ok(repaired) => repaired,
            failure => return Ok(failure),
        };
        match caller.confirm(tool, &repaired).await? {
            Consent::Given => {}
            Consent::Declined => return Ok(Err(ToolError::new(DECLINED))),
            Consent::NobodyToAsk => return Ok(Err(ToolError::new(NOBODY_TO_ASK))),
        }
    }
    Ok(execute(tool, arguments, caller).await)
}

/// Gives the repaired arguments, without running the tool.
pub(crate) async fn check(tool: &ServedTool, arguments: String) -> Outcome {
    contain(tool, tool.check(arguments)).await
}

async fn execute(tool: &ServedTool, arguments: String, caller: &mut impl Caller) -> Outcome {
    let reports = Arc::new(Reports::default());
    let listener = caller.wants_progress().then(|| Arc::clone(&reports));
    let call = Call::new(move |progress| {
        if let Some(listener) = &listener {
            listener.push(progress);
        }
    });
    let working = async {
        let outcome = supervise(tool, arguments, call).await;
        reports.close();
        outcome
    };
    // Side by side, so that a client that is slow to read holds up neither tool nor timeout.
    let reporting = async {
        while let Some(progress) = reports.next().await {
            caller.report(progress).await;
        }
    };
    tokio::join!(working, reporting).0
}

async fn supervise(tool: &ServedTool, arguments: String, call: Call) -> Outcome {
    let running = pin!(contain(tool, tool.start(arguments, call.clone())));
    // Declared later, so dropped first: the tool's destructors see that it was cancelled.
    let mut unfinished = Unfinished(Some(call));
    let outcome = match tool.description.timeout_ms {
        None => running.await,
        Some(limit) => timeout(Duration::from_millis(limit.into()), running)
            .await
            .map_err(|_| ToolError::new(format!("The tool did not finish within {limit} ms.")))?,
    };
    unfinished.0 = None;
    outcome
}

/// Tells a tool that nobody waits for it any more. A synchronous one cannot be dropped.
struct Unfinished(Option<Call>);

impl Drop for Unfinished {
    fn drop(&mut self) {
        if let Some(call) = &self.0 {
            call.cancel();
        }
    }
}

/// A panic's text may hold anything, so it goes to the log and not to the client.
async fn contain(tool: &ServedTool, job: Job<Outcome>) -> Outcome {
    blocking::drive(job).await.unwrap_or_else(|error| {
        tracing::error!(tool = &*tool.description.name, %error, "a tool panicked");
        Err(ToolError::new("The tool failed with an internal error."))
    })
}
