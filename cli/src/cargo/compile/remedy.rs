//! What to do about a build that failed. The compiler's own messages are already on the screen.

use std::path::Path;

use anyhow::anyhow;
use cargo_metadata::semver::Version;
use cargo_metadata::{Dependency, DependencyKind};

use super::{Kind, WASM_TARGET, wrapper};
use crate::cargo::binary;
use crate::cargo::project::{self, Project};
use crate::shell::{self, failure};

const WASM: &str = r#"cfg(target_family = "wasm")"#;
const NOT_WASM: &str = r#"cfg(not(target_family = "wasm"))"#;

pub const OR_NATIVE: &str =
    "If the tools run only on a server, use `cargo webmcp generate --native`, which needs no wasm.";

/// For a module that the interpreter and the page's runtime cannot run.
pub const PLAIN_WASM: &str = "build the tools without threads and exceptions: remove `+atomics`, \
    `+exception-handling`, `--shared-memory`, `--import-memory` and `-C panic=unwind` from RUSTFLAGS \
    or from `rustflags` in .cargo/config.toml.";

/// Errors that code which is fine on the host gets on wasm: missing items and missing symbols.
const SIGNS_OF_HOST_CODE: [&str; 5] =
    ["error[E0432]", "error[E0433]", "configured out", "error: linking with", "compile_error!"];

/// The page cannot do without these, whatever their features bring in.
const ALWAYS_NEEDED: [&str; 4] = [project::RUNTIME, "schemars", "serde", "serde_json"];

pub fn for_failed_build(project: &Project, kind: Kind, log: &str) -> anyhow::Error {
    let mut message = format!("could not build `{}`", project.package.name);
    let mut help = missing_schema(project, log).or_else(|| static_linking(log));
    if let Some(culprit) = failed_package(log).filter(|_| kind != Kind::Native) {
        message += &format!(" for {WASM_TARGET}");
        let elsewhere = binary::suggestion(&project.package, None);
        let with_alternatives = |help| format!("{help}\n{OR_NATIVE}{elsewhere}");
        help = help.or_else(|| not_for_wasm(project, culprit, log).map(with_alternatives));
    }
    match help {
        Some(help) => failure(message, help),
        None => anyhow!(message),
    }
}

/// rustc says to add a derive, which in these cases is there already or cannot be added.
fn missing_schema(project: &Project, log: &str) -> Option<String> {
    let errors = log.split("\nerror").filter(|it| it.contains("[E0277]"));
    let headings: Vec<_> = errors.filter_map(|it| it.lines().next()).collect();
    let mentions = |word: &str| {
        let mut about_schemas = headings.iter().filter(|it| it.to_lowercase().contains("schema"));
        about_schemas.any(|it| it.split(|c: char| !c.is_alphanumeric()).any(|it| it == word))
    };
    let is_old = |it: &Dependency| it.req.comparators.first().is_some_and(|it| it.major == 0);
    let mut schemars = dependencies(project).filter(|it| it.name == "schemars").peekable();
    if (mentions("JsonSchema") || mentions("schema"))
        && schemars.peek().is_some()
        && schemars.all(is_old)
    {
        return Some(format!(
            "the tools need the `JsonSchema` of schemars 1, and this package derives an older one. \
             In {}, write\n\n    schemars = \"1\"\n\n\
             Its features have new names there, such as `chrono04` and `url2`.",
            manifest(project),
        ));
    }
    let types = ["Date", "OffsetDateTime", "PrimitiveDateTime", "Time", "UtcDateTime", "UtcOffset"];
    (dependencies(project).any(|it| it.name == "time") && types.into_iter().any(mentions)).then(|| {
        "schemars has no schemas for the crate `time`. Turn on time's feature \
         `serde-human-readable`, and put this on an `OffsetDateTime` parameter or field:\n\n    \
         #[serde(with = \"time::serde::rfc3339\")]\n    \
         #[schemars(with = \"String\", extend(\"format\" = \"date-time\"))]\n\n\
         Its other types need only `#[schemars(with = \"String\")]`. Return one as a field of a struct."
            .to_owned()
    })
}

/// The first is cargo's wording, for a library, and the second is ours, for a binary.
fn static_linking(log: &str) -> Option<String> {
    let signs = ["does not support these crate types", wrapper::NO_LIBRARY];
    signs.iter().any(|sign| log.contains(sign)).then(|| {
        "the tools are read from a dynamic library, which a static build cannot make. Remove \
         `+crt-static` from your rustflags. With musl, as on Alpine, where it is the default, set \
         `RUSTFLAGS=\"-C target-feature=-crt-static\"` for this command."
            .to_owned()
    })
}

