//! The exports from which the CLI learns what the tools are.

use serde::Serialize;

use super::{reply, toolset, with_input};

fn reply_json(value: &impl Serialize) -> *const u8 {
    reply(serde_json::to_string(value).expect("descriptions are plain data"))
}

#[unsafe(no_mangle)]
extern "C" fn __webmcp_describe(handle: usize) -> *const u8 {
    reply_json(&toolset(handle).describe())
}

#[unsafe(no_mangle)]
extern "C" fn __webmcp_schemas(handle: usize, index: u32) -> *const u8 {
    reply_json(&toolset(handle).schemas(index))
}

#[unsafe(no_mangle)]
extern "C" fn __webmcp_probe(handle: usize, index: u32, len: usize) -> *const u8 {
    reply_json(&with_input(len, |sample| toolset(handle).tools[index as usize].probe(sample)))
}
