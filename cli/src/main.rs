//! `cargo webmcp` builds `#[webmcp_tool]` functions into wasm, bindings and TypeScript types.

// Each module uses only those before it: shell, cache, model, cargo, describe, emit, output,
// pipeline, commands.
mod cache;
mod cargo;
mod commands;
mod describe;
mod emit;
mod model;
mod output;
mod pipeline;
mod shell;

use std::path::PathBuf;
use std::process::ExitCode;

use clap::{Args, Parser, Subcommand};

use self::cargo::compile::wrapper;
use self::commands::{dev, diff, generate, init, lint, package};

#[derive(Parser)]
#[command(name = "cargo", bin_name = "cargo", styles = shell::HELP_STYLES)]
enum Cargo {
    Webmcp(Webmcp),
}

/// Turn #[webmcp_tool] functions into wasm, WebMCP bindings and TypeScript types
#[derive(Args)]
#[command(version, display_name = "cargo-webmcp", after_help = shell::examples(&[
    ("cargo webmcp init my-tools", "start a project"),
    ("cargo webmcp dev", "try its tools in a browser"),
    ("cargo webmcp build --release", "build them for your page"),
]))]
struct Webmcp {
    #[command(subcommand)]
    command: Command,

    #[command(flatten)]
    shell: shell::Options,
}

#[derive(Subcommand)]
enum Command {
    /// Make a small working project, or add what an existing crate lacks
    Init(init::InitArgs),
    /// Build the wasm module and its bindings
    Build(generate::BuildArgs),
    /// Write the bindings alone, or check that they are up to date
    Generate(generate::GenerateArgs),
    /// Make an npm package that is an MCP server
    Package(package::Args),
    /// Try the tools in a browser, and rebuild them as you edit
    Dev(dev::Args),
    /// Report what will trip a model or a client
    Lint(lint::Args),
    /// Compare a stored manifest with the code, and fail on what breaks a caller
    Diff(diff::Args),
    #[command(hide = true, name = describe::native::SUBCOMMAND)]
    DescribeLibrary { path: PathBuf },
}

fn main() -> ExitCode {
    // On Windows the main thread has only one megabyte.
    let thread = std::thread::Builder::new().name("main".into()).stack_size(model::STACK_SIZE);
    let outcome = thread.spawn(run).expect("the system has room for a thread").join();
    outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

fn run() -> ExitCode {
    let mut arguments: Vec<_> = std::env::args_os().collect();
    // A build script inherits the wrapper's environment, and may run `cargo webmcp` itself.
    if let [_, rustc, rest @ ..] = &arguments[..]
        && rustc != "webmcp"
        && wrapper::is_installed()
    {
        return wrapper::run(rustc, rest)
            .map_or_else(shell::report_failure, |()| ExitCode::SUCCESS);
    }
    // Cargo passes the subcommand's name; someone who runs this program directly does not.
    if arguments.get(1).is_none_or(|first| first != "webmcp") {
        arguments.insert(1, "webmcp".into());
    }
    let Cargo::Webmcp(Webmcp { command, shell }) = Cargo::parse_from(arguments);
    shell.install();
    let outcome = match command {
        Command::Init(args) => init::run(&args),
        Command::Build(args) => generate::build(&args),
        Command::Generate(args) => generate::generate(&args),
        Command::Package(args) => package::run(&args),
        Command::Dev(args) => dev::run(args),
        Command::Lint(args) => lint::run(args),
        Command::Diff(args) => diff::run(args),
        Command::DescribeLibrary { path } => describe::native::serve(&path),
    };
    outcome.map_or_else(shell::report_failure, |()| ExitCode::SUCCESS)
}
