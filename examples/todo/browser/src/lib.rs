//! What both pages need from the browser, and neither framework has a part in.

use todo_tools::List;
use wasm_bindgen::prelude::*;
use web_sys::{Element, HtmlDialogElement, MouseEvent, Window};
use webmcp_tool::Shared;
use webmcp_tool::page::Question;

const KEY: &str = "todos";

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(catch, js_namespace = localStorage, js_name = getItem)]
    fn get_item(key: &str) -> Result<Option<String>, JsValue>;

    #[wasm_bindgen(catch, js_namespace = localStorage, js_name = setItem)]
    fn set_item(key: &str, value: &str) -> Result<(), JsValue>;
}

/// Keeps the list in localStorage, so that it outlives a reload and is the same in every tab.
/// `report` hears whether each change was saved.
pub async fn keep_saved(list: Shared<List>, mut report: impl FnMut(bool)) {
    restore(&list);
    let shared = list.clone();
    listen("storage", move |_| restore(&shared));
    list.watch(|list| {
        report(serde_json::to_string(list).is_ok_and(|json| set_item(KEY, &json).is_ok()));
    })
    .await;
}

fn restore(list: &Shared<List>) {
    let Ok(Some(json)) = get_item(KEY) else { return };
    match serde_json::from_str(&json) {
        Ok(saved) => list.write(|list| *list = saved),
        // The next save would replace it.
        Err(_) => drop(set_item("todos that could not be read", &json)),
    }
}

/// A click that takes a row away brings the next one under the pointer. This keeps the second
/// click of a double click from acting on that one.
pub fn ignore_double_clicks_on_rows() {
    listen("click", |event| {
        let click: MouseEvent = event.unchecked_into();
        let row =
            click.target().and_then(|it| it.dyn_into::<Element>().ok()?.closest("li").ok()?);
        if click.detail() > 1 && row.is_some() {
            click.prevent_default();
            click.stop_propagation();
        }
    });
}

/// Opens the page's `<dialog>` for a question, or closes it. Only a button whose value is `allow`
/// lets the tool run.
pub fn show_question(question: Option<Question>) {
    let found = window().document().and_then(|page| page.query_selector("dialog").ok()?);
    let Some(dialog) = found.map(JsCast::unchecked_into::<HtmlDialogElement>) else { return };
    let Some(question) = question else { return dialog.close() };
    let closed = dialog.clone();
    let answer = Closure::once_into_js(move || question.answer(closed.return_value() == "allow"));
    dialog.set_onclose(Some(answer.unchecked_ref()));
    dialog.set_return_value("");
    dialog.show_modal().expect_throw("the dialog is in the page");
}

/// Hears an event before the framework does, for as long as the page lives.
fn listen(event: &str, listener: impl FnMut(JsValue) + 'static) {
    let listener = Closure::<dyn FnMut(JsValue)>::new(listener).into_js_value();
    window()
        .add_event_listener_with_callback_and_bool(event, listener.unchecked_ref(), true)
        .expect_throw("the listener is a function");
}

fn window() -> Window {
    web_sys::window().expect_throw("this runs in a page")
}
