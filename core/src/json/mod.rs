//! JSON text, read into a flat [`Document`].
//!
//! The checker walks and repairs that, and a tool's types are decoded from it, so the only code
//! generated per type is serde's visitor.

mod decimal;
mod document;
mod parse;
mod show;
mod write;

pub use document::{Cursor, Document, MAX_SAFE_INTEGER, Packed, Position, Token, is_safe};
pub use parse::{OWN_DEPTH, ParseError, parse_number};
pub use show::{push_count, push_index, push_key, push_quoted, shorten};
pub use write::{Append, push_float, push_string};
