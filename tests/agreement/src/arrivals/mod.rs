//! A tool gets the value that its schema describes, within every limit, or it does not run.

mod adapters;
mod conditions;
mod defaults;
mod flattened;
mod generics;
mod keys;
mod limits;
mod lost;
mod names;
mod results;
mod sources;
mod stopped;
mod untagged;
