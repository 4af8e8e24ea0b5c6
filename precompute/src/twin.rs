//! Compiles the crate again, with the command line of the rustc that this macro runs in.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs, io};

const IS_TWIN: &str = "WEBMCP_COMPILES_TWIN";

/// Options that say what to write and how to report it. Any other may decide what the code means.
const REPLACED: [&str; 7] =
    ["--cap-lints", "--crate-type", "--emit", "--error-format", "--json", "--out-dir", "-o"];

/// As a cdylib, a binary loses `main`, and with it most of a framework. Level 1 compiles quickly,
/// and unlike level 0 does not turn `debug_assertions` on.
const TWIN_OPTIONS: [&str; 4] =
    ["--crate-type=cdylib", "--cap-lints=allow", "-Copt-level=1", "-Cdebuginfo=0"];

pub fn is_being_compiled() -> bool {
    env::var_os(IS_TWIN).is_some()
}

pub enum Failure {
    /// Cargo starts on a library before its dependencies can be linked.
    Library,
    Compiling(String),
}

/// The running compiler's arguments. A known option is one `name=value`.
pub struct Rustc(Vec<String>);

impl Rustc {
    pub fn if_linking() -> Option<Self> {
        let rustc = Self::from_command_line();
        let links = rustc.values("--emit").any(|kind| kind.starts_with("link"));
        (links && !rustc.0.iter().any(|it| it == "--test")).then_some(rustc)
    }

    fn from_command_line() -> Self {
        let given = env::args_os().skip(1).map(|it| it.to_string_lossy().into_owned());
        // Cargo moves the arguments to a file when they are too long for the system.
        let mut given = given.flat_map(|it| match it.strip_prefix('@').map(fs::read_to_string) {
            Some(Ok(listed)) => listed.lines().map(str::to_owned).collect(),
            _ => vec![it],
        });
        let mut arguments = Vec::new();
        while let Some(argument) = given.next() {
            arguments.push(match &*argument {
                "-C" => format!("-C{}", given.next().unwrap_or_default()),
                name if REPLACED.contains(&name) => {
                    format!("{name}={}", given.next().unwrap_or_default())
                }
                _ => argument,
            });
        }
        Self(arguments)
    }

    fn value(&self, name: &str) -> impl Iterator<Item = &str> {
        self.0.iter().filter_map(move |it| it.strip_prefix(name)?.strip_prefix('='))
    }

    /// For an option that takes a list.
    fn values(&self, name: &str) -> impl Iterator<Item = &str> {
        self.value(name).flat_map(|list| list.split(','))
    }

    pub fn compile_twin(&self) -> Result<Vec<u8>, Failure> {
        if !self.values("--crate-type").any(|it| matches!(it, "bin" | "cdylib")) {
            return Err(Failure::Library);
        }
        let out_dir = self.value("--out-dir").next().map_or_else(env::temp_dir, PathBuf::from);
        let folder = out_dir.join(format!("webmcp-twin-{}", std::process::id()));
        let twin = self.compile_in(&folder);
        _ = fs::remove_dir_all(folder);
        twin.map_err(|error| Failure::Compiling(error.to_string()))
    }

    fn compile_in(&self, folder: &Path) -> io::Result<Vec<u8>> {
        let is_replaced = |argument: &str| {
            let name = argument.split('=').next().unwrap_or_default();
            REPLACED.contains(&name) || name == "-Cincremental"
        };
        let kept = self.0.iter().map(String::as_str).filter(|it| !is_replaced(it));
        let (list, module) = (folder.join("arguments"), folder.join("twin.wasm"));
        fs::create_dir_all(folder)?;
        fs::write(&list, kept.chain(TWIN_OPTIONS).collect::<Vec<_>>().join("\n"))?;
        let compiled = Command::new(env::current_exe()?)
            .arg(format!("@{}", list.display()))
            .arg("-o")
            .arg(&module)
            .env(IS_TWIN, "1")
            // This rustc waits meanwhile, so the twin takes its place among cargo's jobs.
            .env_remove("CARGO_MAKEFLAGS")
            .output()?;
        if !compiled.status.success() {
            return Err(io::Error::other(String::from_utf8_lossy(&compiled.stderr)));
        }
        fs::read(module)
    }
}
