//! The way to js/page.js, and through it to the registration that the generated bindings use.

use wasm_bindgen::prelude::{Closure, JsValue, wasm_bindgen};

use super::{panics, tasks};

#[wasm_bindgen(module = "/js/register.js")]
extern "C" {
    #[wasm_bindgen(thread_local_v2, js_name = forRustFrontend)]
    static SHARED: JsValue;
}

#[wasm_bindgen(module = "/js/questions.js")]
extern "C" {
    #[wasm_bindgen(thread_local_v2, js_name = inTurn)]
    static IN_TURN: JsValue;
}

#[wasm_bindgen(module = "/js/dialog.js")]
extern "C" {
    #[wasm_bindgen(thread_local_v2, js_name = showDialog)]
    static SHOW_DIALOG: JsValue;
}

#[wasm_bindgen(module = "/js/choices.js")]
extern "C" {
    #[wasm_bindgen(thread_local_v2, js_name = keepCurrent)]
    static KEEP_CURRENT: JsValue;
}

#[wasm_bindgen(module = "/js/page.js")]
extern "C" {
    pub(super) type Page;

    fn connect(
        shared: JsValue,
        keep_current: JsValue,
        in_turn: JsValue,
        show_dialog: JsValue,
        start: JsValue,
        poll: JsValue,
        cancel: JsValue,
        clean_up: JsValue,
    ) -> Page;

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
        KEEP_CURRENT.with(JsValue::clone),
        IN_TURN.with(JsValue::clone),
        SHOW_DIALOG.with(JsValue::clone),
        Closure::<dyn Fn(u32, u32, usize, usize, String)>::new(tasks::start).into_js_value(),
        Closure::<dyn Fn(u32)>::new(tasks::poll).into_js_value(),
        Closure::<dyn Fn(u32)>::new(tasks::cancel).into_js_value(),
        Closure::<dyn Fn()>::new(panics::clean_up).into_js_value(),
    );
}
