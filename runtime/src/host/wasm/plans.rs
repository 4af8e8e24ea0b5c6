//! The plans that the page hands over from the module's custom sections.

use std::cell::RefCell;

use webmcp_tool_core::plan::Plan;

use super::with_input;

thread_local! {
    /// With the handle of each one's toolset.
    static PLANS: RefCell<Vec<(usize, &'static Plan)>> = const { RefCell::new(Vec::new()) };
}

pub(super) fn of(handle: usize) -> Result<&'static Plan, &'static str> {
    let found = PLANS.with_borrow(|plans| Some(plans.iter().find(|it| it.0 == handle)?.1));
    found.ok_or("The bindings and the module do not match. Run `cargo webmcp build`.")
}

#[unsafe(no_mangle)]
extern "C" fn __webmcp_plan(handle: usize, len: usize) {
    // An instance that was restored in a new worker has it already.
    if of(handle).is_err()
        && let Some(plan) = with_input(len, Plan::unpack)
    {
        PLANS.with_borrow_mut(|plans| plans.push((handle, Box::leak(Box::new(plan)))));
    }
}
