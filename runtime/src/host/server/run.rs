//! The life of one call, whichever way it reached the server.
//!
//! Large futures are boxed, since each move of a call would otherwise copy them all.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use futures_util::future::BoxFuture;
use tracing::Instrument as _;
use webmcp_tool_core::json::shorten;

use super::hook::{self, Facts, ToolCall};
use super::log::{self, Origin};
use super::progress::Reports;
use super::served::{Served, ServedTool};
use super::supervise::{HasStarted, supervise};
use crate::api::error::Sharing;
use crate::call::{Outcome, cancelled};
use crate::{Call, ErrorKind, Progress, ToolError};

const DECLINED: &str = "The person declined this call, so the tool did not run.";
const NOBODY_TO_ASK: &str = "This tool needs the person's confirmation, and there is no way to ask \
                             them here, so it did not run.";

pub(super) struct Request {
    pub name: String,
    /// JSON text, or why the transport has refused the call already.
    pub arguments: Result<String, ToolError>,
    pub origin: Origin,
    /// The client has started this server, so it may read any error.
    pub is_from_owner: bool,
    /// A model will read the result, so its size is limited.
    pub is_from_agent: bool,
}

/// The transport's side of a call. Arguments that it is given have passed their checks.
pub(super) trait Caller: Send + Sync + 'static {
    /// What ends a call that the caller must make again, with the person's answer.
    type Postponed: Send;

    /// The person's answer, if the request brings it along or nobody can be asked.
    fn consent(
        &self,
        tool: &ServedTool,
        arguments: &str,
    ) -> Result<Option<Consent>, Self::Postponed>;

    /// Asks in the middle of the call.
    fn ask(&self, _tool: &ServedTool, _arguments: &str) -> impl Future<Output = Consent> + Send {
        async { Consent::NobodyToAsk }
    }

    fn wants_progress(&self) -> bool {
        false
    }

    fn report(&self, _progress: Progress) -> impl Future<Output = ()> + Send {
        async {}
    }
}

pub(super) enum Consent {
    Given,
    Declined,
    NobodyToAsk,
}

/// Checks, confirms and runs a call. The future must be run to its end, even after `gone` completes.
pub(super) fn run<C: Caller, Gone: Future<Output = ()> + Send>(
    served: Served,
    request: Request,
    caller: C,
    gone: Gone,
) -> impl Future<Output = Result<Outcome, C::Postponed>> + Send + use<C, Gone> {
    // Now, since a call that has been received is answered even if the server stops before it is polled.
    let admission = served.host.lifecycle.admit();
    let (began, name) = (Instant::now(), served.known_name(&request.name));
    let span = log::span(name, &request.origin);
    if let Some(link) = &served.host.settings.link_trace {
        link(&span, &request.origin.trace.carrier());
    }
    let caller = Arc::new(caller);
    let reports = caller.wants_progress().then(Arc::<Reports>::default);
    let listener = reports.clone();
    let call = Call::new(move |progress| listener.iter().for_each(|it| it.push(progress.clone())));
    let deciding = decide(served, request, admission.is_some(), Arc::clone(&caller), call.clone());
    let mut deciding = Box::pin(deciding).instrument(span.clone());
    async move {
        let working = async {
            let ended = tokio::select! {
                biased;
                () = gone => {
                    call.cancel();
                    deciding.await
                }
                ended = &mut deciding => ended,
            };
            log::ended(&span, name, began.elapsed(), ended.as_ref().ok());
            reports.iter().for_each(|it| it.close());
            drop(admission);
            ended
        };
        // Side by side, so that a client that is slow to read holds up neither tool nor timeout.
        let reporting = async {
            while let Some(reports) = &reports
                && let Some(progress) = reports.next().await
            {
                Box::pin(caller.report(progress)).await;
            }
        };
        tokio::join!(working, reporting).0
    }
}

