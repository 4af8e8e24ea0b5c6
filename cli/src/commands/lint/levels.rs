//! Which lints are allowed, which warn and which fail the run.

use std::collections::HashMap;

use anyhow::{Context, Result};
use serde::Serialize;

use super::rules::{LINTS, Lint};
use crate::cargo::settings::LintSettings;
use crate::shell::{self, failure};

/// Stands for every lint that would warn.
const WARNINGS: &str = "warnings";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Allow,
    Warning,
    Error,
}

pub struct Levels(HashMap<&'static str, Level>);

impl Levels {
    /// Flags override settings. Within either, the strictest mention of a lint counts.
    pub fn new(settings: &LintSettings, flags: &LintSettings) -> Result<Self> {
        let mut levels = Self(HashMap::new());
        levels.apply(settings).context("invalid [package.metadata.webmcp.lint]")?;
        levels.apply(flags)?;
        Ok(levels)
    }

    fn apply(&mut self, LintSettings { allow, warn, deny }: &LintSettings) -> Result<()> {
        for (names, level) in [(allow, Level::Allow), (warn, Level::Warning), (deny, Level::Error)]
        {
            for name in names {
                let name = if name == WARNINGS {
                    WARNINGS
                } else {
                    find(name).map_err(Unknown::into_error)?.name
                };
                self.0.insert(name, level);
            }
        }
        Ok(())
    }

    pub fn of(&self, lint: &Lint) -> Level {
        let default = if lint.is_opt_in { Level::Allow } else { Level::Warning };
        match self.0.get(lint.name).copied().unwrap_or(default) {
            Level::Warning => self.0.get(WARNINGS).copied().unwrap_or(Level::Warning),
            level => level,
        }
    }
}

pub struct Unknown {
    pub message: String,
    pub fix: String,
}

impl Unknown {
    fn into_error(self) -> anyhow::Error {
        failure(self.message, self.fix)
    }
}

pub fn find(name: &str) -> Result<&'static Lint, Unknown> {
    let wanted = name.replace('-', "_");
    LINTS.iter().find(|lint| lint.name == wanted).ok_or_else(|| {
        let names = || LINTS.iter().map(|lint| lint.name);
        let distances = names().map(|name| (strsim::levenshtein(name, &wanted), name));
        let fix = match distances.min() {
            Some((..=3, nearest)) => format!("did you mean `{nearest}`?"),
            _ => format!("the lints are {}", shell::quoted(names())),
        };
        Unknown { message: format!("there is no lint named `{name}`"), fix }
    })
}
