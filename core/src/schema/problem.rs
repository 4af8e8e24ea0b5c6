use std::fmt;

use serde::{Deserialize, Serialize};

/// Why a tool cannot be offered as it is written.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Problem {
    /// Such as `order.items[].qty`, or `Order.total` within a named type. Empty for the root.
    pub path: String,
    pub message: String,
    pub fix: String,
}

impl Problem {
    pub fn new(path: &str, message: impl Into<String>, fix: impl Into<String>) -> Self {
        let path = path.strip_prefix('.').unwrap_or(path).to_owned();
        Self { path, message: message.into(), fix: fix.into() }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.is_empty() {
            write!(formatter, "`{}`: ", self.path)?;
        }
        write!(formatter, "{}. Fix: {}.", self.message, self.fix)
    }
}
