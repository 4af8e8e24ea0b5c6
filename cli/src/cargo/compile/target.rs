//! The standard library for wasm.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, bail};

use super::WASM_TARGET;
use crate::cargo::config;
use crate::cargo::project::Project;
use crate::shell::{self, failure};

/// Says whether it installed anything.
pub fn install_if_missing(project: &Project) -> Result<bool> {
    if is_installed()? {
        return Ok(false);
    }
    let missing = |why: &str| {
        failure(
            format!("the target {WASM_TARGET} is not installed, and {why}"),
            format!(
                "run `rustup target add {WASM_TARGET}`, or install your system's package of Rust's \
                 standard library for wasm32"
            ),
        )
    };
    if config::is_offline(project)? {
        bail!(missing("cargo is offline"));
    }
    shell::status("Installing", format_args!("the target {WASM_TARGET} with rustup"));
    match Command::new("rustup").args(["target", "add", WASM_TARGET]).status() {
        Ok(status) if status.success() => Ok(true),
        Ok(_) => Err(missing("rustup could not add it")),
        Err(_) => Err(missing("there is no rustup to add it")),
    }
}

fn is_installed() -> Result<bool> {
    let rustc = std::env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
    let output = Command::new(rustc)
        .args(["--print=target-libdir", "--target", WASM_TARGET])
        .output()
        .context("could not run rustc")?;
    let folder = String::from_utf8_lossy(&output.stdout);
    // A rustc that fails here will fail under cargo too, with a better message.
    Ok(!output.status.success() || Path::new(folder.trim_end()).is_dir())
}
