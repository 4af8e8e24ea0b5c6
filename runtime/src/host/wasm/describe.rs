//! The exports from which the CLI learns what the tools are.

use std::cell::Cell;

use serde::Serialize;
use webmcp_tool_core::json::{Document, OWN_DEPTH};

use super::{toolset, with_input};
use crate::call::Invocation;
use crate::toolset::describe::SchemaMaker;

thread_local! {
    static REPLY: Cell<String> = const { Cell::new(String::new()) };
    static MAKER: Cell<Option<SchemaMaker>> = const { Cell::new(None) };
}

/// Keeps the JSON, with a NUL after it, until the next reply.
fn reply_json(value: &impl Serialize) -> *const u8 {
    let text = serde_json::to_string(value).expect("descriptions are plain data") + "\0";
    let start = text.as_ptr();
    REPLY.set(text);
    start
}

#[unsafe(no_mangle)]
extern "C" fn __webmcp_describe(handle: usize) -> *const u8 {
    reply_json(&toolset(handle).describe())
}

#[unsafe(no_mangle)]
extern "C" fn __webmcp_schemas(handle: usize, index: u32) -> *const u8 {
    let toolset = toolset(handle);
    let maker = MAKER.take().filter(|it| std::ptr::eq(it.toolset, toolset));
    let mut maker = maker.unwrap_or_else(|| SchemaMaker::new(toolset));
    let schemas = maker.schemas(index);
    MAKER.set(Some(maker));
    reply_json(&schemas)
}

#[unsafe(no_mangle)]
extern "C" fn __webmcp_decode(handle: usize, index: u32, len: usize) -> *const u8 {
    let run = toolset(handle).tools[index as usize].run;
    let decode =
        |json: &str| Some(Invocation::rehearse(run, Document::parse(json, OWN_DEPTH).ok()?));
    reply_json(&with_input(len, decode).unwrap_or_default())
}
