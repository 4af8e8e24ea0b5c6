//! What `webmcp-tool` and `cargo-webmcp` share. None of it is public API.
//!
//! Each module uses only those above it in this table.
//!
//! | Module | Job |
//! |---|---|
//! | [`abi`], [`description`] | What a compiled module exports, and what it says about its tools |
//! | [`json`] | JSON text as a flat list of tokens |
//! | [`decoding`] | What serde did with such a document |
//! | [`plan`] | Schemas, compiled for the checker |
//! | [`check`] | Holds a document to a plan |
//! | `schema` | Turns what schemars says into shapes, and those into advertised schemas and a plan |
//! | [`script`] | Takes the comments out of the page's JavaScript |
//! | `view` | Makes a tool's view into one document, with the bindings in it |

pub mod abi;
pub mod check;
pub mod decoding;
pub mod description;
pub mod json;
pub mod plan;
#[cfg(feature = "schema")]
pub mod schema;
pub mod script;
#[cfg(feature = "schema")]
pub mod view;
