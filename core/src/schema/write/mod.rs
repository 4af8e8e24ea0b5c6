//! Writes shapes as JSON Schema, in the forms that clients take.

mod headers;
mod inline;
mod json;
mod portable;
mod strict;
mod tool;

pub use self::json::exact;
pub use self::strict::openai_strict;
pub(super) use self::tool::{listing, needs_wrapping};
