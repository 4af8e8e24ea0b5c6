//! `#[webmcp_tool]`, `#[webmcp_tools]` and `toolset!`. Use them through the `webmcp-tool` crate.
//!
//! Each parses, validates and expands, in that order. They also read the declarations of a
//! tool's types, for the few attributes that schemars leaves out. The rest of the logic is in the
//! runtime.

mod block;
mod docs;
mod errors;
mod names;
mod omissions;
mod options;
mod runtime_path;
mod source;
mod tool;
mod toolset;

use proc_macro::TokenStream;

/// A tool's doc comment is its description, and its return type is its output. To fail, return a
/// `Result` whose error implements `Display`.
///
/// # Parameters
///
/// | Parameter | Meaning |
/// |---|---|
/// | `ReadOnly<S>` | the toolset's state, with the promise that nothing changes: sets `readOnlyHint` |
/// | `&S`, `&self` | the state, without that promise; in an `async fn` too |
/// | `&mut S`, `&mut self` | the state, to change |
/// | `Shared<S>` | the state, for an `async fn` |
/// | `Provided<T>` | what the host supplies per request |
/// | `Call` | cancellation and progress |
/// | any other type, including `&str` and `&[T]` | an argument, with its docs and its `#[serde]` and `#[schemars]` attributes |
///
/// `#[webmcp(choices = function)]` on an argument lists its values at run time, from the state or a
/// provided value. With the feature `mcp`, rmcp's `Parameters`, `Json`, `CallToolResult` and
/// `ErrorData` mean what they do in rmcp.
///
/// # Options
///
/// | Option | Meaning |
/// |---|---|
/// | `read_only`, `idempotent`, `destructive`, `open_world`, `consequential`, `debugging` | hints that tell agents what the tool does; each also takes `= false` |
/// | `name = "pin-note"` | what agents call the tool |
/// | `title = ..`, `description = ..` | a name for people, and a text in place of the doc comment; each is a constant `&str` |
/// | `rename_all = "camelCase"` | how the arguments are spelt, as in serde |
/// | `deny_unknown_fields` | advertise `additionalProperties: false`; unknown keys are refused either way |
/// | `output_schema = Report` | the type of the structured content in an rmcp `CallToolResult` |
/// | `icon = ..`, `meta = ..` | an icon's URL, and MCP's `_meta` as JSON text |
/// | `view = CARD` | a constant `View`, which chat hosts show with the result |
/// | `view_only` | for views to call, and not for models |
/// | `scopes = ["notes:write"]` | what a server's caller must be allowed |
/// | `confirm` | ask the person before the body runs |
/// | `timeout_ms = 5000` | cancel the call after this long |
/// | `allow(lint_name)` | silence a warning of `cargo webmcp lint` |
/// | `crate = path` | where to find `webmcp_tool`, if it is re-exported |
///
/// A function without a body is implemented by a TypeScript handler in the page.
#[proc_macro_attribute]
pub fn webmcp_tool(options: TokenStream, function: TokenStream) -> TokenStream {
    tool::expand(options.into(), function.into()).into()
}

/// `#[webmcp_tools(pub Book)]` declares the toolset `Book`, whose state is the block's `Self`.
///
/// The result is what [`toolset!`] would give. As there, `with User` may follow the name, and
/// settings go in a `#[webmcp(..)]` on the block.
///
/// On a `#[wasm_bindgen] impl`, the bindings also get `Book.of(object)`, which runs the tools on an
/// object of that class. A tool stays a method of the class if wasm-bindgen supports its types.
#[proc_macro_attribute]
pub fn webmcp_tools(toolset: TokenStream, block: TokenStream) -> TokenStream {
    block::expand(toolset.into(), block.into()).into()
}

/// `toolset!(pub Notes: Board with User { list_notes, Self::pin_note })` declares the toolset `Notes`.
///
/// `: Board` is the state, whose methods are `Self::method`. `with User` is the type in the tools'
/// `Provided<T>`, and `with User, Pool` gives several. Both are optional. Name each tool by the path
/// where it is defined. `..Other` includes another toolset's tools. An entry may have a `#[cfg]`.
///
/// The result is a struct with `new()`, and for a state also `with_state(state)`, `sharing(shared)`
/// and `state()`. Doc comments and `#[webmcp(..)]` go before the name:
///
/// | Option | Meaning |
/// |---|---|
/// | `max_input_bytes = 4 << 20` | refuse larger arguments |
/// | `max_depth = 64` | refuse arguments nested more deeply; at most 120 |
/// | `max_result_bytes = 3 << 20` | give an agent no larger result |
/// | `ignore_keys = ["sessionId"]` | drop these keys, which a client adds to the arguments |
/// | `checkpoint = false` | a page can neither read the state nor give one |
/// | `server_only` | leave the toolset out of the bindings and the module |
/// | `crate = path` | where to find `webmcp_tool`, if it is re-exported |
#[proc_macro]
pub fn toolset(input: TokenStream) -> TokenStream {
    toolset::expand(input.into(), None).into()
}
