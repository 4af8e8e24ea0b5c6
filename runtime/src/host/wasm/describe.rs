//! The export from which the CLI learns what the tools are.

use std::cell::Cell;

use serde::Serialize;
use webmcp_tool_core::abi::Topic;
use webmcp_tool_core::decoding::Decoding;
use webmcp_tool_core::description::Schemas;
use webmcp_tool_core::json::{Document, OWN_DEPTH};

use super::{toolset, with_input};
use crate::call::Invocation;
use crate::toolset::describe::SchemaMaker;

thread_local! {
    static REPLY: Cell<String> = const { Cell::new(String::new()) };
    static MAKER: Cell<Option<SchemaMaker>> = const { Cell::new(None) };
}

/// Keeps the answer, with a NUL after it, until the next.
#[unsafe(no_mangle)]
extern "C" fn __webmcp_describe(handle: usize, topic: Topic, index: u32, len: usize) -> *const u8 {
    let answer = match topic {
        Topic::Toolset => json(&toolset(handle).describe()),
        Topic::Input => {
            json(&Schemas { input: with_maker(handle, |it| it.input(index)), ..Schemas::default() })
        }
        Topic::Output => json(&with_maker(handle, |it| it.output(index))),
        Topic::Omissions => with_maker(handle, |it| it.omissions(index)),
        Topic::Decoding => {
            let run = toolset(handle).tools[index as usize].run;
            let decode = |json: &str| {
                Some(Invocation::rehearse(run, Document::parse(json, OWN_DEPTH).ok()?))
            };
            json(&with_input(len, decode).filter(|it| *it != Decoding::default()))
        }
    } + "\0";
    let start = answer.as_ptr();
    REPLY.set(answer);
    start
}

fn json(value: &impl Serialize) -> String {
    serde_json::to_string(value).expect("descriptions are plain data")
}

fn with_maker<T>(handle: usize, work: impl FnOnce(&mut SchemaMaker) -> T) -> T {
    let toolset = toolset(handle);
    let maker = MAKER.take().filter(|it| std::ptr::eq(it.toolset, toolset));
    let mut maker = maker.unwrap_or_else(|| SchemaMaker::new(toolset));
    let made = work(&mut maker);
    MAKER.set(Some(maker));
    made
}
