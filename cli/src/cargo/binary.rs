//! Which of a package's binaries holds the toolsets, if its library does not.

use std::collections::HashSet;

use anyhow::{Result, bail};
use cargo_metadata::{Package, Target};

use crate::cargo::options::CargoOptions;
use crate::shell::failure;

pub fn all(package: &Package) -> impl Iterator<Item = &Target> {
    package.targets.iter().filter(|target| target.is_bin())
}

/// The one that `--bin` or `default-run` names, or else the only one that `cargo build` would make.
pub fn select<'a>(package: &'a Package, options: &CargoOptions) -> Result<&'a Target> {
    let binaries: Vec<_> = all(package).collect();
    if binaries.is_empty() {
        bail!(failure(
            format!("the package `{}` has no binary", package.name),
            match options.bin {
                Some(_) => "leave out `--bin`, or choose another package with `--package`",
                None => "put the tools in src/main.rs, or choose a package with `--package`",
            },
        ));
    }
    if let Some(name) = options.bin.as_ref().or(package.default_run.as_ref()) {
        return binaries.into_iter().find(|binary| binary.name == *name).ok_or_else(|| {
            failure(
                format!("the package `{}` has no binary `{name}`", package.name),
                format!("pass {}", flags(all(package))),
            )
        });
    }
    let enabled = enabled_features(package, options);
    // Whether a dependency's feature is on is known only once the dependencies are resolved.
    let may_be_on = |feature: &String| feature.contains('/') || enabled.contains(&**feature);
    let buildable = all(package).filter(|it| it.required_features.iter().all(may_be_on));
    match (&binaries[..], &buildable.collect::<Vec<_>>()[..]) {
        ([only], _) | (_, [only]) => Ok(only),
        _ => bail!(failure(
            format!("could not tell which binary of `{}` holds the tools", package.name),
            format!("set `default-run` in Cargo.toml, or pass {}", flags(all(package))),
        )),
    }
}

/// A line of help that names the binaries other than `tried`. It is empty if there are none.
pub fn suggestion(package: &Package, tried: Option<&Target>) -> String {
    let others = flags(all(package).filter(|binary| Some(*binary) != tried));
    if others.is_empty() {
        return others;
    }
    let which = if tried.is_some() { "another" } else { "a" };
    format!("\nIf the toolset is in {which} binary, pass {others}.")
}

fn flags<'a>(binaries: impl Iterator<Item = &'a Target>) -> String {
    binaries.map(|binary| format!("`--bin {}`", binary.name)).collect::<Vec<_>>().join(" or ")
}

/// The package's own features that the options turn on, directly or through others.
fn enabled_features<'a>(package: &'a Package, options: &'a CargoOptions) -> HashSet<&'a str> {
    if options.all_features {
        return package.features.keys().map(String::as_str).collect();
    }
    let own_prefix = format!("{}/", package.name);
    let named = options.features.iter().flat_map(|list| list.split([' ', ',']));
    let mut waiting: Vec<_> = named.map(|it| it.strip_prefix(&own_prefix).unwrap_or(it)).collect();
    waiting.extend((!options.no_default_features).then_some("default"));
    let mut enabled = HashSet::new();
    while let Some(entry) = waiting.pop() {
        // `name/feature` turns on the optional dependency `name`, and with it the feature `name`.
        let feature = entry.split_once('/').map_or(entry, |(name, _)| name);
        if enabled.insert(feature) {
            waiting.extend(package.features.get(feature).into_iter().flatten().map(String::as_str));
        }
    }
    enabled
}
