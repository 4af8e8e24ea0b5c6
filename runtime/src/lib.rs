//! Turns Rust functions into tools that AI agents can call, in a web page and on a server.
//!
//! A *tool* is a function with a name, a description and a JSON Schema for its arguments.
//! [MCP](https://modelcontextprotocol.io) is the protocol by which AI apps call a server's tools.
//! [WebMCP](https://github.com/webmachinelearning/webmcp) is the browser API by which a page offers
//! its own. This crate derives what both need from a function's signature, and checks every call
//! against it.
//!
//! # Example
//!
//! ```
//! use webmcp_tool::{toolset, webmcp_tool};
//!
//! /// Greets someone by name.
//! #[webmcp_tool(read_only)]
//! pub fn say_hello(
//!     /// Who to greet.
//!     #[schemars(length(min = 1, max = 80))]
//!     name: &str,
//! ) -> String {
//!     format!("Hello, {name}!")
//! }
//!
//! toolset!(pub Hello { say_hello });
//! ```
//!
//! [`#[webmcp_tool]`](macro@webmcp_tool) makes the function a tool, and the doc comments are what the
//! agent reads. [`toolset!`] lists tools under one name. The command `cargo webmcp build`, from the
//! crate `cargo-webmcp`, then compiles them to wasm and writes typed bindings for a page:
//!
//! ```ts
//! import { Hello } from "./webmcp/webmcp.js";
//!
//! const hello = Hello.wasm();
//! hello.register(); // agents can now call say_hello, and so can your UI:
//! const text: string = await hello.tools.sayHello({ name: "Ada" });
//! ```
//!
//! The same toolset also [runs on a server](#running-the-tools).
//!
//! # Arguments
//!
//! An argument can have any type that implements serde's `Deserialize` and schemars' `JsonSchema`.
//! Parameters take `#[serde]` and `#[schemars]` attributes, as a struct's fields do.
//!
//! ```
//! use schemars::JsonSchema;
//! use serde::Deserialize;
//! # use webmcp_tool::{Toolset, toolset, webmcp_tool};
//!
//! #[derive(Deserialize, JsonSchema)]
//! #[serde(rename_all = "lowercase")]
//! pub enum Speed {
//!     Standard,
//!     Express,
//! }
//!
//! /// Orders some boxes.
//! #[webmcp_tool]
//! pub fn order(
//!     /// How many boxes.
//!     #[schemars(range(min = 1, max = 99))]
//!     count: u8,
//!     /// How soon they should come.
//!     speed: Speed,
//! ) {
//!     // `count` is from 1 to 99 here.
//! }
//! # toolset!(Shop { order });
//! # let test = async {
//! # let error = Shop::new().call("order", r#"{"count":100,"speed":"expres"}"#).await.unwrap_err();
//! # assert_eq!(error.message(), r#"Invalid arguments:
//! # - count: expected an integer from 1 to 99, got 100
//! # - speed: expected one of "standard", "express", got "expres"; did you mean "express"?"#);
//! # };
//! # let mut context = std::task::Context::from_waker(std::task::Waker::noop());
//! # assert!(std::pin::pin!(test).poll(&mut context).is_ready());
//! ```
//!
//! Every limit is enforced before the function runs. An agent that makes mistakes is told of them
//! all at once:
//!
//! ```text
//! Invalid arguments:
//! - count: expected an integer from 1 to 99, got 100
//! - speed: expected one of "standard", "express", got "expres"; did you mean "express"?
//! ```
//!
//! Take [`AsString<u64>`] for an id that JavaScript would round, and [`Bytes`] for a file.
//!
//! # Results and errors
//!
//! Return any type that implements `Serialize` and `JsonSchema`. To fail, return a `Result` whose
//! error implements `Display`, and the agent reads that text.
//!
//! ```
//! # use webmcp_tool::{ToolError, webmcp_tool};
//! #[derive(serde::Serialize, schemars::JsonSchema)]
//! pub struct Ticket {
//!     id: u32,
//!     is_open: bool,
//! }
//!
//! /// Gets a ticket.
//! #[webmcp_tool(read_only)]
//! pub fn get_ticket(id: u32) -> Result<Ticket, ToolError> {
//!     match id {
//!         0 => Err(ToolError::new("Tickets are numbered from 1.")),
//!         _ => Ok(Ticket { id, is_open: true }),
//!     }
//! }
//! ```
//!
//! An HTTP server keeps other libraries' errors to its log: see [`ToolError`]. These types give a
//! result a special meaning:
//!
//! - [`Text`] is sent with no JSON around it, and [`WithSummary`] puts a short text beside data.
//! - [`Image`], [`Audio`], [`Attachment`] and [`ResourceLink`] become MCP's content blocks.
//! - [`Untrusted`] marks text that someone else wrote, which an agent must not obey.
//!
//! # State
//!
//! A toolset can have a state, which its tools share with your UI.
//! [`#[webmcp_tools]`](macro@webmcp_tools) makes such a toolset of an `impl` block.
//!
//! ```
//! use webmcp_tool::{ReadOnly, Toolset, webmcp_tool, webmcp_tools};
//!
//! #[derive(Default)]
//! pub struct Board {
//!     notes: Vec<String>,
//! }
//!
//! #[webmcp_tools(pub Notes)]
//! impl Board {
//!     /// Pins a note, and says how many there are.
//!     #[webmcp_tool]
//!     pub fn pin_note(&mut self, text: String) -> usize {
//!         self.notes.push(text);
//!         self.notes.len()
//!     }
//!
//!     /// Lists the notes.
//!     #[webmcp_tool]
//!     pub fn list_notes(board: ReadOnly<Self>) -> Vec<String> {
//!         board.notes.clone()
//!     }
//! }
//!
//! // A test can call the tools as an agent does.
//! # let test = async {
//! let notes = Notes::new();
//! notes.call("pin_note", r#"{"text": "Buy milk"}"#).await.unwrap();
//! assert_eq!(notes.call("list_notes", "{}").await.unwrap(), r#"["Buy milk"]"#);
//! # };
//! # let mut context = std::task::Context::from_waker(std::task::Waker::noop());
//! # assert!(std::pin::pin!(test).poll(&mut context).is_ready());
//! ```
//!
//! The parameters below are filled in for you, and agents never see them.
//!
//! | Parameter | Gives the tool |
//! |---|---|
//! | `&mut self`, `&mut S` | The state, to change |
//! | [`ReadOnly<S>`] | The state, and marks the tool read-only, so agents may call it without asking |
//! | `&self`, `&S` | The state, without that mark |
//! | [`Shared<S>`] | A handle to the state, for an `async fn` |
//! | [`Provided<T>`] | A value from your server for this request, such as the signed-in user |
//! | [`Call`] | A way to report progress and to notice cancellation |
//!
//! # Running the tools
//!
//! In a page that is written in JavaScript or TypeScript, use the bindings shown above. In Leptos,
//! Dioxus or plain wasm, call [`page::register`], which needs no bindings.
//!
//! For MCP clients that start your program, serve the toolset on standard input and output:
//!
//! ```no_run
//! # use webmcp_tool::{toolset, webmcp_tool};
//! # /// Answers.
//! # #[webmcp_tool]
//! # fn ping() {}
//! # toolset!(Hello { ping });
//! # #[cfg(not(feature = "mcp"))]
//! # fn main() {}
//! # #[cfg(feature = "mcp")]
//! #[tokio::main]
//! async fn main() -> Result<(), webmcp_tool::mcp::ServeError> {
//!     webmcp_tool::mcp::serve_stdio(Hello::new()).await
//! }
//! ```
//!
//! Over HTTP, mount the services of [`http::Endpoints`] in your own axum router. To add the tools to
//! an existing rmcp server, call [`mcp::merge`].
//!
//! # Features
//!
//! None is on by default, and `cargo webmcp build` needs none.
//!
//! | Feature | Adds |
//! |---|---|
//! | `mcp` | The module [`mcp`]: a server on stdio, and routes for an rmcp server |
//! | `http` | That, and the module [`http`]: tower services for MCP and for a page's `remote()` |
//! | `page` | The module [`page`]: registration from Leptos, Dioxus or plain wasm |
//! | `precompute` | That, and [`page::precompute!`], which makes a release much smaller |
//! | `ts-rs` | A check, run by tsc, that the types which ts-rs exports match what is really sent |
//!
//! `mcp` and `http` add no server to a wasm build, so one crate can hold both the page's tools and the
//! server. The features `exports`, `describe` and `npm` are for `cargo webmcp`, which turns them on.
//!
//! The repository's `docs` folder has a tutorial and the manual, which also covers the TypeScript API
//! and the command line.

