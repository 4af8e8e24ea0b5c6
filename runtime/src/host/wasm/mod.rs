//! The functions that a module built by `cargo webmcp` exports.
//!
//! They need no wasm-bindgen. Text comes in through one input buffer, and goes out through the one
//! import in `emit`. docs/architecture.md lists them.

#![allow(unsafe_code, reason = "naming an export or an import is an unsafe attribute")]

#[cfg(target_family = "wasm")]
mod calls;
#[cfg(feature = "describe")]
mod describe;
#[cfg(target_family = "wasm")]
mod emit;
#[cfg(target_family = "wasm")]
mod plans;
#[cfg(target_family = "wasm")]
mod states;

use std::cell::{Cell, RefCell};

#[cfg(target_family = "wasm")]
pub(crate) use states::hand_over;

use crate::call::ErasedToolset;
use webmcp_tool_core::abi;

thread_local! {
    static TOOLSETS: RefCell<Vec<&'static ErasedToolset>> = const { RefCell::new(Vec::new()) };
    static INPUT: Cell<Vec<u8>> = const { Cell::new(Vec::new()) };
}

/// The handle by which the other exports know this toolset. It is never 0.
pub fn register(erased: &'static ErasedToolset) -> usize {
    TOOLSETS.with_borrow_mut(|toolsets| {
        1 + toolsets.iter().position(|&known| std::ptr::eq(known, erased)).unwrap_or_else(|| {
            toolsets.push(erased);
            toolsets.len() - 1
        })
    })
}

fn toolset(handle: usize) -> &'static ErasedToolset {
    TOOLSETS.with_borrow(|toolsets| toolsets[handle - 1])
}

/// Lends the first `len` bytes of the input buffer. The host has written them.
#[cfg(any(feature = "describe", target_family = "wasm"))]
fn with_input<T>(len: usize, read: impl FnOnce(&str) -> T) -> T {
    let input = INPUT.take();
    // SAFETY: the page writes with `TextEncoder` and the CLI a `str`, and each gives that length.
    let value = read(unsafe { str::from_utf8_unchecked(input.get(..len).unwrap_or_default()) });
    INPUT.set(input);
    value
}

#[unsafe(no_mangle)]
extern "C" fn __webmcp_abi() -> u32 {
    abi::VERSION
}

/// The host calls this once, before anything else.
#[unsafe(no_mangle)]
extern "C" fn __webmcp_start() {
    #[cfg(target_family = "wasm")]
    {
        emit::report_panics();
        states::report_writes();
    }
}

#[unsafe(no_mangle)]
extern "C" fn __webmcp_input(capacity: usize) -> *mut u8 {
    // The old buffer goes first, so that the new one can have its place.
    INPUT.take();
    let mut input = vec![0; capacity];
    let start = input.as_mut_ptr();
    INPUT.set(input);
    start
}
