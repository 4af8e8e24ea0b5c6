//! The cargo profiles of our builds.
//!
//! The file name of a cdylib or a binary carries no hash, so builds that share a profile would evict
//! each other and the user's own. Ours inherit from the user's and fill in only what is left unsaid.

use super::Kind;
use crate::cargo::config::Config;
use crate::cargo::project::{self, Project};

/// Debug information multiplies the module's size and the time to link and to load it.
const DEBUG_DEFAULTS: &[(&str, &str)] = &[("debug", "false")];

/// The interpreter runs these to describe the tools, in less than half the time if they are a little
/// optimised. Their generic code is then shared with the user's crate, and not compiled again there.
const INTERPRETED: [&str; 5] =
    [project::RUNTIME, "webmcp-tool-core", "schemars", "serde_json", "indexmap"];

const RELEASE_DEFAULTS: &[(&str, &str)] =
    &[("opt-level", "'s'"), ("lto", "'fat'"), ("codegen-units", "1")];

/// None of these changes a `cfg`.
const TWIN_SETTINGS: [&str; 6] = [
    "inherits='webmcp-release'",
    "opt-level=0",
    "lto='off'",
    "codegen-units=256",
    "debug=false",
    "incremental=true",
];

pub struct Profile {
    pub name: &'static str,
    /// Such as `webmcp.debug=false`.
    settings: Vec<String>,
}

impl Profile {
    pub fn of(project: &Project, kind: Kind, config: &Config) -> Self {
        let library = project::library(&project.package);
        let has_own_dylib = library.is_some_and(|it| it.is_cdylib() || it.is_dylib());
        let (name, parent, defaults) = match kind {
            Kind::Debug => return Self::debug(config),
            Kind::Release => ("webmcp-release", "release", RELEASE_DEFAULTS),
            Kind::ReleaseTwin => {
                let name = "webmcp-release-twin";
                let mut settings = Self::of(project, Kind::Release, config).settings;
                settings.extend(TWIN_SETTINGS.map(|setting| format!("{name}.{setting}")));
                return Self { name, settings };
            }
            Kind::Native if has_own_dylib || project.binary.is_some() => {
                ("webmcp", "dev", DEBUG_DEFAULTS)
            }
            // Nothing collides, and the dependencies of a server are already built there.
            Kind::Native => return Self { name: "dev", settings: Vec::new() },
        };
        Self::inheriting(name, parent, defaults, config)
    }

    fn debug(config: &Config) -> Self {
        let mut profile = Self::inheriting("webmcp", "dev", DEBUG_DEFAULTS, config);
        let tables = ["webmcp", "dev"].map(|name| ["profile", name, "package"]);
        let overridden = Vec::from_iter(tables.iter().flat_map(|table| config.keys_in(table)));
        let has_level = |name| {
            config.has(&["profile", name, "opt-level"])
                || config.has(&["profile", name, "package", "*", "opt-level"])
        };
        if !has_level("webmcp") && !has_level("dev") {
            // A key may have a version or a URL, and cargo refuses two keys for one package.
            let unsaid =
                INTERPRETED.iter().filter(|name| !overridden.iter().any(|key| key.contains(*name)));
            profile.settings.extend(unsaid.map(|it| format!("webmcp.package.{it}.opt-level=1")));
        }
        profile
    }

    fn inheriting(
        name: &'static str,
        parent: &str,
        defaults: &[(&'static str, &str)],
        config: &Config,
    ) -> Self {
        let is_set = |profile, key| config.has(&["profile", profile, key]);
        let mut settings = Vec::new();
        if !is_set(name, "inherits") {
            settings.push(format!("{name}.inherits='{parent}'"));
        }
        for &(key, value) in defaults {
            if !is_set(name, key) && !is_set(parent, key) {
                settings.push(format!("{name}.{key}={value}"));
            }
        }
        Self { name, settings }
    }

    pub fn flags(&self) -> Vec<String> {
        let settings = self.settings.iter().map(|setting| format!("--config=profile.{setting}"));
        settings.chain([format!("--profile={}", self.name)]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_package_that_the_user_overrides_is_left_alone() {
        let file = "[profile.dev.package.'serde_json@1.0.150']\ndebug = false";
        let flags =
            Profile::debug(&Config { files: vec![("".into(), file.parse().unwrap())] }).flags();
        assert!(flags.iter().any(|it| it.ends_with("package.schemars.opt-level=1")));
        assert!(!flags.iter().any(|it| it.contains("serde_json")));
    }

    #[test]
    fn defaults_fill_in_only_what_the_user_leaves_unsaid() {
        let files = ["[profile.parent]\nopt-level = 3", "profile.ours = { codegen-units = 4 }"];
        let config = Config { files: files.map(|text| ("".into(), text.parse().unwrap())).into() };
        let defaults = [("opt-level", "'s'"), ("lto", "'fat'"), ("codegen-units", "1")];
        assert_eq!(
            Profile::inheriting("ours", "parent", &defaults, &config).flags(),
            [
                "--config=profile.ours.inherits='parent'",
                "--config=profile.ours.lto='fat'",
                "--profile=ours",
            ]
        );
    }
}
