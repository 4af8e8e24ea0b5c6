//! The way to js/page.js, and through it to the registration that the generated bindings use.

use wasm_bindgen::prelude::{Closure, JsValue, wasm_bindgen};
#[cfg(all(feature = "precompute", not(debug_assertions)))]
use webmcp_tool_precompute::without_comments;

use super::{panics, tasks};

#[cfg_attr(all(feature = "precompute", not(debug_assertions)), without_comments)]
#[wasm_bindgen(module = "/js/register.js")]
extern "C" {
    #[wasm_bindgen(thread_local_v2, js_name = shared)]
    static SHARED: JsValue;
}

#[cfg_attr(all(feature = "precompute", not(debug_assertions)), without_comments)]
#[wasm_bindgen(module = "/js/call.js")]
extern "C" {
    #[wasm_bindgen(thread_local_v2, js_name = createCalls)]
    static CREATE_CALLS: JsValue;
}

#[cfg_attr(all(feature = "precompute", not(debug_assertions)), without_comments)]
#[wasm_bindgen(module = "/js/questions.js")]
extern "C" {
    #[wasm_bindgen(thread_local_v2, js_name = inTurn)]
    static IN_TURN: JsValue;
}

#[cfg_attr(all(feature = "precompute", not(debug_assertions)), without_comments)]
#[wasm_bindgen(module = "/js/dialog.js")]
extern "C" {
    #[wasm_bindgen(thread_local_v2, js_name = showDialog)]
    static SHOW_DIALOG: JsValue;
}

#[cfg_attr(all(feature = "precompute", not(debug_assertions)), without_comments)]
#[wasm_bindgen(module = "/js/choices.js")]
extern "C" {
    #[wasm_bindgen(thread_local_v2, js_name = keepCurrent)]
    static KEEP_CURRENT: JsValue;
}

#[cfg_attr(all(feature = "precompute", not(debug_assertions)), without_comments)]
#[wasm_bindgen(module = "/js/page.js")]
extern "C" {
    pub(super) type Page;

    fn connect(
        shared: JsValue,
        create_calls: JsValue,
        start: JsValue,
        poll: JsValue,
        cancel: JsValue,
        clean_up: JsValue,
    ) -> Page;

    #[wasm_bindgen(method, js_name = linkQuestions)]
    fn link_questions(this: &Page, in_turn: JsValue, show_dialog: JsValue);

    #[wasm_bindgen(method, js_name = linkChoices)]
    fn link_choices(this: &Page, keep_current: JsValue);

    #[wasm_bindgen(method, js_name = isSupported)]
    pub(super) fn is_supported(this: &Page) -> bool;

    #[wasm_bindgen(method)]
    pub(super) fn offer(this: &Page, owner: u32, settings: &str);

    #[wasm_bindgen(method)]
    pub(super) fn withdraw(this: &Page, owner: u32);

    #[wasm_bindgen(method, js_name = stopCalls)]
    pub(super) fn stop_calls(this: &Page, owner: u32, spares_running: bool, message: &str);

    #[wasm_bindgen(method)]
    pub(super) fn wake(this: &Page, id: u32);

    #[wasm_bindgen(method)]
    pub(super) fn progress(this: &Page, id: u32, json: &str);

    #[wasm_bindgen(method)]
    pub(super) fn settle(this: &Page, id: u32, ok: bool, text: &str);

    #[wasm_bindgen(method)]
    pub(super) fn panicked(this: &Page, message: Option<&str>);
}

thread_local! {
    pub(super) static PAGE: Page = connect(
        SHARED.with(JsValue::clone),
        CREATE_CALLS.with(JsValue::clone),
        Closure::<dyn Fn(u32, u32, usize, usize, String)>::new(tasks::start).into_js_value(),
        Closure::<dyn Fn(u32)>::new(tasks::poll).into_js_value(),
        Closure::<dyn Fn(u32)>::new(tasks::cancel).into_js_value(),
        Closure::<dyn Fn()>::new(panics::clean_up).into_js_value(),
    );
}

/// For tools marked `confirm`. A module that never calls this does not import those scripts.
pub(crate) fn link_questions() {
    PAGE.with(|page| {
        page.link_questions(IN_TURN.with(JsValue::clone), SHOW_DIALOG.with(JsValue::clone));
    });
}

/// The same for arguments that have `choices`.
pub(crate) fn link_choices() {
    PAGE.with(|page| page.link_choices(KEEP_CURRENT.with(JsValue::clone)));
}
