//! The states that the page holds by id, and their checkpoints.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::rc::Rc;

use webmcp_tool_core::abi::{Event, StateSource};
use webmcp_tool_core::check::Schema;

use super::emit::emit;
use super::{plans, toolset, with_input};
use crate::api::state::ON_WRITE;
use crate::call::{AnyState, Built, Checkpoint, ErasedState, Integers};

pub(super) struct Slot {
    pub(super) shared: Box<dyn AnyState>,
    checkpoint: Cell<Option<Checkpoint>>,
    saved_at: Cell<Option<u64>>,
}

thread_local! {
    /// A state's id is one more than its index.
    static SLOTS: RefCell<Vec<Option<Rc<Slot>>>> = const { RefCell::new(Vec::new()) };
    /// A flush is on its way, so a write need not ask for one.
    static WILL_FLUSH: Cell<bool> = const { Cell::new(false) };
}

pub(super) fn slot(id: u32) -> Option<Rc<Slot>> {
    SLOTS.with_borrow(|slots| slots.get(id.checked_sub(1)? as usize)?.clone())
}

pub(crate) fn hand_over(shared: Box<dyn AnyState>) -> u32 {
    ON_WRITE.set(Some(state_was_written));
    let slot = Slot { shared, checkpoint: Cell::new(None), saved_at: Cell::new(None) };
    SLOTS.with_borrow_mut(|slots| {
        slots.push(Some(Rc::new(slot)));
        slots.len() as u32
    })
}

/// The user's own exports and callbacks write outside any call, so the page is asked to poll.
fn state_was_written() {
    if !WILL_FLUSH.replace(true) {
        emit(Event::Wake, 0, "");
    }
}

/// Comes before tool code runs. Earlier writes are saved first, or a panic would undo them too.
pub(super) fn begin() {
    if WILL_FLUSH.get() {
        flush();
    }
    WILL_FLUSH.set(true);
}

/// Sends a checkpoint of each state that was written since its last one.
pub(super) fn flush() {
    for id in 1..=SLOTS.with_borrow(Vec::len) as u32 {
        let Some(slot) = slot(id) else { continue };
        let Some(checkpoint) = slot.checkpoint.get() else { continue };
        let now = Some(slot.shared.times_written());
        if slot.saved_at.get() == now {
            continue;
        }
        match (checkpoint.save)(&*slot.shared, Integers::Wide) {
            Some(Ok(json)) => emit(Event::Checkpoint, id, &json),
            Some(Err(error)) => emit(Event::CheckpointFailed, id, &error.explain("state")),
            None => continue,
        }
        slot.saved_at.set(now);
    }
    WILL_FLUSH.set(false);
}

fn build(handle: usize, erased: ErasedState, source: u32, json: &str) -> Built {
    if source == StateSource::Default as u32 {
        let missing = "The state has no `Default`, so the page must give it: pass `state`, `build` or `share`.";
        return Ok(erased.default.ok_or(missing)?());
    }
    let closed =
        "The page can only give a state that is `Serialize + Deserialize` and checkpointed.";
    let (checkpoint, plan) = (erased.checkpoint.ok_or(closed)?, plans::of(handle)?);
    let schema = plan.state.map(|root| Schema { plan, root });
    let built = (checkpoint.build)(checkpoint, schema, json, source == StateSource::Page as u32);
    built.map_err(|faults| format!("Invalid state:{faults}"))
}

#[unsafe(no_mangle)]
extern "C" fn __webmcp_state(handle: usize, source: u32, len: usize) {
    let Some(erased) = toolset(handle).state else { return emit(Event::Result, 0, "") };
    match with_input(len, |json| build(handle, erased(), source, json)) {
        Ok(shared) => __webmcp_adopt(handle, hand_over(shared)),
        Err(message) => emit(Event::Failure, 0, &message),
    }
}

#[unsafe(no_mangle)]
extern "C" fn __webmcp_adopt(handle: usize, id: u32) {
    match (toolset(handle).state.map(|erased| erased()), slot(id)) {
        (Some(erased), Some(slot)) if (&*slot.shared as &dyn Any).type_id() == erased.type_id => {
            slot.checkpoint.set(slot.checkpoint.get().or(erased.checkpoint));
            flush();
            emit(Event::Result, id, "");
        }
        _ => emit(
            Event::Failure,
            0,
            "That is no state of this toolset's type. Return `Shared::new(state).hand_over()`.",
        ),
    }
}

#[unsafe(no_mangle)]
extern "C" fn __webmcp_drop_state(id: u32) {
    // Taken out first, because the state's own destructor may reach the slots.
    let slot = SLOTS.with_borrow_mut(|slots| slots.get_mut(id.checked_sub(1)? as usize)?.take());
    drop(slot);
}
