//! The to-do list as a Leptos page. Run it with `trunk serve`.

use leptos::prelude::*;
use leptos::task::spawn_local_scoped_with_cancellation;
use todo_tools::{Filter, List, Todo, Todos};
use webmcp_tool::page::{self, Question};
use webmcp_tool::{Shared, toolset, webmcp_tool};

fn main() {
    page::precompute!(Todos, Filters, Theme);
    mount_to_body(App);
}

#[derive(Clone, Copy)]
struct Dark(RwSignal<bool>);

/// Switches the page between its light and dark themes.
#[webmcp_tool(idempotent, destructive = false)]
fn set_theme(
    /// Whether the page should be dark.
    dark: bool,
) {
    expect_context::<Dark>().0.set(dark);
}

toolset!(Theme { set_theme });

#[component]
fn App() -> impl IntoView {
    let (open, enabled, dark) = (RwSignal::new(true), RwSignal::new(true), RwSignal::new(false));
    let todos = Todos::new();

    // A tool finds a context only within an owner.
    provide_context(Dark(dark));
    let owner = Owner::new();
    StoredValue::new(page::register(Theme::new()).within(move |step| owner.with(step)));

    view! {
        <main class:dark=dark>
            <header>
                <h1>"To do" <small>"Leptos"</small></h1>
                <label><input type="checkbox" role="switch" bind:checked=open />"Show the list"</label>
                <label><input type="checkbox" role="switch" bind:checked=enabled />"Let agents edit"</label>
            </header>
            <Show when=move || open.get()>
                <TodoList todos=todos.clone() enabled />
            </Show>
        </main>
    }
}

/// Chooses which to-dos the person sees.
#[webmcp_tool(idempotent, destructive = false)]
fn show_todos(
    shown: &RwSignal<Filter>,
    /// Which to show.
    filter: Filter,
) {
    shown.set(filter);
}

toolset!(Filters: RwSignal<Filter> { show_todos });

#[component]
fn TodoList(todos: Todos, enabled: RwSignal<bool>) -> impl IntoView {
    let state = StoredValue::new(todos.state().clone());
    let list = RwSignal::new(todos.state().read(List::clone));
    let mirror = move || state.read_value().watch(move |latest| list.set(latest.clone()));
    Effect::new(move || spawn_local_scoped_with_cancellation(mirror()));

    let question = RwSignal::new(None);
    let registration = page::register(todos).confirm(move |it| question.set(it));
    Effect::new(move || registration.set_enabled(enabled.get()));

    let shown = RwSignal::new(Filter::All);
    Effect::new(move |_| enabled.get().then(|| page::register(Filters::with_state(shown))));

    let draft = RwSignal::new(String::new());
    let add = move |event: leptos::ev::SubmitEvent| {
        event.prevent_default();
        state.read_value().write(|list| list.add_todo(draft.get()));
        draft.set(String::new());
    };
    let items = move || {
        let todos = list.read().matching(shown.get());
        todos.into_iter().map(|todo| view! { <Item todo state=state.get_value() /> }).collect_view()
    };
    let filters = Filter::LABELLED.map(|(filter, label)| {
        let pressed = move || (shown.get() == filter).to_string();
        view! { <button aria-pressed=pressed on:click=move |_| shown.set(filter)>{label}</button> }
    });

    view! {
        <section>
            <form on:submit=add>
                <input placeholder="What is there to do?" required maxlength="200" bind:value=draft />
                <button>"Add"</button>
            </form>
            {move || question.get().map(|question| view! { <Consent question /> })}
            <ul>{items}</ul>
            <nav>{filters}</nav>
        </section>
    }
}

#[component]
fn Item(todo: Todo, state: Shared<List>) -> impl IntoView {
    let Todo { id, text, done } = todo;
    let toggle = move |_| drop(state.write(|list| list.set_done(id, !done)));
    view! { <li><label><input type="checkbox" prop:checked=done on:change=toggle />{text.0}</label></li> }
}

#[component]
fn Consent(question: Question) -> impl IntoView {
    let (allow, decline) = (question.clone(), question.clone());
    view! {
        <aside role="alert">
            <p>"An agent asks: " <strong>{question.title()}</strong></p>
            <button on:click=move |_| decline.answer(false)>"Decline"</button>
            <button on:click=move |_| allow.answer(true)>"Allow"</button>
        </aside>
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn renders_on_a_server() {
        let html = Owner::new().with(|| view! { <App /> }.to_html());
        assert!(html.contains("What is there to do?"), "{html}");
        assert!(!page::is_supported());
    }
}
