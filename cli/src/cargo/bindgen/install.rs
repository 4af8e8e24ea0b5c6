//! Finds a wasm-bindgen of exactly the version that the module was built with.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail};

use crate::cargo::config;
use crate::cargo::project::{self, Project};
use crate::shell::{self, failure};

/// A front end for wasm-bindgen's library. The official one also brings a test runner, a web server
/// and a TLS stack, which take longer to build than all the rest.
const DRIVER: &str = include_str!("../../../templates/bindgen.rs");

pub fn find_or_install(project: &Project, version: &str) -> Result<PathBuf> {
    let home = project::cargo_home().context("could not find cargo's home; set CARGO_HOME")?;
    let root = home.join("webmcp").join(format!("wasm-bindgen-{version}"));
    let cached = root.join("bin").join(format!("webmcp-bindgen{EXE_SUFFIX}"));
    if cached.exists() {
        return Ok(cached);
    }
    if is_on_path(version) {
        return Ok("wasm-bindgen".into());
    }
    let by_hand = format!("run `cargo install wasm-bindgen-cli --locked --version {version}`");
    if config::is_offline(project)? {
        let message = format!("wasm-bindgen {version} is not installed, and cargo is offline");
        bail!(failure(message, format!("build once online, or {by_hand}")));
    }
    let place = root.display();
    shell::status("Installing", format_args!("wasm-bindgen {version} in {place} (only this once)"));
    install(&root, &cached, version)
        .map_err(|cause| failure(format!("could not install wasm-bindgen: {cause:#}"), by_hand))?;
    Ok(cached)
}

fn is_on_path(version: &str) -> bool {
    let output = Command::new("wasm-bindgen").arg("--version").output();
    output.is_ok_and(|it| {
        String::from_utf8_lossy(&it.stdout).split_whitespace().nth(1) == Some(version)
    })
}

fn install(root: &Path, program: &Path, version: &str) -> Result<()> {
    let source = root.join("source");
    fs::create_dir_all(source.join("src"))?;
    let lock = fs::File::create(root.join("install.lock"))?;
    lock.lock()?;
    if program.exists() {
        return Ok(());
    }
    fs::write(source.join("Cargo.toml"), manifest(version))?;
    fs::write(source.join("src").join("main.rs"), DRIVER)?;
    let build = root.join("build");
    let status = project::cargo()
        .args(["install", "--no-track", "--force", "--path=.", "--root"])
        .arg(root)
        .arg("--target-dir")
        .arg(&build)
        .args(shell::cargo_flags())
        // These are meant for the user's wasm.
        .env_remove("CARGO_BUILD_TARGET")
        .env_remove("CARGO_ENCODED_RUSTFLAGS")
        .env_remove("RUSTFLAGS")
        // Silences cargo's advice to put it there.
        .env("PATH", with_folder_on_path(&root.join("bin"))?)
        .current_dir(&source)
        .status()?;
    anyhow::ensure!(status.success(), "cargo failed");
    // On Windows, a virus scanner may still have one of its files open.
    let _ = fs::remove_dir_all(build);
    Ok(())
}

fn with_folder_on_path(folder: &Path) -> Result<std::ffi::OsString> {
    let path = std::env::var_os("PATH").unwrap_or_default();
    Ok(std::env::join_paths(std::env::split_paths(&path).chain([folder.to_owned()]))?)
}

/// It runs after every edit, so it is optimised, at the level that is quickest to build.
fn manifest(version: &str) -> String {
    format!(
        r#"[package]
name = "webmcp-bindgen"
version = "{version}"
edition = "2024"

[dependencies]
wasm-bindgen-cli-support = "={version}"

[profile.release]
opt-level = 1

[workspace]
"#
    )
}