#![warn(missing_docs)]
// Marking features is unstable, and docs.rs builds on nightly.
#![cfg_attr(docsrs, feature(doc_cfg))]

// Each module uses only those before it: api, call, toolset, host, private.
#[doc(hidden)]
#[path = "private/mod.rs"]
pub mod __private;
mod api;
mod call;
mod host;
mod toolset;

pub use api::{
    Amount, AsString, Attachment, Audio, Bytes, Call, ErrorKind, Image, Permission, Progress,
    Provided, ReadOnly, ResourceLink, Shared, StateHeld, Text, ToolError, Untrusted, View,
    WithSummary, keep_null,
};
#[cfg(feature = "page")]
pub use host::page;
#[cfg(all(feature = "http", not(target_family = "wasm")))]
pub use host::server::http;
#[cfg(all(feature = "mcp", not(target_family = "wasm")))]
pub use host::server::mcp;
#[cfg(any(feature = "page", not(target_family = "wasm")))]
pub use toolset::catalog::DefinitionError;
pub use toolset::{Servable, Toolset};

// The examples are here, where they can be run. rustdoc adds each macro's own docs after them.

/// Makes a function or method a tool. It stays an ordinary function as well.
///
/// ```
/// use webmcp_tool::webmcp_tool;
///
/// /// Deletes old drafts, and says how many there were.
/// #[webmcp_tool(title = "Delete drafts", destructive, confirm)]
/// pub fn delete_drafts(
///     drafts: &mut Vec<u32>,
///     /// How many days old a draft must be.
///     #[schemars(range(min = 1))]
///     days: u32,
/// ) -> usize {
///     drafts.extract_if(.., |age| *age >= days).count()
/// }
///
/// assert_eq!(delete_drafts(&mut vec![2, 40], 30), 1);
/// ```
///
/// List the tool in a [`toolset!`] to offer it to agents.
///
pub use webmcp_tool_macros::webmcp_tool;

