//! The user's package, and the programs that build it.

pub mod binary;
pub mod bindgen;
pub mod compile;
pub mod config;
pub mod lock;
pub mod options;
pub mod project;
pub mod settings;
