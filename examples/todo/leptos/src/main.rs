//! The to-do list as a Leptos page. Run it with `trunk serve`.

use leptos::prelude::*;
use leptos::task::spawn_local_scoped_with_cancellation;
use todo_browser::{ignore_double_clicks_on_rows, keep_saved, show_question};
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

/// Offers the tool for as long as it is mounted.
#[component]
fn ThemeTool() -> impl IntoView {
    // A tool finds a context only within an owner.
    let owner = Owner::new();
    StoredValue::new(page::register(Theme::new()).within(move |step| owner.with(step)));
}

#[component]
fn App() -> impl IntoView {
    let (open, enabled, dark) = (RwSignal::new(true), RwSignal::new(true), RwSignal::new(false));
    provide_context(Dark(dark));

    // Effects do not run on a server, which has no browser to ask.
    let todos = Todos::new();
    let (state, saved) = (todos.state().clone(), RwSignal::new(true));
    let save = move || keep_saved(state.clone(), move |worked| saved.set(worked));
    Effect::new(move || spawn_local_scoped_with_cancellation(save()));
    Effect::new(ignore_double_clicks_on_rows);

    view! {
        <main class:dark=dark>
            <header>
                <h1>"To do" <small>"Leptos"</small></h1>
                <label><input type="checkbox" role="switch" bind:checked=open />"Show the list"</label>
                <label><input type="checkbox" role="switch" bind:checked=enabled />"Let agents edit"</label>
            </header>
            <Show when=move || !saved.get()>
                <p role="alert">"This browser would not save the list, so a reload would lose it."</p>
            </Show>
            <Show when=move || enabled.get()><ThemeTool /></Show>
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
    let filters = Filter::LABELLED.map(|(filter, label)| {
        let pressed = move || (shown.get() == filter).to_string();
        view! { <button aria-pressed=pressed on:click=move |_| shown.set(filter)>{label}</button> }
    });

    view! {
        <section>
            <form on:submit=add>
                <input
                    aria-label="New to-do"
                    placeholder="What is there to do?"
                    required
                    pattern=r".*\S.*"
                    maxlength="200"
                    bind:value=draft
                />
                <button>"Add"</button>
            </form>
            <ul>
                // With keys, a row and its focus stay with their to-do when an agent changes the list.
                <For each=move || list.read().list_todos(shown.get()) key=|todo| todo.id let:todo>
                    <Item todo list state=state.get_value() />
                </For>
            </ul>
            <nav>{filters}</nav>
        </section>
        <Consent question list />
    }
}

#[component]
fn Item(todo: Todo, list: RwSignal<List>, state: Shared<List>) -> impl IntoView {
    let (Todo { id, text, .. }, state) = (todo, StoredValue::new(state));
    let done = move || list.read().is_done(id);
    let toggle = move |event| {
        drop(state.read_value().write(|list| list.set_done(id, event_target_checked(&event))));
    };
    let remove = move |_| state.read_value().write(|list| list.remove(id));
    let label = format!("Remove {}", text.0);
    view! {
        <li>
            <label><input type="checkbox" prop:checked=done on:change=toggle />{text.0}</label>
            <button class="remove" aria-label=label on:click=remove></button>
        </li>
    }
}

/// Asks about `clear_done`. The built-in dialog could not say which to-dos that would delete.
#[component]
fn Consent(question: RwSignal<Option<Question>>, list: RwSignal<List>) -> impl IntoView {
    Effect::new(move || show_question(question.get()));
    let doomed = move || {
        let todos = question.read().as_ref().map(|_| list.read().list_todos(Filter::Done))?;
        Some(todos.into_iter().map(|todo| view! { <li>{todo.text.0}</li> }).collect_view())
    };
    view! {
        <dialog aria-labelledby="asked">
            <h2 id="asked">"Let the agent delete these to-dos?"</h2>
            <ol>{doomed}</ol>
            <form method="dialog">
                <button autofocus>"Decline"</button>
                <button value="allow">"Allow"</button>
            </form>
        </dialog>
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
