//! Writes shapes as JSON Schema, in the forms that clients take.

mod headers;
mod inline;
mod json;
mod keys;
mod listing;
mod portable;
mod strict;
mod tool;

pub use self::json::exact;
pub use self::listing::{Defs, Joined, Listing};
pub use self::portable::hide_optional_nulls;
pub use self::strict::openai_strict;
pub(super) use self::tool::{Lister, needs_wrapping};
