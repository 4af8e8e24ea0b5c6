//! Makes the contents of the generated files. Nothing here writes one.

pub mod bindings;
pub mod manifest;
pub mod module;
pub mod signature;
pub mod typescript;
pub mod wasm;

/// Contents by path, relative to the output folder and with `/` between its parts.
pub type Files = std::collections::BTreeMap<String, Vec<u8>>;