/// Makes a toolset of the `#[webmcp_tool]` methods in an `impl` block.
///
/// ```
/// use webmcp_tool::{webmcp_tool, webmcp_tools};
///
/// #[derive(Default)]
/// pub struct Counter(u32);
///
/// /// Counts things.
/// #[webmcp_tools(pub Counting)]
/// impl Counter {
///     /// Adds to the count.
///     #[webmcp_tool]
///     pub fn add(&mut self, amount: u32) -> u32 {
///         self.0 += amount;
///         self.0
///     }
/// }
///
/// let counting = Counting::with_state(Counter(5));
/// assert_eq!(counting.state().write(|counter| counter.add(2)), 7);
/// ```
///
pub use webmcp_tool_macros::webmcp_tools;

/// Lists tools under one name, with their state.
///
/// ```
/// use webmcp_tool::{Provided, toolset, webmcp_tool};
///
/// #[derive(Default)]
/// pub struct Board(Vec<String>);
///
/// pub struct User(String);
///
/// /// Pins a signed note.
/// #[webmcp_tool]
/// pub fn pin_note(board: &mut Board, user: Provided<User>, text: &str) {
///     board.0.push(format!("{}: {text}", user.0));
/// }
///
/// toolset! {
///     /// A shared notice board. MCP clients get this comment as the server's instructions.
///     #[webmcp(max_input_bytes = 64 << 10)]
///     pub Notes: Board with User { pin_note }
/// }
///
/// let notes = Notes::new();
/// assert!(notes.state().read(|board| board.0.is_empty()));
/// ```
///
pub use webmcp_tool_macros::toolset;
