//! `cargo webmcp` builds `#[webmcp_tool]` functions into wasm, bindings and TypeScript types.
#![allow(dead_code)]

mod bindings;
mod diff;
mod json_schema;
mod lint;
mod manifest;
mod model;
mod options;
mod pipeline;
mod project;
mod settings;
mod shell;
mod typescript;

use std::process::ExitCode;

use clap::{Args, Parser, Subcommand};

#[derive(Parser)]
#[command(name = "cargo", bin_name = "cargo", styles = shell::HELP_STYLES)]
enum Cargo {
    Webmcp(Webmcp),
}

/// Turn #[webmcp_tool] functions into wasm, WebMCP bindings and TypeScript types
#[derive(Args)]
#[command(version, display_name = "cargo-webmcp")]
struct Webmcp {
    #[command(subcommand)]
    command: Command,

    #[command(flatten)]
    shell: shell::Options,
}

#[derive(Subcommand)]
enum Command {
    /// Build the wasm module and its bindings
    Build(options::CargoOptions),
    /// Report what will trip a model or a client
    Lint(lint::Args),
    /// Compare a stored manifest with the code, and fail on what breaks a caller
    Diff(diff::Args),
}

fn main() -> ExitCode {
    let Cargo::Webmcp(Webmcp { command, shell }) = Cargo::parse();
    shell.install();
    let outcome = match command {
        Command::Build(options) => project::Project::load(&options).map(drop),
        Command::Lint(args) => lint::run(args),
        Command::Diff(args) => diff::run(args),
    };
    outcome.map_or_else(shell::report_failure, |()| ExitCode::SUCCESS)
}
