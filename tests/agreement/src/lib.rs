//! Holds the schemas and the checker to serde, and to the `jsonschema` crate.
//!
//! `WEBMCP_FUZZ_SECONDS=600 cargo test -p agreement fuzz` runs the fuzzer for longer, from the seed
//! in `WEBMCP_FUZZ_SEED`.

#![cfg(test)]

// A test names a type through this.
extern crate self as this;

mod arrivals;
mod checker;
mod flattened_options;
mod fuzz;
mod generate;
mod graphs;
mod limits;
mod patterns;
mod properties;
mod shapes;
mod strict;
mod support;
mod tolerance;
