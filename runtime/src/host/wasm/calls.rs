//! Calls from the page. It polls pending ones itself, so that it knows which one trapped.

use std::any::Any;
use std::cell::RefCell;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};

use webmcp_tool_core::abi::Event;

use super::emit::emit;
use super::{plans, states, toolset, with_input};
use crate::call::{Callable, Resources};
use crate::call::{Encoder, Integers};
use crate::call::{Outcome, Started};
use crate::{Call, ToolError};

struct Task {
    id: u32,
    call: Call,
    waker: Waker,
    future: Pin<Box<dyn Future<Output = Outcome>>>,
}

struct WakeUp(u32);

impl Wake for WakeUp {
    fn wake(self: Arc<Self>) {
        emit(Event::Wake, self.0, "");
    }
}

thread_local! {
    static PENDING: RefCell<Vec<Task>> = const { RefCell::new(Vec::new()) };
}

fn callable(handle: usize, tool: usize, len: usize) -> Result<Callable, ToolError> {
    let toolset = toolset(handle);
    toolset.limits.admit_size(len)?;
    Ok(Callable::new(toolset, plans::of(handle).map_err(ToolError::new)?, tool))
}

fn settle(id: u32, outcome: Outcome) {
    match &outcome {
        Ok(json) => emit(Event::Result, id, json),
        Err(error) => emit(Event::Failure, id, &error.to_json()),
    }
}

fn poll(mut task: Task) {
    match task.future.as_mut().poll(&mut Context::from_waker(&task.waker)) {
        Poll::Ready(outcome) => settle(task.id, outcome),
        Poll::Pending => PENDING.with_borrow_mut(|pending| pending.push(task)),
    }
}

fn take_task(id: u32) -> Option<Task> {
    PENDING.with_borrow_mut(|pending| {
        Some(pending.swap_remove(pending.iter().position(|it| it.id == id)?))
    })
}

/// Runs `begin`, and polls the call if that does not end it.
fn enter(
    [handle, tool]: [usize; 2],
    [state, id]: [u32; 2],
    len: usize,
    begin: fn(Callable, &str, Resources<'_>) -> Started,
) {
    let callable = match callable(handle, tool, len) {
        Ok(callable) => callable,
        Err(error) => return settle(id, Err(error)),
    };
    let call = Call::new(move |progress| {
        if let Ok(json) = Encoder::encode(&progress, Integers::Safe) {
            emit(Event::Progress, id, &json);
        }
    });
    let shared = states::find(state);
    let state = shared.as_deref().map_or(&() as &dyn Any, |shared| shared);
    let resources = Resources { state, provided: &(), provided_part: None, call: &call };
    let future = match with_input(len, |arguments| begin(callable, arguments, resources)) {
        Started::Done(outcome) => return settle(id, outcome),
        Started::Send(future) => future,
        Started::Local(future) => future,
    };
    poll(Task { id, call, waker: Arc::new(WakeUp(id)).into(), future });
}

#[unsafe(no_mangle)]
extern "C" fn __webmcp_call(handle: usize, tool: usize, state: u32, id: u32, len: usize) {
    enter([handle, tool], [state, id], len, Callable::start);
}

#[unsafe(no_mangle)]
extern "C" fn __webmcp_check(handle: usize, tool: usize, state: u32, id: u32, len: usize) {
    enter([handle, tool], [state, id], len, |tool, arguments, resources| {
        Started::Done(tool.check(arguments, resources))
    });
}

#[unsafe(no_mangle)]
extern "C" fn __webmcp_choices(handle: usize, tool: usize, state: u32, id: u32, len: usize) {
    enter([handle, tool], [state, id], len, |tool, _, resources| {
        Started::Done(tool.choices(resources))
    });
}

#[unsafe(no_mangle)]
extern "C" fn __webmcp_poll(id: u32) {
    if let Some(task) = take_task(id) {
        poll(task);
    }
}

#[unsafe(no_mangle)]
extern "C" fn __webmcp_cancel(id: u32) {
    if let Some(task) = take_task(id) {
        task.call.cancel();
    }
}

/// Tells the tool that its caller has gone, and lets it go on.
#[cfg(feature = "npm")]
#[unsafe(no_mangle)]
extern "C" fn __webmcp_warn(id: u32) {
    if let Some(task) = take_task(id) {
        task.call.cancel();
        poll(task);
    }
}
