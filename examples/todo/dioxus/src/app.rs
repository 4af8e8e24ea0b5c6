use dioxus::core::{Runtime, current_scope_id};
use dioxus::prelude::*;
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

pub fn launch() {
    page::precompute!(Todos, Filters, Theme);
    dioxus::launch(App);
}

#[component]
fn App() -> Element {
    let (mut open, mut enabled) = (use_signal(|| true), use_signal(|| true));
    use_context_provider(Todos::new);

    // A tool finds a global signal only within the runtime.
    let (runtime, scope) = (Runtime::current(), current_scope_id());
    use_hook(|| page::register(Theme::new()).within(move |step| runtime.in_scope(scope, step)));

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
                    placeholder: "What is there to do?",
                    required: true,
                    maxlength: 200,
                    value: draft,
                    oninput: move |event| draft.set(event.value()),
                }
                button { "Add" }
            }
            if let Some(question) = question() {
                Consent { question }
            }
            ul {
                for todo in list.read().matching(shown()) {
                    Item { key: "{todo.id}", todo }
                }
            }
            nav {
                for (filter, label) in Filter::LABELLED {
                    button { aria_pressed: shown() == filter, onclick: move |_| shown.set(filter), "{label}" }
                }
            }
        }
    }
}

#[component]
fn Item(todo: Todo) -> Element {
    let todos: Todos = use_context();
    let Todo { id, text, done } = todo;
    let toggle = move |_| drop(todos.state().write(|list| list.set_done(id, !done)));
    rsx! {
        li {
            label {
                input { r#type: "checkbox", checked: done, onchange: toggle }
                "{text.0}"
            }
        }
    }
}

#[component]
fn Consent(question: ReadSignal<Question>) -> Element {
    rsx! {
        aside { role: "alert",
            p { "An agent asks: " strong { "{question().title()}" } }
            button { onclick: move |_| question().answer(false), "Decline" }
            button { onclick: move |_| question().answer(true), "Allow" }
        }
    }
}
