//! Turns what schemars says about a toolset into what agents are shown and what the checker runs.
//!
//! ```text
//! schemars ──┬─► read ─► Shape ─┬─► write ─► portable schema ─► OpenAI strict
//! omissions ─┘                  ├─► compile ─► Plan
//!                               └─► TypeScript, lint and diff, in the CLI
//! ```
//!
//! None of the user's deserialising code runs here.

pub mod bytes;
mod compile;
mod define;
pub mod formats;
mod limits;
pub mod media;
pub mod pattern;
mod problem;
mod read;
mod shape;
mod signature;
mod tolerance;
mod write;

pub use self::define::{Definition, Definitions, Fault, StateShapes, define};
pub use self::limits::{Bounds, Number, Text, Width};
pub use self::problem::Problem;
pub use self::read::{read, read_advertised};
pub use self::shape::{
    Annotations, Array, Kind, NamedType, Object, Property, Shape, TypeId, Types, View,
};
pub use self::tolerance::secret_keys;
pub use self::write::{Defs, Joined, Listing, exact, hide_optional_nulls, openai_strict};
pub use crate::plan::Style;
