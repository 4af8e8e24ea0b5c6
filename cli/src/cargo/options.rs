//! The flags that every subcommand shares with cargo.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::Args;

#[derive(Args, Clone, Debug, Default)]
pub struct CargoOptions {
    /// The package that holds the toolsets
    #[arg(short, long, value_name = "NAME", help_heading = "Package Selection")]
    pub package: Option<String>,

    /// The binary that holds the toolsets; its `main` is never run
    #[arg(long, value_name = "NAME", help_heading = "Target Selection")]
    pub bin: Option<String>,

    /// Space or comma separated list of features to activate
    #[arg(short = 'F', long, help_heading = "Feature Selection")]
    pub features: Vec<String>,

    /// Activate all available features
    #[arg(long, help_heading = "Feature Selection")]
    pub all_features: bool,

    /// Do not activate the `default` feature
    #[arg(long, help_heading = "Feature Selection")]
    pub no_default_features: bool,

    /// Path to Cargo.toml
    #[arg(long, value_name = "PATH", help_heading = "Manifest Options")]
    pub manifest_path: Option<PathBuf>,

    /// Directory for cargo's own artifacts
    #[arg(long, value_name = "DIRECTORY", help_heading = "Manifest Options")]
    pub target_dir: Option<PathBuf>,

    /// Assert that Cargo.lock will remain unchanged
    #[arg(long, help_heading = "Manifest Options")]
    pub locked: bool,

    /// Run without accessing the network
    #[arg(long, help_heading = "Manifest Options")]
    pub offline: bool,

    /// Equivalent to specifying both --locked and --offline
    #[arg(long, help_heading = "Manifest Options")]
    pub frozen: bool,
}

impl CargoOptions {
    /// `--locked`, `--offline` and `--frozen`, as they were given.
    pub fn lock_flags(&self) -> Vec<&'static str> {
        enabled([("--locked", self.locked), ("--offline", self.offline), ("--frozen", self.frozen)])
    }

    pub fn feature_flags(&self) -> Vec<OsString> {
        let switches = enabled([
            ("--all-features", self.all_features),
            ("--no-default-features", self.no_default_features),
        ]);
        let named = self.features.iter().map(|features| format!("--features={features}").into());
        switches.into_iter().map(OsString::from).chain(named).collect()
    }
}

fn enabled<const N: usize>(flags: [(&'static str, bool); N]) -> Vec<&'static str> {
    flags.into_iter().filter_map(|(flag, given)| given.then_some(flag)).collect()
}
