//! `cargo webmcp package`: the bindings as an npm package that is an MCP server.

mod authored;
mod servers;
mod start;

use std::path::PathBuf;

use anyhow::{Result, bail};

use self::authored::Folder;
use super::generate;
use crate::cargo::options::CargoOptions;
use crate::cargo::project::{self, Project};
use crate::emit::typescript::ts_rs;
use crate::output::{self, staging};
use crate::pipeline::{self, Profile};
use crate::shell::{self, failure};

/// The package's folder of generated files. The others are its author's.
const BINDINGS: &str = "webmcp";

#[derive(clap::Args)]
#[command(after_help = shell::examples(&[
    ("cargo webmcp package", "a package in npm/, ready for `npm publish`"),
    ("cargo webmcp package --toolset Notes", "choose what its command serves"),
    ("cargo webmcp package --debug", "a quick build, to try it"),
]))]
pub struct Args {
    /// The toolset that the package's command serves, if there are several
    #[arg(long, value_name = "NAME")]
    toolset: Option<String>,

    /// Leave the wasm unoptimized
    #[arg(long)]
    debug: bool,

    /// Where to write [default: npm/ beside Cargo.toml]
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,

    #[command(flatten)]
    cargo: CargoOptions,
}

pub fn run(args: &Args) -> Result<()> {
    let project = Project::load(&args.cargo)?;
    refuse_native(&project)?;
    let path = args.out_dir.clone().unwrap_or_else(|| project.root.join("npm"));
    let folder = Folder::read(std::path::absolute(path)?)?;
    let mut project = project.with_out_dir(Some(&folder.path.join(BINDINGS)))?;
    let feature = project::runtime_name(&project.package).map(|runtime| format!("{runtime}/npm"));
    project.options.features.extend(feature);

    let mut built = pipeline::build(&project, Profile::of(!args.debug))?;
    let toolset = start::toolset(&project, &built.toolsets, args.toolset.as_deref(), &folder)?;
    let changes = folder.changes(&project, toolset)?;
    // It imports files of the crate's, which are not in the package.
    built.files.remove(ts_rs::FILE);
    built.files.extend(servers::files(&project, &built.toolsets));
    generate::write(&built, &project.out_dir())?;
    let _lock = output::lock(&folder.path);
    staging::apply(&folder.path, &changes)?;
    let path = shell::short_path(&folder.path);
    shell::status("Packaged", format_args!("{path}, ready for `npm pack` or `npm publish` there"));
    Ok(())
}

fn refuse_native(project: &Project) -> Result<()> {
    if !project.is_native() {
        return Ok(());
    }
    let (reason, help) = match project.binary {
        Some(_) => ("the tools are in a binary", "move them to src/lib.rs"),
        None => ("the package sets `native = true`", "remove it, if the tools compile to wasm"),
    };
    bail!(failure(format!("an npm package runs the tools as wasm, but {reason}"), help))
}
