//! Has cargo build the package's library or binary as a cdylib with the runtime's exports in it.

mod profile;
pub mod remedy;
mod target;
pub mod wrapper;

use std::fmt;
use std::io::{BufReader, IsTerminal, Read, Write};
use std::path::PathBuf;
use std::process::{Command, Stdio};

use anyhow::{Context, Result, anyhow, bail};
use cargo_metadata::{ArtifactDebuginfo, Message};

use self::profile::Profile;
use crate::cargo::config::Config;
use crate::cargo::lock::Lock;
use crate::cargo::project::{self, Project, RUNTIME};
use crate::shell::{self, failure};

pub const WASM_TARGET: &str = "wasm32-unknown-unknown";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Wasm that describes its tools and runs them.
    Debug,
    /// Wasm that only runs them.
    Release,
    /// Wasm that describes them under the `cfg` of `Release`, and is quicker to compile.
    ReleaseTwin,
    /// A library for this machine that describes them.
    Native,
}

pub struct Artifact {
    pub path: PathBuf,
    pub has_debug_info: bool,
    /// The version of wasm-bindgen in the build, if there is one.
    pub wasm_bindgen: Option<String>,
    /// Cargo's own lock ends with its build, and the next, with other features, replaces the file.
    _lock: Lock,
}

/// An artifact's path, whether it has debug information, and its version of wasm-bindgen.
type Compiled = (PathBuf, bool, Option<String>);

#[derive(Debug)]
pub struct CargoFailed {
    /// What cargo printed. It is on the terminal already.
    pub log: String,
    summary: String,
}

impl fmt::Display for CargoFailed {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.summary)
    }
}

impl std::error::Error for CargoFailed {}

pub fn compile(project: &Project, kind: Kind) -> Result<Artifact> {
    compile_telling(project, kind, &|| {})
}

/// `on_progress` is first called once cargo has let go of the locks that a second cargo needs.
pub fn compile_telling(project: &Project, kind: Kind, on_progress: &dyn Fn()) -> Result<Artifact> {
    let config = Config::load(project)?;
    let profile = Profile::of(project, kind, &config);
    let mut command = command(project, kind, &profile, &config)?;
    // Asking rustc takes time, so an earlier build is taken as proof that the target is there.
    let built_before = project.target_dir.join(WASM_TARGET).join(profile.name).exists();
    if kind != Kind::Native && !built_before {
        target::install_if_missing(project)?;
    }
    let name = &project.package.name;
    let key = (shell::resolved(&project.target_dir), name, kind);
    let lock = Lock::take(key, format_args!("finish with `{name}`"));
    let mut outcome = run(&mut command, project, kind, on_progress)?;
    if let Err(log) = &outcome
        && log.contains("target may not be installed")
        && target::install_if_missing(project)?
    {
        outcome = run(&mut command, project, kind, on_progress)?;
    }
    let (path, has_debug_info, wasm_bindgen) = outcome.map_err(|log| {
        let summary = remedy::for_failed_build(project, kind, &log).to_string();
        match kind {
            Kind::ReleaseTwin => anyhow!("{summary}\n\n{log}"),
            _ => CargoFailed { log, summary }.into(),
        }
    })?;
    Ok(Artifact { path, has_debug_info, wasm_bindgen, _lock: lock })
}

