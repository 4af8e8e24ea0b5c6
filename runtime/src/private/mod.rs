//! What generated code calls. None of it is public API.

mod argument;
mod authorship;
mod failure;
mod list;
mod output;
#[cfg(all(feature = "mcp", not(target_family = "wasm")))]
mod rmcp;
mod sendness;
mod state;
#[cfg(all(feature = "ts-rs", feature = "describe"))]
pub mod ts_rs;
// Or cargo would call the dependency unused.
#[cfg(all(feature = "ts-rs", not(feature = "describe")))]
use ts_rs as _;
mod view;

pub use argument::{Checked, IsExtractor, IsPatch, is_argument, no_arguments, present};
pub use authorship::Authorship;
pub use list::{
    Included, Listed, NoState, Tool, ToolList, can_be_served, count, erase, flatten, include, list,
    provided_part,
};
pub use output::{Declares, Returns};
pub use sendness::{CanBeServed, FutureOf, Served, is_send, unreachable};
pub use state::{DefaultState, Lacks, StateTraits, join};
pub use std::borrow::Cow;
pub use view::{add_ui, add_view, if_served};

pub use {schemars, serde};

/// The traits that answer where no inherent method applies.
pub mod fallbacks {
    pub use super::argument::Otherwise as _;
    pub use super::failure::{HasNoCauses as _, HoldsError as _, IsTyped as _, IsUntyped as _};
    pub use super::output::{GivesData as _, ReturnsValue as _};
    pub use super::sendness::{FutureIsLocal as _, FutureIsSend as _};
}

pub use crate::api::loan::lend;
pub use crate::api::object::Object;
pub use crate::call::Invocation;
pub use crate::call::{
    AUDIT, AUDIT_PLAIN, Access, AnyState, Choices, Chosen, ErasedState, ErasedToolset, FromSource,
    Limits, Sendness, Started, Strings, ToolDescriber, ToolsetDescriber,
};
pub use crate::toolset::AllToolsAreSend;
#[cfg(not(target_family = "wasm"))]
pub use crate::toolset::js;
pub use crate::{ReadOnly, keep_null};
pub use webmcp_tool_core::check::Extras;
pub use webmcp_tool_core::description::{ClassDescription, Hints, Location, ToolDescription};

pub const fn is_blank(text: &str) -> bool {
    text.trim_ascii().is_empty()
}

/// By OAuth's grammar, which also keeps it from breaking out of a header.
pub const fn is_scope(scope: &str) -> bool {
    let mut rest = scope.as_bytes();
    while let [b'!' | b'#'..=b'[' | b']'..=b'~', later @ ..] = rest {
        rest = later;
    }
    rest.is_empty() && !scope.is_empty()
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

#[cfg(feature = "precompute")]
pub mod precompute {
    pub use crate::host::page::precompute::*;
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
                $crate::__private::Returns::<$output>::NEW.kind().value().sent().candidate()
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
