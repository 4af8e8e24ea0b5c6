//! Terminal output in cargo's manner: status lines on standard error, results on standard output.
//!
//! Print styled text with `anstream::println!`, which drops the styles when colour is off.

use std::fmt::{self, Display};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::OnceLock;

use anstream::{AutoStream, ColorChoice};
use clap::builder::styling::{AnsiColor, Style, Styles};
use clap::{ArgAction, Args};

pub const GOOD: Style = AnsiColor::BrightGreen.on_default().bold();
pub const NOTE: Style = AnsiColor::BrightCyan.on_default().bold();
pub const WARNING: Style = AnsiColor::Yellow.on_default().bold();
pub const ERROR: Style = AnsiColor::BrightRed.on_default().bold();
pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();

pub const HELP_STYLES: Styles = Styles::styled()
    .header(GOOD)
    .usage(GOOD)
    .literal(NOTE)
    .placeholder(AnsiColor::Cyan.on_default())
    .error(ERROR)
    .valid(NOTE)
    .invalid(WARNING);

#[derive(Args, Clone, Copy, Default)]
#[group(id = "shell")]
#[command(next_display_order = 100)]
pub struct Options {
    /// Use verbose output (-vv very verbose)
    #[arg(short, long, global = true, action = ArgAction::Count)]
    verbose: u8,

    /// Print only warnings, errors and results
    #[arg(short, long, global = true, conflicts_with = "verbose")]
    quiet: bool,

    /// Coloring
    #[arg(long, global = true, value_name = "WHEN", env = "CARGO_TERM_COLOR", hide_env = true)]
    color: Option<clap::ColorChoice>,
}

static OPTIONS: OnceLock<Options> = OnceLock::new();

impl Options {
    pub fn install(self) {
        match self.color {
            Some(clap::ColorChoice::Always) => ColorChoice::Always.write_global(),
            Some(clap::ColorChoice::Never) => ColorChoice::Never.write_global(),
            Some(clap::ColorChoice::Auto) | None => {}
        }
        OPTIONS.get_or_init(|| self);
    }
}

fn options() -> Options {
    OPTIONS.get().copied().unwrap_or_default()
}

pub fn is_quiet() -> bool {
    options().quiet
}

pub fn has_color() -> bool {
    AutoStream::choice(&std::io::stderr()) != ColorChoice::Never
}

/// The flags that make cargo as talkative and as colourful as we are.
pub fn cargo_flags() -> Vec<&'static str> {
    let mut flags = vec![if has_color() { "--color=always" } else { "--color=never" }];
    flags.extend(is_quiet().then_some("--quiet"));
    flags.extend((0..options().verbose).map(|_| "--verbose"));
    flags
}

/// A line such as `   Generated webmcp/webmcp.js`.
pub fn status(verb: &str, message: impl Display) {
    if !is_quiet() {
        line(format_args!("{GOOD}{verb:>12}{GOOD:#} {message}"));
    }
}

/// A status line that only `--verbose` shows.
pub fn detail(verb: &str, message: impl Display) {
    if options().verbose > 0 {
        status(verb, message);
    }
}

pub fn warning(message: impl Display) {
    line(format_args!("{WARNING}warning{WARNING:#}: {message}"));
}

pub fn error(message: impl Display) {
    line(format_args!("{ERROR}error{ERROR:#}: {message}"));
}

/// A line on standard error. A closed pipe is no reason to stop half way through a build.
pub fn line(message: impl Display) {
    let _ = writeln!(anstream::stderr(), "{message}");
}

/// An error with its remedy on a line of its own.
pub fn failure(message: impl Display, help: impl Display) -> anyhow::Error {
    anyhow::anyhow!("{message}\n\nhelp: {help}")
}

/// Ends the run with this exit code and no further message.
#[derive(Debug)]
pub struct Exit(pub u8);

impl Display for Exit {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "exit code {}", self.0)
    }
}

impl std::error::Error for Exit {}

pub fn report_failure(failure: anyhow::Error) -> ExitCode {
    if let Some(Exit(code)) = failure.downcast_ref() {
        return ExitCode::from(*code);
    }
    error(format_args!("{failure:#}"));
    ExitCode::FAILURE
}

/// The end of a help page, from commands and what each does.
pub fn examples(examples: &[(&str, &str)]) -> String {
    let width = examples.iter().map(|(command, _)| command.len()).max().unwrap_or(0);
    let row = |(command, effect): &(_, _)| format!("\n  {NOTE}{command:width$}{NOTE:#}  {effect}");
    format!("{GOOD}Examples:{GOOD:#}{}", examples.iter().map(row).collect::<String>())
}

/// `1 tool`, `2 tools`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `` `a`, `b` ``
pub fn quoted(names: impl IntoIterator<Item = impl Display>) -> String {
    names.into_iter().map(|name| format!("`{name}`")).collect::<Vec<_>>().join(", ")
}

/// A path relative to the working directory, where it lies below it.
pub fn short_path(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    match path.strip_prefix(here) {
        Ok(inside) if inside.as_os_str().is_empty() => ".".to_owned(),
        Ok(inside) => inside.display().to_string(),
        Err(_) => path.display().to_string(),
    }
}

/// Without links or `..`, as far as it exists, so that two spellings of one place compare equal.
pub fn resolved(path: impl AsRef<Path>) -> PathBuf {
    let path = path.as_ref();
    path.canonicalize().unwrap_or_else(|_| match path.parent().zip(path.file_name()) {
        Some((parent, name)) => resolved(parent).join(name),
        None => path.to_owned(),
    })
}
