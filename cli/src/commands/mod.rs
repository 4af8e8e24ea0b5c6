//! One module for each subcommand, or pair of them.

pub mod dev;
pub mod diff;
pub mod generate;
pub mod init;
pub mod lint;
pub mod package;