async fn decide<C: Caller>(
    served: Served,
    Request { name, arguments, is_from_owner, is_from_agent, .. }: Request,
    is_admitted: bool,
    caller: Arc<C>,
    call: Call,
) -> Result<Outcome, C::Postponed> {
    let hooks = &served.host.settings.hooks;
    let tool = if is_admitted { served.tool(&name) } else { Err(stopping()) };
    let is_read_only = tool.as_ref().is_ok_and(ServedTool::is_read_only);
    let admitted = tool.and_then(|tool| Ok((tool, arguments?)));
    let (mut checked, mut consent) = (Ok(None), Some(Consent::Given));
    if let Ok((tool, arguments)) = &admitted
        && (tool.description.confirm || !hooks.is_empty())
    {
        checked = Box::pin(tool.check(arguments.clone())).await.map(Some);
        // Before the hooks, so that they see one call where the client has to make two.
        if let (Ok(Some(checked)), true) = (&checked, tool.description.confirm) {
            consent = caller.consent(tool, checked)?;
        }
    }
    let for_hooks = (!hooks.is_empty()).then(|| {
        let (name, arguments) = (shorten(&name, 200).into_owned(), checked.clone().ok().flatten());
        ToolCall(Arc::new(Facts {
            served: served.clone(),
            name,
            is_read_only,
            arguments,
            call: call.clone(),
        }))
    });
    let (has_started, has_failed) = (HasStarted::default(), Arc::new(AtomicBool::new(false)));
    let work = {
        let (has_started, has_failed) = (has_started.clone(), Arc::clone(&has_failed));
        async move {
            let ((tool, arguments), checked) = (admitted?, checked?);
            confirm(&tool, consent, checked.as_deref().unwrap_or_default(), &*caller, &call)
                .await?;
            let outcome = Box::pin(supervise(&tool, arguments, &call, &has_started)).await;
            if !is_read_only {
                tool.served.host.wrote.raise();
            }
            outcome
                .and_then(|json| if is_from_agent { within_limit(&tool, json) } else { Ok(json) })
                .inspect_err(|_| has_failed.store(true, Ordering::SeqCst))
        }
    };
    let working: BoxFuture<'_, Outcome> = match &for_hooks {
        Some(call) => Box::pin(hook::around(hooks, call, work)),
        None => Box::pin(work),
    };
    Ok(working.await.map_err(|error| {
        let name = served.known_name(&name).unwrap_or_default();
        let error = if is_from_owner { error } else { hide_causes(name, error) };
        let is_from_hook = !has_failed.load(Ordering::SeqCst);
        admit_to_changes(name, error, has_started.get() && !is_read_only, is_from_hook)
    }))
}

fn stopping() -> ToolError {
    ToolError::new("The server is stopping, so the tool did not run. Try again in a moment.")
        .with_kind(ErrorKind::Unavailable)
        .shared_as(Sharing::Refusal(503, vec![("retry-after".to_owned(), "1".into())]))
}

async fn confirm(
    tool: &ServedTool,
    consent: Option<Consent>,
    arguments: &str,
    caller: &impl Caller,
    call: &Call,
) -> Result<(), ToolError> {
    let consent = match consent {
        Some(consent) => consent,
        None => tokio::select! {
            biased;
            () = call.cancelled() => return Err(cancelled()),
            consent = Box::pin(caller.ask(tool, arguments)) => consent,
            () = tool.served.host.lifecycle.stopping() => Consent::NobodyToAsk,
        },
    };
    match consent {
        Consent::Given => Ok(()),
        Consent::Declined => Err(ToolError::new(DECLINED).with_kind(ErrorKind::Declined)),
        Consent::NobodyToAsk => Err(ToolError::new(NOBODY_TO_ASK).with_kind(ErrorKind::Declined)),
    }
}

fn within_limit(tool: &ServedTool, json: String) -> Outcome {
    let (size, limit) = (json.len(), tool.served.toolset().max_result_bytes);
    if size <= limit {
        return Ok(json);
    }
    Err(ToolError::new(format!(
        "The tool ran, and any changes that it made stand, but its result of {size} bytes is past the \
         limit of {limit} (the toolset's max_result_bytes). Ask for less, such as with a filter, a smaller range or one page at a time."
    ))
    .with_kind(ErrorKind::Unsendable))
}

/// Logs what the author did not write for agents, and leaves it out.
fn hide_causes(tool: &str, mut error: ToolError) -> ToolError {
    let what = format_args!("the tool `{tool}` failed");
    match &mut error.sharing {
        Sharing::Nothing => log::hidden(what, &error.message).with_kind(ErrorKind::Internal),
        Sharing::Only(text) => {
            log::failure(what, std::mem::replace(&mut error.message, std::mem::take(text)));
            error.shared_as(Sharing::All)
        }
        _ => error,
    }
}

/// Makes the error honest about a tool that had started.
fn admit_to_changes(
    tool: &str,
    mut error: ToolError,
    may_have_written: bool,
    is_from_hook: bool,
) -> ToolError {
    use ErrorKind::{Cancelled, Internal, Panicked, Timeout, Unsendable};
    if error.kind == Unsendable {
        let what = format_args!("the result of the tool `{tool}` was not sent");
        log::failure(what, &error.message);
    }
    // A status such as 429 would tell the client that it is safe to call again.
    let was_refusal = matches!(error.sharing, Sharing::Refusal(..) | Sharing::NoSuchTool);
    if may_have_written {
        if is_from_hook
            || was_refusal
            || matches!(error.kind, Cancelled | Internal | Panicked | Timeout)
        {
            error.message += " The tool had started, so it may have made changes. Check before calling it again.";
        }
        if was_refusal {
            error = ToolError::new(error.message);
        }
    }
    error
}
