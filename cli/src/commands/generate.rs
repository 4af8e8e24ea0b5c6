//! `cargo webmcp build` and `cargo webmcp generate`.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::Args;

use crate::cargo::options::CargoOptions;
use crate::cargo::project::Project;
use crate::emit::bindings::WASM;
use crate::model::{Tool, Toolset};
use crate::output::{self, Built, Change};
use crate::pipeline::{self, Profile};
use crate::shell::{self, BOLD, DIM, failure};

#[derive(Args)]
#[command(after_help = shell::examples(&[
    ("cargo webmcp build", "a debug build, in webmcp/"),
    ("cargo webmcp build --release --out-dir web/webmcp", "a small, fast one to deploy"),
    ("cargo webmcp build -p tools --features admin", "one package of a workspace"),
]))]
pub struct BuildArgs {
    /// Optimize the wasm and leave the schema generator out of it
    #[arg(short, long)]
    release: bool,

    #[command(flatten)]
    common: Common,
}

#[derive(Args)]
#[command(after_help = shell::examples(&[
    ("cargo webmcp generate", "types, bindings and manifest"),
    ("cargo webmcp generate --native", "for tools that run on a server"),
    ("cargo webmcp generate --bin server", "for tools in one of several binaries"),
    ("cargo webmcp generate --check --locked", "in CI: fail if the committed files are stale"),
]))]
pub struct GenerateArgs {
    /// Compile for this machine instead of wasm; the bindings then offer only `remote()`
    #[arg(long)]
    native: bool,

    /// Describe the tools as `build --release` does, for types that depend on the profile
    #[arg(short, long, conflicts_with = "native")]
    release: bool,

    /// Write nothing, and fail with a diff if the bindings are out of date
    #[arg(long)]
    check: bool,

    #[command(flatten)]
    common: Common,
}

#[derive(Args)]
struct Common {
    /// Where to write [default: webmcp/ beside Cargo.toml]
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,

    #[command(flatten)]
    cargo: CargoOptions,
}

impl Common {
    fn load(&self) -> Result<(Project, PathBuf)> {
        let project = Project::load(&self.cargo)?.with_out_dir(self.out_dir.as_deref())?;
        let out_dir = project.out_dir();
        Ok((project, out_dir))
    }
}

pub fn build(args: &BuildArgs) -> Result<()> {
    let (project, out_dir) = args.common.load()?;
    let profile = Profile::of(args.release);
    if project.is_native() {
        let reason = match project.binary {
            Some(_) => "the tools are in a binary; to run them in a page, move them to src/lib.rs",
            None => "the package sets `native = true`",
        };
        shell::status("Skipping", format_args!("the wasm, since {reason}"));
        return write(&pipeline::generate(&project, true, profile)?, &out_dir);
    }
    write(&pipeline::build(&project, profile)?, &out_dir)
}

pub fn generate(args: &GenerateArgs) -> Result<()> {
    let (project, out_dir) = args.common.load()?;
    let built = pipeline::generate(&project, args.native, Profile::of(args.release))?;
    if args.check { check(&built, &out_dir, args.native) } else { write(&built, &out_dir) }
}

fn check(built: &Built, out_dir: &Path, native: bool) -> Result<()> {
    let folder = shell::short_path(out_dir);
    let changes = output::pending(out_dir, built)?;
    if changes.is_empty() {
        shell::status("Fresh", format_args!("the bindings in {folder} match the code"));
        return Ok(());
    }
    let _ = output::check::print(out_dir, &changes);
    let command = match native {
        true => "generate --native",
        false if outdates_wasm(&changes) => "build",
        false => "generate",
    };
    bail!(failure(
        format!("the bindings in {folder} are out of date"),
        format!("run `cargo webmcp {command}`, with the same options, and commit the result"),
    ))
}

fn outdates_wasm(changes: &[Change]) -> bool {
    changes.iter().any(|change| change.name == WASM && change.new.is_none())
}

pub fn write(built: &Built, out_dir: &Path) -> Result<()> {
    let changes = output::write(out_dir, built)?;
    for change in &changes {
        let verb = if change.new.is_some() { "Wrote" } else { "Removed" };
        shell::detail(verb, shell::short_path(&out_dir.join(&change.name)));
    }
    if !shell::is_quiet() {
        let _ = print_table(&built.toolsets);
    }
    let wasm = built.files.get(WASM).map(|wasm| format!("; {WASM} is {}", size(wasm.len())));
    let (folder, wasm) = (shell::short_path(out_dir), wasm.unwrap_or_default());
    match changes.len() {
        0 => shell::status("Fresh", format_args!("{folder} (nothing changed{wasm})")),
        changed => {
            let changed = shell::count(changed, "file");
            shell::status("Generated", format_args!("{folder} ({changed} changed{wasm})"));
        }
    }
    if outdates_wasm(&changes) {
        shell::warning(format_args!(
            "removed {WASM}, which is damaged or was built from other definitions; `cargo webmcp \
             build` makes a new one"
        ));
    }
    Ok(())
}

/// Each tool with its hints and the size of its definition, which every agent has to read.
fn print_table(toolsets: &[Toolset]) -> std::io::Result<()> {
    let tools = || toolsets.iter().flat_map(|toolset| &toolset.tools);
    let name_width = tools().map(|tool| tool.description.name.len()).max().unwrap_or(0);
    let hints_width = tools().map(|tool| hints(tool).len()).max().unwrap_or(0);
    let mut out = anstream::stdout().lock();
    for toolset in toolsets {
        writeln!(out, "{BOLD}{}{BOLD:#}", toolset.description.name)?;
        for tool in &toolset.tools {
            let (name, hints) = (&tool.description.name, hints(tool));
            let size = size(serde_json::to_vec(&toolset.joined(tool))?.len());
            writeln!(out, "  {name:name_width$}  {hints:hints_width$}  {DIM}{size:>7}{DIM:#}")?;
        }
    }
    Ok(())
}

fn hints(tool: &Tool) -> String {
    const WORDS: [(&str, &str); 7] = [
        ("readOnlyHint", "read-only"),
        ("idempotentHint", "idempotent"),
        ("destructiveHint", "destructive"),
        ("openWorldHint", "open-world"),
        ("consequentialHint", "consequential"),
        ("untrustedContentHint", "untrusted"),
        ("debugging", "debugging"),
    ];
    let annotations = &tool.definition.listing.outline["annotations"];
    let given = WORDS.iter().filter(|(key, _)| annotations[key] == true).map(|(_, word)| *word);
    given.chain(tool.description.confirm.then_some("confirm")).collect::<Vec<_>>().join(", ")
}

fn size(bytes: usize) -> String {
    match bytes {
        ..1000 => format!("{bytes} B"),
        1000..1_000_000 => format!("{:.1} kB", bytes as f64 / 1e3),
        _ => format!("{:.1} MB", bytes as f64 / 1e6),
    }
}
