//! Has cargo build a binary's source as a cdylib, in which nothing calls `main`.
//!
//! Cargo cannot change a binary's crate type, and rustc refuses to add a second one to `bin`. So
//! this program stands between the two as `RUSTC_WORKSPACE_WRAPPER`, and takes `bin` away.

use std::env::consts::{DLL_PREFIX, DLL_SUFFIX, EXE_SUFFIX};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, bail, ensure};

use crate::shell::Exit;

/// Cargo gives a wrapper no arguments of its own, so this tells the program which part it plays.
const IS_WRAPPER: &str = "WEBMCP_WRAPS_RUSTC";

const CDYLIB: &str = "--crate-type=cdylib";

pub const NO_LIBRARY: &str = "rustc made no dynamic library for this target";

/// Ends a `cargo rustc --bin`, which gives the arguments after `--` to that one crate.
pub fn install(cargo: &mut Command) -> Result<()> {
    cargo.env("RUSTC_WORKSPACE_WRAPPER", std::env::current_exe()?).env(IS_WRAPPER, "1");
    // In a library, `main` and all that it alone uses are dead code, which the crate may deny.
    cargo.args(["--", CDYLIB, "--cap-lints=allow"]);
    Ok(())
}

pub fn is_installed() -> bool {
    std::env::var_os(IS_WRAPPER).is_some()
}

/// The wrapper's side. Every other crate is compiled just as cargo asks.
pub fn run(rustc: &OsStr, given: &[OsString]) -> Result<()> {
    // Cargo moves the arguments to a file when they are too long for the system.
    let file = given.first().and_then(|it| it.to_str()?.strip_prefix('@'));
    let mut arguments = match file {
        Some(file) => fs::read_to_string(file)?.lines().map(OsString::from).collect(),
        None => given.to_vec(),
    };
    let bin = arguments.windows(2).position(|pair| pair == ["--crate-type", "bin"]);
    let Some(bin) = bin.filter(|_| arguments.iter().any(|it| it == CDYLIB)) else {
        return compile(rustc, given);
    };
    arguments.drain(bin..bin + 2);
    let (library, executable) =
        outputs(&arguments).context("cargo did not tell rustc where to put the binary")?;
    match file {
        Some(file) => {
            fs::write(file, arguments.join(OsStr::new("\n")).as_encoded_bytes())?;
            compile(rustc, given)?;
        }
        None => compile(rustc, &arguments)?,
    }
    // Under `--cap-lints`, rustc skips a crate type that it cannot make without a word.
    ensure!(library.exists(), NO_LIBRARY);
    // Cargo builds again and again unless it finds the file that it asked for.
    fs::rename(&library, executable)
        .with_context(|| format!("could not rename {}", library.display()))
}

fn compile(rustc: &OsStr, arguments: &[OsString]) -> Result<()> {
    let status = Command::new(rustc).args(arguments).status().context("could not run rustc")?;
    match status.code().and_then(|code| u8::try_from(code).ok()) {
        Some(0) => Ok(()),
        Some(code) => bail!(Exit(code)),
        None => bail!("rustc ended with {status}"),
    }
}

/// The file that rustc writes for a cdylib, and the one that it would write for a binary.
fn outputs(arguments: &[OsString]) -> Option<(PathBuf, PathBuf)> {
    let value = |flag| arguments.iter().skip_while(|it| *it != flag).nth(1);
    let (folder, name) = (Path::new(value("--out-dir")?), value("--crate-name")?.to_str()?);
    // With MSVC, a binary's name has no hash.
    let hash = arguments.iter().find_map(|it| it.to_str()?.strip_prefix("extra-filename="));
    let file = |prefix, suffix| folder.join([prefix, name, hash.unwrap_or(""), suffix].concat());
    Some((file(DLL_PREFIX, DLL_SUFFIX), file("", EXE_SUFFIX)))
}