fn not_for_wasm(project: &Project, culprit: &str, log: &str) -> Option<String> {
    if ["--shared-memory is disallowed", "panic strategy"].iter().any(|it| log.contains(it)) {
        return Some(PLAIN_WASM.to_owned());
    }
    if let Some(entry) = randomness(project, culprit, log) {
        return Some(format!(
            "{culprit} has to be told to use the browser's randomness. Add to {}:\n\n    \
             [target.'{WASM}'.dependencies]\n    {entry}\n",
            manifest(project),
        ));
    }
    let is_host_code = SIGNS_OF_HOST_CODE.iter().any(|sign| log.contains(sign));
    let tree = inverted_tree(project, culprit);
    // In the user's own crates, most errors are plain mistakes.
    let folder = tree.lines().next().and_then(|it| it.split_once(" (")?.1.strip_suffix(')'));
    if folder.is_some_and(|it| Path::new(it).is_dir()) && !is_host_code {
        return None;
    }
    let is_user = |name: &str| tree.lines().any(|line| line.split(' ').next() == Some(name));
    let movable: Vec<_> = dependencies(project)
        .filter(|it| it.target.is_none() && !ALWAYS_NEEDED.contains(&&*it.name))
        .filter(|it| it.name == culprit || is_user(&it.name))
        .map(key)
        .collect();
    if movable.is_empty() {
        return is_host_code
            .then(|| format!("if that code is not for the page, put `#[{NOT_WASM}]` on it."));
    }
    Some(format!(
        "`{culprit}` does not compile to wasm with its present features. If the page can do \
         without it, move {} in {} from [dependencies] to\n\n    [target.'{NOT_WASM}'.dependencies]\n\n\
         and put `#[{NOT_WASM}]` on the code that uses it.",
        shell::quoted(movable),
        manifest(project),
    ))
}

/// The entry of Cargo.toml that gives a source of randomness to one of the two crates that ask.
fn randomness(project: &Project, culprit: &str, log: &str) -> Option<String> {
    let ((major, minor, patch), feature) = match culprit {
        "uuid" if log.contains("source of randomness") => ((1, 0, 0), "js"),
        "getrandom" if log.contains(r#""js" feature"#) => ((0, 2, 0), "js"),
        // Before 0.3.4, the feature was not enough.
        "getrandom" if log.contains("configuration flag") => ((0, 3, 4), "wasm_js"),
        "getrandom" if log.contains("wasm_js") => ((0, 4, 0), "wasm_js"),
        _ => return None,
    };
    // Cargo wants one name for each version of a crate, and a build may have three of getrandom.
    let newest = Version::new(major, if major == 0 { minor } else { u64::MAX }, u64::MAX);
    let named = || dependencies(project).filter(|it| it.name == culprit);
    let name = match named().find(|it| it.req.matches(&newest)) {
        Some(same) => key(same).to_owned(),
        None if named().any(|it| key(it) == culprit) => format!("{culprit}{major}{minor}"),
        None => culprit.to_owned(),
    };
    let package =
        if name == culprit { String::new() } else { format!(r#"package = "{culprit}", "#) };
    let version = format!("{major}.{minor}.{patch}");
    Some(format!(r#"{name} = {{ {package}version = "{version}", features = ["{feature}"] }}"#))
}

fn failed_package(log: &str) -> Option<&str> {
    let openings =
        ["error: could not compile `", "error: failed to run custom build command for `"];
    let rest = openings.iter().find_map(|opening| Some(log.split_once(opening)?.1))?;
    rest.split(['`', ' ']).next()
}

/// A line for `culprit`, and one for each package that brings it into the wasm build.
fn inverted_tree(project: &Project, culprit: &str) -> String {
    project::cargo()
        .args(["tree", "--edges=normal,build", "--prefix=none", "--offline", "--color=never"])
        .args(["--target", WASM_TARGET, "--invert", culprit, "--manifest-path"])
        .arg(&project.package.manifest_path)
        .args(project.options.feature_flags())
        .output()
        .map(|output| String::from_utf8_lossy(&output.stdout).into_owned())
        .unwrap_or_default()
}

fn dependencies(project: &Project) -> impl Iterator<Item = &Dependency> {
    project.package.dependencies.iter().filter(|it| it.kind == DependencyKind::Normal)
}

fn key(dependency: &Dependency) -> &str {
    dependency.rename.as_deref().unwrap_or(&dependency.name)
}

fn manifest(project: &Project) -> String {
    shell::short_path(project.package.manifest_path.as_ref())
}
