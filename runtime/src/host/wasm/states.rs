//! The states that the page holds by id. Each export here answers with the call id 0.

use std::any::Any;
use std::cell::RefCell;
use std::rc::Rc;

use webmcp_tool_core::abi::Event;
use webmcp_tool_core::check::Schema;

use super::emit::emit;
use super::{plans, toolset, with_input};
use crate::api::signal::Signal;
use crate::api::state::ON_WRITE;
use crate::call::{AnyState, Built, ErasedState, Integers};

thread_local! {
    static STATES: RefCell<Vec<Rc<dyn AnyState>>> = const { RefCell::new(Vec::new()) };
}

/// A state's id is its signal's address, which a write has at hand.
fn id_of(written: &Signal) -> u32 {
    std::ptr::from_ref(written).addr() as u32
}

pub(super) fn report_writes() {
    ON_WRITE.set(Some(|written| emit(Event::Written, id_of(written), "")));
}

pub(super) fn find(id: u32) -> Option<Rc<dyn AnyState>> {
    STATES.with_borrow(|states| states.iter().find(|it| id_of(it.written()) == id).cloned())
}

pub(crate) fn hand_over(shared: Box<dyn AnyState>) -> u32 {
    let id = id_of(shared.written());
    STATES.with_borrow_mut(|states| states.push(shared.into()));
    id
}

fn erased(handle: usize) -> Option<ErasedState> {
    Some(toolset(handle).state?())
}

/// Gives the id 0.
fn refuse(why: &str) -> u32 {
    emit(Event::Failure, 0, why);
    0
}

fn build(handle: usize, erased: ErasedState, json: &str) -> Built {
    if json.is_empty() {
        let missing = "The state has no `Default`, so the page must give it: pass `state`, `build` \
                       or `share`.";
        return Ok(erased.default.ok_or(missing)?());
    }
    let closed =
        "The page can only give a state that is `Serialize + Deserialize` and checkpointed.";
    let (form, plan) = (erased.json.ok_or(closed)?, plans::of(handle)?);
    let built = (form.build)(form, plan.state.map(|root| Schema { plan, root }), json);
    built.map_err(|faults| format!("Invalid state:{faults}"))
}

/// Without JSON it is the default.
#[unsafe(no_mangle)]
extern "C" fn __webmcp_state(handle: usize, len: usize) -> u32 {
    let Some(erased) = erased(handle) else { return 0 };
    with_input(len, |json| build(handle, erased, json)).map_or_else(|why| refuse(&why), hand_over)
}

#[unsafe(no_mangle)]
extern "C" fn __webmcp_adopt(handle: usize, id: u32) -> u32 {
    match (erased(handle), find(id)) {
        (Some(erased), Some(state)) if (&*state as &dyn Any).type_id() == erased.type_id => id,
        _ => refuse(
            "That is no state of this toolset's type. Return `Shared::new(state).hand_over()`.",
        ),
    }
}

#[unsafe(no_mangle)]
extern "C" fn __webmcp_join(handle: usize, address: u32) -> u32 {
    erased(handle).and_then(|it| it.join).map_or(0, |join| hand_over(join(address)))
}

/// The page has written to an object through its class.
#[unsafe(no_mangle)]
extern "C" fn __webmcp_written(id: u32) {
    find(id).inspect(|state| state.written().raise());
    emit(Event::Written, id, "");
}

#[unsafe(no_mangle)]
extern "C" fn __webmcp_read_state(handle: usize, id: u32) {
    let form = erased(handle).and_then(|it| it.json);
    match form.zip(find(id)).and_then(|(form, state)| (form.save)(&*state, Integers::Safe)) {
        Some(Ok(json)) => emit(Event::Result, 0, &json),
        Some(Err(error)) => emit(Event::Failure, 0, &error.explain("state")),
        None => {}
    }
}

#[unsafe(no_mangle)]
extern "C" fn __webmcp_drop_state(id: u32) {
    // This clone goes last, because the state's own destructor may reach the list.
    let state = find(id).inspect(|state| state.leave_object());
    STATES.with_borrow_mut(|states| states.retain(|it| id_of(it.written()) != id));
    drop(state);
}
