//! `cargo webmcp diff`: would the current code break a caller of a stored manifest?

mod changes;
mod gap;
mod inclusion;
mod objects;
mod scalars;
#[cfg(test)]
mod soundness;
#[cfg(test)]
mod tests;

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use serde_json::json;

use self::changes::Change;
use crate::cargo::options::CargoOptions;
use crate::cargo::project::Project;
use crate::emit::manifest::{self, Manifest};
use crate::model::Toolset;
use crate::pipeline;
use crate::shell::{self, BOLD, ERROR, GOOD};

#[derive(clap::Args)]
#[command(after_help = shell::examples(&[
    ("cargo webmcp diff webmcp/webmcp.json", "what has changed since the last build"),
    ("cargo webmcp diff released.json --json", "in CI, against a manifest kept from a release"),
]))]
pub struct Args {
    /// The webmcp.json that callers rely on
    #[arg(value_name = "OLD.json")]
    old: PathBuf,

    /// Print the changes as JSON
    #[arg(long)]
    json: bool,

    /// Compile for this machine, for a crate that does not compile to wasm
    #[arg(long)]
    native: bool,

    #[command(flatten)]
    cargo: CargoOptions,
}

pub fn run(args: Args) -> Result<()> {
    let name = args.old.display();
    let old = manifest::read(&args.old)?;
    changes::find_damage(&old).with_context(|| format!("{name} is not a valid manifest"))?;
    let project = Project::load(&args.cargo)?;
    let new =
        Manifest::with_definitions(&pipeline::describe(&project, args.native)?, Toolset::listing);

    let changes = changes::between(&old, &new);
    let breaking = changes.iter().filter(|change| change.breaking).count();
    let mut stdout = anstream::stdout();
    if args.json {
        writeln!(stdout, "{:#}", json!({ "breaking": breaking, "changes": changes }))?;
    } else {
        for Change { breaking, tool, message, .. } in &changes {
            let (style, verdict) =
                if *breaking { (ERROR, "breaking") } else { (GOOD, "compatible") };
            writeln!(stdout, "{style}{verdict:>12}{style:#} {BOLD}{tool}{BOLD:#}: {message}")?;
        }
    }
    if breaking > 0 {
        bail!("{} since {name}", shell::count(breaking, "breaking change"));
    }
    shell::status("Finished", format!("nothing breaks a caller of {name}"));
    Ok(())
}
