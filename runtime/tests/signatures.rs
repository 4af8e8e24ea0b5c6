//! Every kind of signature, under the strictest lints that a user's crate may have.

#![forbid(unsafe_code)]
#![deny(clippy::pedantic, rust_2018_idioms, missing_debug_implementations, unused)]

mod support;

use std::cell::Cell;
use std::rc::Rc;
use std::task::Poll;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use support::{call, definition, poll, ready};
use webmcp_tool::{
    Call, Provided, ReadOnly, Servable, Shared, Toolset, Untrusted, toolset, webmcp_tool,
};

#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Board {
    notes: Vec<String>,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct NoteId(usize);

/// Greets someone by name.
///
/// # Examples
///
/// Not for agents.
#[webmcp_tool(read_only)]
pub fn say_hello(
    /// Who to greet.
    #[schemars(length(min = 1, max = 80))]
    name: &str,
) -> String {
    format!("Hello, {name}!")
}

/// Lists the notes.
#[webmcp_tool]
pub fn list_notes(board: ReadOnly<Board>, #[serde(default)] skip: usize) -> Vec<Untrusted<String>> {
    board.notes.iter().skip(skip).cloned().map(Untrusted::from).collect()
}

impl Board {
    /// Pins a note to the board.
    #[webmcp_tool(name = "pin-note", rename_all = "camelCase")]
    pub fn pin_note(&mut self, note_text: String) -> anyhow::Result<NoteId> {
        anyhow::ensure!(self.notes.len() < 2, "The board is full.");
        self.notes.push(note_text);
        Ok(NoteId(self.notes.len()))
    }

    /// Borrows its result from the state.
    #[webmcp_tool]
    pub fn first<'a>(&'a self, fallback: Option<&'a str>) -> Option<&'a str> {
        self.notes.first().map(String::as_str).or(fallback)
    }

    /// Has no receiver.
    #[webmcp_tool]
    pub fn count(board: ReadOnly<Self>) -> usize {
        board.notes.len()
    }

    const CAPACITY: u8 = 2;

    /// Takes no state at all.
    #[webmcp_tool]
    pub fn capacity() -> u8 {
        Self::CAPACITY
    }
}

/// Returns once the board holds more notes than `seen`.
#[webmcp_tool(read_only)]
pub async fn wait_for_note(board: Shared<Board>, seen: usize) -> usize {
    board.until(|board| (board.notes.len() > seen).then_some(board.notes.len())).await
}

toolset!(pub Notes: Board {
    say_hello, list_notes, Self::pin_note, Board::first, Self::count, Self::capacity, wait_for_note,
});

