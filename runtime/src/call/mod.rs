//! The one call path, which every host takes: parse, check, decode, run, encode.

#![allow(missing_docs, reason = "what is public here is only reached through `__private`")]

mod decode;
mod encode;
mod erased;
mod invoke;
#[cfg(test)]
mod json_tests;

pub(crate) use self::decode::*;
pub(crate) use self::encode::*;
pub use self::erased::*;
pub use self::invoke::*;