fn command(project: &Project, kind: Kind, profile: &Profile, config: &Config) -> Result<Command> {
    let package = &project.package;
    let Some(runtime) = project::runtime_name(package) else {
        bail!(failure(
            format!("the package `{}` does not depend on {RUNTIME}", package.name),
            "run `cargo webmcp init` to add it, or choose another package with `--package`",
        ));
    };
    let feature = if kind == Kind::Release { "exports" } else { "describe" };
    let mut command = project::cargo();
    command
        .args(["rustc", "--message-format=json-render-diagnostics"])
        .arg("--manifest-path")
        .arg(&package.manifest_path)
        .arg(format!("--features={runtime}/{feature}"))
        .args(project.options.feature_flags())
        .args(project.options.lock_flags())
        .args(profile.flags())
        .args(shell::cargo_flags());
    if kind != Kind::Native {
        command.args(["--target", WASM_TARGET]);
    } else if config.has(&["build", "target"]) {
        // Only then, since naming a target moves the build away from the user's dependencies.
        command.args(["--target", "host-tuple"]);
    }
    if let Some(dir) = &project.options.target_dir {
        command.arg("--target-dir").arg(dir);
    }
    if let Some(binary) = &project.binary {
        command.args(["--bin", &binary.name]);
        command.args(binary.required_features.iter().map(|it| format!("--features={it}")));
        wrapper::install(&mut command)?;
    } else {
        command.args(["--lib", "--crate-type=cdylib"]);
    }
    let has_debug_info =
        [profile.name, "release"].iter().any(|it| config.has(&["profile", it, "debug"]));
    if kind == Kind::Release && !has_debug_info {
        // The linker otherwise pads each address to five bytes.
        command.args(["--", "-Clink-arg=--strip-debug", "-Clink-arg=--compress-relocations"]);
    }
    // We read cargo's messages on their way to the terminal, so it cannot see that there is one.
    let shows_progress =
        std::io::stderr().is_terminal() && shell::has_color() && !shell::is_quiet();
    if shows_progress && !config.has(&["term", "progress", "when"]) {
        command.env("CARGO_TERM_PROGRESS_WHEN", "always").env("CARGO_TERM_PROGRESS_WIDTH", "80");
    }
    command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
    Ok(command)
}

/// The inner error is what cargo printed, without colours.
fn run(
    command: &mut Command,
    project: &Project,
    kind: Kind,
    on_progress: &dyn Fn(),
) -> Result<Result<Compiled, String>> {
    shell::detail("Running", format_args!("{command:?}"));
    let mut cargo = command.spawn().context("could not run cargo")?;
    let (stdout, stderr) = cargo.stdout.take().zip(cargo.stderr.take()).expect("both are piped");
    // The twin is compiled beside the release, whose messages say the same.
    let terminal: Box<dyn Write + Send> = match kind {
        Kind::ReleaseTwin => Box::new(std::io::sink()),
        _ => Box::new(std::io::stderr()),
    };
    let relay = std::thread::spawn(|| relay(stderr, terminal));
    let messages = Message::parse_stream(BufReader::new(stdout)).map_while(Result::ok);
    let artifact = find_artifact(messages.inspect(|_| on_progress()), project, kind);
    let succeeded = cargo.wait()?.success();
    let log = relay.join().expect("relaying does not panic");
    if !succeeded {
        let log = anstream::adapter::strip_str(&String::from_utf8_lossy(&log)).to_string();
        let without_progress_bars = log.lines().filter_map(|line| line.rsplit('\r').next());
        return Ok(Err(without_progress_bars.flat_map(|line| [line, "\n"]).collect()));
    }
    artifact.context("cargo did not say where it put the library").map(Ok)
}

/// Copies as the bytes come, since a progress bar ends no line.
fn relay(mut source: impl Read, mut terminal: impl Write) -> Vec<u8> {
    let mut log = Vec::new();
    let mut chunk = [0; 8192];
    while let Ok(length @ 1..) = source.read(&mut chunk) {
        let _ = terminal.write_all(&chunk[..length]);
        log.extend_from_slice(&chunk[..length]);
    }
    log
}

fn find_artifact(
    messages: impl Iterator<Item = Message>,
    project: &Project,
    kind: Kind,
) -> Option<Compiled> {
    let extension = if kind == Kind::Native { std::env::consts::DLL_EXTENSION } else { "wasm" };
    let mut library = None;
    let mut wasm_bindgen = None;
    for message in messages {
        let Message::CompilerArtifact(built) = message else { continue };
        if built.target.name == "wasm_bindgen" {
            // An id ends in `#name@version`, or in `#version` when the folder has that name.
            wasm_bindgen = built.package_id.repr.rsplit(['@', '#']).next().map(str::to_owned);
        } else if built.package_id == project.package.id && !built.target.is_custom_build() {
            let path = match project.binary {
                Some(_) => built.executable,
                None => built.filenames.into_iter().find(|it| it.extension() == Some(extension)),
            };
            library = path.map(|path| (path, built.profile.debuginfo != ArtifactDebuginfo::None));
        }
    }
    let (path, has_debug_info) = library?;
    Some((path.into(), has_debug_info, wasm_bindgen))
}