#[test]
fn tools_share_one_state_and_stay_ordinary_functions() {
    let notes = Notes::new();
    assert_eq!(call(&notes, "first", r#"{"fallback":"none"}"#), r#""none""#);
    assert_eq!(call(&notes, "pin-note", r#"{"noteText":"a"}"#), "1");
    assert_eq!(notes.state().write(|board| board.pin_note("b".into())).unwrap().0, 2);
    assert_eq!(call(&notes, "pin-note", r#"{"noteText":"c"}"#), "The board is full.");
    assert_eq!(call(&notes.clone(), "list_notes", r#"{"skip":1}"#), r#"["b"]"#);
    assert_eq!(call(&Notes::sharing(notes.state().clone()), "count", "{}"), "2");
    assert_eq!(call(&notes, "first", "{}"), r#""a""#);
    assert_eq!(call(&notes, "capacity", "{}"), "2");
    assert_eq!(call(&notes, "say_hello", r#"{"name":"Ada"}"#), format!("{:?}", say_hello("Ada")));
    assert_eq!(list_notes(ReadOnly::new(&Board::default()), 0), []);
    assert_eq!(call(&notes, "nope", "{}"), r#"There is no tool named "nope"."#);
}

#[test]
fn a_waiting_tool_blocks_nobody_and_sees_the_write() {
    let notes = Notes::with_state(Board::default());
    let mut waiting = std::pin::pin!(notes.call("wait_for_note", r#"{"seen":0}"#));
    assert!(poll(waiting.as_mut()).is_pending());
    assert_eq!(call(&notes, "pin-note", r#"{"noteText":"a"}"#), "1");
    assert_eq!(poll(waiting), Poll::Ready(Ok("1".to_owned())));
}

#[test]
fn hints_and_words_come_from_the_signature() {
    let hint = |name: &str, hint: &str| definition::<Notes>(name)["annotations"][hint].as_bool();
    assert_eq!(hint("list_notes", "readOnlyHint"), Some(true));
    assert_eq!(hint("list_notes", "untrustedContentHint"), Some(true));
    assert_eq!(hint("pin-note", "readOnlyHint"), Some(false));
    assert_ne!(hint("first", "readOnlyHint"), Some(true));
    assert_ne!(hint("capacity", "readOnlyHint"), Some(true));
    assert_ne!(hint("say_hello", "untrustedContentHint"), Some(true));

    let hello = definition::<Notes>("say_hello");
    assert_eq!(hello["description"], "Greets someone by name.");
    let name = json!({ "type": "string", "description": "Who to greet.", "minLength": 1, "maxLength": 80 });
    assert_eq!(
        hello["inputSchema"],
        json!({ "type": "object", "properties": { "name": name }, "required": ["name"] })
    );
}

#[test]
fn re_entering_a_held_state_is_an_error() {
    let board = Shared::new(Board::default());
    assert!(board.write(|_| board.try_read(|_| ())).is_err());
    assert!(board.read(|_| board.try_write(|_| ())).is_err());
    let notes = Notes::sharing(board.clone());
    assert!(board.write(|_| call(&notes, "count", "{}")).starts_with("The state is already held"));
}

mod search {
    /// Lives in a module of its own name.
    #[webmcp_tool::webmcp_tool]
    pub fn search(words: &[String], limits: Option<&[u8]>) -> usize {
        words.len() + limits.map_or(0, <[u8]>::len)
    }
}
pub use search::search;

const WORDS: &str = concat!("Moves up to ", 3, " steps.");

#[webmcp_tool(description = WORDS, title = "Move", idempotent, open_world = false, deny_unknown_fields)]
fn r#move(mut r#type: u8, #[cfg(any())] absent: Missing) -> u8 {
    r#type += 1;
    r#type
}

#[cfg(any())]
#[webmcp_tool]
fn switched_off() {}

macro_rules! constant_tool {
    ($(#[$docs:meta])* $name:ident($argument:ident: $ty:ty) as $agents:literal) => {
        $(#[$docs])*
        #[webmcp_tool(name = $agents)]
        fn $name($argument: $ty) -> usize {
            $argument.len()
        }
    };
}
constant_tool!(
    /// Made by a macro.
    measure(text: &str) as "measure.text"
);

/**
 * Tells null
 * from absence.
 */
#[webmcp_tool]
fn patch(note: Option<Option<String>>) -> String {
    format!("{note:?}")
}

#[derive(Deserialize, JsonSchema)]
struct Range {
    from: u8,
    to: u8,
}

/// Takes a struct's fields as its arguments, and returns nothing.
#[webmcp_tool]
fn span(#[serde(flatten)] range: Range, call: &Call) -> Result<(), &'static str> {
    (range.from <= range.to && !call.is_cancelled()).then_some(()).ok_or("backwards")
}

toolset!(Odd { search::search, r#move, #[cfg(any())] switched_off, measure, patch, span });

#[test]
fn unusual_signatures_work() {
    let odd = Odd::new();
    assert_eq!(call(&odd, "search", r#"{"words":["a"],"limits":[1,2]}"#), "3");
    assert_eq!(search(&[], None), 0);
    assert_eq!(call(&odd, "move", r#"{"type":1}"#), "2");
    assert_eq!(definition::<Odd>("move")["description"], "Moves up to 3 steps.");
    assert_eq!(definition::<Odd>("move")["annotations"]["openWorldHint"], false);
    assert_eq!(definition::<Odd>("move")["inputSchema"]["additionalProperties"], false);
    assert_eq!(call(&odd, "measure.text", r#"{"text":"abc"}"#), "3");
    assert_eq!(definition::<Odd>("patch")["description"], "Tells null\nfrom absence.");
    assert_eq!(call(&odd, "patch", "{}"), r#""None""#);
    assert_eq!(call(&odd, "patch", r#"{"note":null}"#), r#""Some(None)""#);
    assert_eq!(call(&odd, "span", r#"{"from":1,"to":2}"#), "null");
    assert_eq!(call(&odd, "span", r#"{"from":2,"to":1}"#), "backwards");
    assert_eq!(Odd::definitions().unwrap().len(), 5);
}

/// Neither `Send`, nor `Default`, nor serialisable.
struct Counter(Rc<Cell<u8>>);

/// Holds an `Rc` while it waits.
#[webmcp_tool]
async fn bump(counter: Shared<Counter>, step: Provided<u8>, label: &str) -> String {
    let count = counter.read(|counter| Rc::clone(&counter.0));
    std::future::ready(()).await;
    count.set(count.get() + *step);
    format!("{label}{}", count.get())
}

/// Could write through the provided value.
#[webmcp_tool]
fn peek(counter: ReadOnly<Counter>, _: Provided<u8>) -> u8 {
    counter.0.get()
}

/// The page implements this.
#[webmcp_tool]
fn highlight(square: &str, strong: bool) -> bool;

toolset!(pub Local: Counter with u8 { bump, peek, highlight });

#[test]
fn nothing_needs_send_until_it_is_served() {
    fn serve(_: impl Servable) {}
    serve(Notes::new());
    serve(Odd::new());

    let local = Local::with_state(Counter(Rc::default()));
    assert_eq!(ready(local.call_with(2, "bump", r#"{"label":"n="}"#)).unwrap(), r#""n=2""#);
    assert_ne!(definition::<Local>("peek")["annotations"]["readOnlyHint"], true);
    assert_eq!(definition::<Local>("peek")["inputSchema"]["properties"], json!({}));
    let unhandled = ready(local.call_with(2, "highlight", r#"{"square":"a1","strong":true}"#));
    assert!(unhandled.unwrap_err().message().contains("a handler in the page"));
}

mod lending {
    use std::pin::pin;
    use std::task::{Context, Poll, Waker};

    use webmcp_tool::{Call, Shared, Toolset as _, webmcp_tool, webmcp_tools};

    #[derive(Default)]
    struct Counter {
        count: u32,
        /// Cancelling it lets the readers go on.
        gate: Call,
    }

    #[webmcp_tools(Counting)]
    impl Counter {
        /// Reads the count before and after a wait.
        #[webmcp_tool(read_only)]
        async fn read_twice(&self) -> [u32; 2] {
            let before = self.count;
            self.gate.cancelled().await;
            [before, self.count]
        }

        /// Adds one.
        #[webmcp_tool]
        fn add(&mut self) {
            self.count += 1;
        }

        /// Takes the count as it is.
        #[webmcp_tool(read_only)]
        async fn pick(&self, #[webmcp(choices = Self::counts)] count: String) -> String {
            std::future::ready(count).await
        }

        fn counts(&self) -> [String; 1] {
            [self.count.to_string()]
        }
    }

    fn poll<F: Future + Send>(future: std::pin::Pin<&mut F>) -> Poll<F::Output> {
        future.poll(&mut Context::from_waker(Waker::noop()))
    }

    #[test]
    fn a_write_waits_for_earlier_loans_and_later_ones_wait_for_it() {
        let tools = Counting::new();
        let mut earlier = pin!(tools.call("read_twice", "{}"));
        let mut write = pin!(tools.call("add", "{}"));
        let mut later = pin!(tools.call("read_twice", "{}"));
        assert!(poll(earlier.as_mut()).is_pending() && poll(write.as_mut()).is_pending());
        tools.state().read(|counter| counter.gate.cancel());
        assert!(poll(later.as_mut()).is_pending());
        assert_eq!(poll(earlier), Poll::Ready(Ok("[0,0]".to_owned())));
        assert!(poll(write).is_ready());
        assert_eq!(poll(later), Poll::Ready(Ok("[1,1]".to_owned())));
    }

    #[test]
    fn a_write_beside_its_own_threads_loan_is_refused_unless_it_awaits() {
        let tools = Counting::new();
        let mut reading = Box::pin(tools.call("read_twice", "{}"));
        assert!(poll(reading.as_mut()).is_pending());
        assert!(tools.state().try_write(|counter| counter.count = 1).is_err());
        let mut write = pin!(tools.state().write_async(|counter| counter.count));
        assert!(poll(write.as_mut()).is_pending());
        drop(reading);
        assert_eq!(poll(write), Poll::Ready(0));
    }

    #[test]
    fn a_choice_that_goes_while_its_call_waits_is_refused() {
        let tools = Counting::new();
        let mut earlier = Box::pin(tools.call("read_twice", "{}"));
        let mut write = pin!(tools.call("add", "{}"));
        let mut chosen = pin!(tools.call("pick", r#"{"count": "0"}"#));
        assert!(poll(earlier.as_mut()).is_pending() && poll(write.as_mut()).is_pending());
        assert!(poll(chosen.as_mut()).is_pending());
        drop(earlier);
        assert!(poll(write).is_ready());
        let Poll::Ready(Err(error)) = poll(chosen) else { panic!("it was not refused") };
        assert!(error.message().contains(r#"count: expected one of "1", got "0""#), "{error}");
    }

    #[test]
    fn a_write_from_another_thread_waits_until_the_loan_is_dropped() {
        let tools = Counting::new();
        let mut reading = Box::pin(tools.call("read_twice", "{}"));
        assert!(poll(reading.as_mut()).is_pending());
        let state: Shared<Counter> = tools.state().clone();
        let writer = std::thread::spawn(move || state.write(|counter| counter.count = 7));
        std::thread::sleep(std::time::Duration::from_millis(50));
        assert_eq!(tools.state().read(|counter| counter.count), 0);
        drop(reading);
        writer.join().unwrap();
        assert_eq!(tools.state().read(|counter| counter.count), 7);
    }
}

#[test]
fn a_view_that_no_host_could_load_is_refused() {
    /// Shows nothing.
    #[webmcp_tool(view = webmcp_tool::View::new("<p>").script("import './more.js';"))]
    fn blank() {}

    toolset!(Blank { blank });
    let error = <Blank as webmcp_tool::Toolset>::definitions().unwrap_err().to_string();
    assert!(error.contains("`blank`") && error.contains("loads `./more.js`"), "{error}");
}
