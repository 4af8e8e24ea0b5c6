//! JSON in and out of a tool.
//!
//! The text is read into a flat [`Document`]. The checker walks and repairs that, and the
//! tool's types are decoded from it, so the only code generated per type is serde's visitor.

mod container;
mod decimal;
mod decode;
mod document;
mod encode;
mod key;
mod parse;
mod refusal;
mod show;
#[cfg(test)]
mod tests;
mod unencodable;

pub(crate) use decode::Decoder;
pub(crate) use document::{Document, Position, Token};
pub(crate) use encode::{Encoder, Integers};
pub(crate) use parse::{OWN_DEPTH, ParseError};
pub(crate) use refusal::{DecodeError, record_refusals};
pub(crate) use show::{push_count, push_key, push_number, push_quoted, shorten};
pub(crate) use unencodable::EncodeError;
