//! What generated code calls. None of it is public API.

mod argument;
#[cfg(not(target_family = "wasm"))]
pub mod js;
mod list;
mod output;
mod sendness;
mod state;
#[cfg(all(feature = "ts-rs", feature = "describe"))]
pub mod ts_rs;

pub use argument::{Checked, IsPatch, NotAPatch, is_argument, no_arguments, present};
pub use list::{Listed, NoState, NothingProvided, Tool, ToolList, erase, list};
pub use output::{Returns, ReturnsValue};
pub use sendness::{
    CanBeServed, FutureIsLocal, FutureIsSend, FutureOf, Served, is_send, unreachable,
};
pub use state::{DefaultState, Lacks, StateTraits, join};
pub use std::borrow::Cow;

pub use {schemars, serde};

pub use crate::api::object::Object;
pub use crate::call::Invocation;
pub use crate::call::{
    AUDIT, AUDIT_PLAIN, ErasedState, ErasedToolset, Limits, Started, ToolDescriber,
    ToolsetDescriber,
};
pub use crate::toolset::AllToolsAreSend;
pub use crate::{ReadOnly, keep_null};
pub use webmcp_tool_core::description::{ClassDescription, Hints, Location, ToolDescription};

pub const fn is_blank(text: &str) -> bool {
    text.trim_ascii().is_empty()
}

pub const fn is_timeout(milliseconds: u32) -> bool {
    milliseconds.cast_signed() > 0
}

// Only this crate knows whether its feature is on, so the choice is made here and not in `toolset!`.
#[cfg(feature = "exports")]
#[doc(hidden)]
#[macro_export]
macro_rules! __export_toolset {
    ($symbol:ident, $toolset:ty) => {
        #[unsafe(no_mangle)]
        extern "C" fn $symbol() -> usize {
            $crate::__private::register(<$toolset as $crate::Toolset>::ERASED)
        }
    };
}

#[cfg(not(feature = "exports"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __export_toolset {
    ($symbol:ident, $toolset:ty) => {};
}

/// Gives `ErasedState::join` for a class.
#[cfg(all(feature = "exports", target_family = "wasm"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __join_class {
    ($class:ty) => {
        ::core::option::Option::Some(|address| {
            use ::std::boxed::Box;
            use ::wasm_bindgen::convert::{RefFromWasmAbi, RefMutFromWasmAbi, WasmAbi};
            // SAFETY: the bindings check the object's class, and drop this state before the object.
            $crate::__private::join::<$class>($crate::__private::Object {
                address,
                read: |at| {
                    Box::new(unsafe { <$class>::ref_from_abi(WasmAbi::join(at, (), (), ())) })
                },
                write: |at| {
                    Box::new(unsafe { <$class>::ref_mut_from_abi(WasmAbi::join(at, (), (), ())) })
                },
            })
        })
    };
}

#[cfg(not(all(feature = "exports", target_family = "wasm")))]
#[doc(hidden)]
#[macro_export]
macro_rules! __join_class {
    ($class:ty) => {
        ::core::option::Option::None
    };
}

#[cfg(feature = "exports")]
pub use crate::host::wasm::register;

#[cfg(all(feature = "ts-rs", feature = "describe"))]
#[doc(hidden)]
#[macro_export]
macro_rules! __counterparts {
    ($output:ty $(, $(#[$cfg:meta])* $name:literal: $parameter:ty)*) => {
        || {
            use $crate::__private::ts_rs::NotExported as _;
            let found = [
                $($(#[$cfg])* $crate::__private::ts_rs::Candidate::<$parameter>::NEW
                    .counterpart(::core::option::Option::Some($name)),)*
                $crate::__private::Returns::<$output>::NEW.kind().candidate()
                    .counterpart(::core::option::Option::None),
            ];
            found.into_iter().flatten().collect()
        }
    };
}

#[cfg(not(all(feature = "ts-rs", feature = "describe")))]
#[doc(hidden)]
#[macro_export]
macro_rules! __counterparts {
    ($($types:tt)*) => {
        ::std::vec::Vec::new
    };
}

pub use __counterparts as counterparts;
