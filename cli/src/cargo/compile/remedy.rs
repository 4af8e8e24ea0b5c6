//! What to do about a build that failed. The compiler's own messages are already on the screen.

use anyhow::anyhow;
use cargo_metadata::DependencyKind;

use super::{Kind, WASM_TARGET};
use crate::cargo::binary;
use crate::cargo::project::{self, Project};
use crate::shell::{self, failure};

const NOT_WASM: &str = r#"cfg(not(target_family = "wasm"))"#;

const OR_NATIVE: &str =
    "If the tools run only on a server, use `cargo webmcp generate --native`, which needs no wasm.";

/// Errors that code which is fine on the host gets on wasm: missing items and missing symbols.
const SIGNS_OF_HOST_CODE: [&str; 4] =
    ["error[E0432]", "error[E0433]", "configured out", "error: linking with"];

pub fn for_failed_build(project: &Project, kind: Kind, log: &str) -> anyhow::Error {
    let package = &project.package.name;
    let Some(culprit) = failed_package(log).filter(|_| kind != Kind::Native) else {
        return anyhow!("could not build `{package}`");
    };
    let message = format!("could not build `{package}` for {WASM_TARGET}");
    let alternatives = format!("{OR_NATIVE}{}", binary::suggestion(&project.package, None));
    if let Some(entry) = getrandom_entry(log).filter(|_| culprit == "getrandom") {
        let help = format!(
            "getrandom has to be told to use the browser's randomness. Add to Cargo.toml:\n\n    \
             [target.'cfg(target_family = \"wasm\")'.dependencies]\n    {entry}\n\n{alternatives}"
        );
        return failure(message, help);
    }
    let dependencies = dependencies_that_need(project, culprit);
    if !dependencies.is_empty() {
        let help = format!(
            "`{culprit}` does not compile to wasm with its present features. If the page can do \
             without it, move {} in {} from [dependencies] to\n\n    [target.'{NOT_WASM}'.dependencies]\n\n\
             and put `#[{NOT_WASM}]` on the code that uses it.\n{alternatives}",
            shell::quoted(dependencies),
            shell::short_path(project.package.manifest_path.as_ref()),
        );
        return failure(message, help);
    }
    if SIGNS_OF_HOST_CODE.iter().any(|sign| log.contains(sign)) {
        let help = format!("if that code is not for the page, put `#[{NOT_WASM}]` on it.");
        return failure(message, format!("{help}\n{alternatives}"));
    }
    anyhow!(message)
}

/// Most crates that need randomness get it from there, and its feature's name has changed.
fn getrandom_entry(log: &str) -> Option<String> {
    let minor = log.split_once("getrandom-0.")?.1.split('.').next()?;
    let feature = if minor == "2" { "js" } else { "wasm_js" };
    Some(format!(r#"getrandom = {{ version = "0.{minor}", features = ["{feature}"] }}"#))
}

fn failed_package(log: &str) -> Option<&str> {
    let openings =
        ["error: could not compile `", "error: failed to run custom build command for `"];
    let rest = openings.iter().find_map(|opening| Some(log.split_once(opening)?.1))?;
    rest.split(['`', ' ']).next()
}

/// The entries of the package's `[dependencies]` that bring `culprit` into the wasm build.
fn dependencies_that_need<'a>(project: &'a Project, culprit: &str) -> Vec<&'a str> {
    let tree = project::cargo()
        .args(["tree", "--edges=normal,build", "--prefix=none", "--offline", "--color=never"])
        .args(["--target", WASM_TARGET, "--invert", culprit, "--manifest-path"])
        .arg(&project.package.manifest_path)
        .args(project.options.feature_flags())
        .output()
        .map(|output| String::from_utf8_lossy(&output.stdout).into_owned())
        .unwrap_or_default();
    let users: Vec<_> = tree.lines().filter_map(|line| line.split(' ').next()).collect();
    let dependencies = project.package.dependencies.iter();
    dependencies
        .filter(|it| it.kind == DependencyKind::Normal && it.name != project::RUNTIME)
        .filter(|it| it.name == culprit || users.contains(&it.name.as_str()))
        .map(|it| it.rename.as_deref().unwrap_or(&it.name))
        .collect()
}
