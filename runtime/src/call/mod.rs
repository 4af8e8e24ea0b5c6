//! The one call path, which every host takes. Parsing and checking are in `webmcp_tool_core`.

#![allow(missing_docs, reason = "what is public here is only reached through `__private`")]

#[cfg(any(feature = "exports", feature = "page", not(target_family = "wasm")))]
mod callable;
mod choices;
mod decode;
mod encode;
mod erased;
mod initial;
mod invocation;
#[cfg(test)]
mod json_tests;
mod output;

#[cfg(any(feature = "exports", feature = "page", not(target_family = "wasm")))]
pub(crate) use self::callable::Callable;
pub use self::choices::{Choices, Chosen, Picks, Strings};
pub(crate) use self::decode::decode;
pub use self::encode::Encoder;
#[cfg(any(test, feature = "page", all(target_family = "wasm", feature = "exports")))]
pub(crate) use self::encode::Integers;
pub use self::erased::*;
pub(crate) use self::initial::from_json;
pub use self::invocation::*;
pub use self::output::{Outcome, Output};
