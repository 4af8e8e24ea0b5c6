use dioxus::core::{Runtime, current_scope_id};
use dioxus::prelude::*;
use todo_browser::{ignore_double_clicks_on_rows, keep_saved, show_question};
use todo_tools::{Filter, List, Todo, Todos};
use webmcp_tool::page::{self, Question};
use webmcp_tool::{toolset, webmcp_tool};

static DARK: GlobalSignal<bool> = Signal::global(|| false);

/// Switches the page between its light and dark themes.
#[webmcp_tool(idempotent, destructive = false)]
fn set_theme(
    /// Whether the page should be dark.
    dark: bool,
) {
    *DARK.write() = dark;
}

toolset!(Theme { set_theme });

/// Offers the tool for as long as it is mounted.
#[component]
fn ThemeTool() -> Element {
    // A tool finds a global signal only within the runtime.
    let (runtime, scope) = (Runtime::current(), current_scope_id());
    use_hook(|| page::register(Theme::new()).within(move |step| runtime.in_scope(scope, step)));
    rsx! {}
}

pub fn launch() {
    page::precompute!(Todos, Filters, Theme);
    dioxus::launch(App);
}

#[component]
fn App() -> Element {
    let (mut open, mut enabled) = (use_signal(|| true), use_signal(|| true));
    let todos = use_context_provider(Todos::new);
    let mut saved = use_signal(|| true);
    use_future(move || keep_saved(todos.state().clone(), move |worked| saved.set(worked)));
    use_hook(ignore_double_clicks_on_rows);

    rsx! {
        main { class: if DARK() { "dark" },
            header {
                h1 { "To do" small { "Dioxus" } }
                label {
                    input { r#type: "checkbox", role: "switch", checked: open, onchange: move |_| open.toggle() }
                    "Show the list"
                }
                label {
                    input { r#type: "checkbox", role: "switch", checked: enabled, onchange: move |_| enabled.toggle() }
                    "Let agents edit"
                }
            }
            if !saved() {
                p { role: "alert", "This browser would not save the list, so a reload would lose it." }
            }
            if enabled() {
                ThemeTool {}
            }
            if open() {
                TodoList { enabled }
            }
        }
    }
}

/// Chooses which to-dos the person sees.
#[webmcp_tool(idempotent, destructive = false)]
fn show_todos(
    shown: &mut Signal<Filter>,
    /// Which to show.
    filter: Filter,
) {
    shown.set(filter);
}

toolset!(Filters: Signal<Filter> { show_todos });

#[component]
fn TodoList(enabled: ReadSignal<bool>) -> Element {
    let todos: Todos = use_context();
    let state = use_signal(|| todos.state().clone());
    let mut list = use_signal(|| todos.state().read(List::clone));
    use_future(move || state().watch(move |latest| list.set(latest.clone())));

    let mut question = use_signal(|| None);
    use_hook(|| page::register(todos).confirm(move |it| question.set(it))).set_enabled(enabled());

    let mut shown = use_signal(|| Filter::All);
    use_hook(|| page::register(Filters::with_state(shown))).set_enabled(enabled());

    let mut draft = use_signal(String::new);
    let add = move |event: FormEvent| {
        event.prevent_default();
        state().write(|list| list.add_todo(draft.take()));
    };

    rsx! {
        section {
            form { onsubmit: add,
                input {
                    aria_label: "New to-do",
                    placeholder: "What is there to do?",
                    required: true,
                    pattern: r".*\S.*",
                    maxlength: 200,
                    value: draft,
                    oninput: move |event| draft.set(event.value()),
                }
                button { "Add" }
            }
            ul {
                for todo in list.read().list_todos(shown()) {
                    Item { key: "{todo.id}", todo }
                }
            }
            nav {
                for (filter, label) in Filter::LABELLED {
                    button { aria_pressed: shown() == filter, onclick: move |_| shown.set(filter), "{label}" }
                }
            }
        }
        Consent { question, list }
    }
}

#[component]
fn Item(todo: Todo) -> Element {
    let todos: Todos = use_context();
    let state = use_signal(|| todos.state().clone());
    let Todo { id, text, done } = todo;
    let toggle =
        move |event: FormEvent| drop(state().write(|list| list.set_done(id, event.checked())));
    let remove = move |_| state().write(|list| list.remove(id));
    rsx! {
        li {
            label {
                input { r#type: "checkbox", checked: done, onchange: toggle }
                "{text.0}"
            }
            button { class: "remove", aria_label: "Remove {text.0}", onclick: remove }
        }
    }
}

/// Asks about `clear_done`. The built-in dialog could not say which to-dos that would delete.
#[component]
fn Consent(question: Signal<Option<Question>>, list: Signal<List>) -> Element {
    use_effect(move || show_question(question()));
    rsx! {
        dialog { aria_labelledby: "asked",
            h2 { id: "asked", "Let the agent delete these to-dos?" }
            ol {
                if question().is_some() {
                    for todo in list.read().list_todos(Filter::Done) {
                        li { key: "{todo.id}", "{todo.text.0}" }
                    }
                }
            }
            form { method: "dialog",
                button { autofocus: true, "Decline" }
                button { value: "allow", "Allow" }
            }
        }
    }
}
