//! A tool gets the value that its schema describes, within every limit, or it does not run.

mod adapters;
mod defaults;
mod flattened;
mod keys;
mod limits;
mod results;
mod sources;
mod stopped;
mod untagged;
