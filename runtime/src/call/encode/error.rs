//! Why a value cannot be sent, and where in it.

use std::fmt::{self, Display};

use webmcp_tool_core::json::{Append, push_index, push_key, shorten};

#[derive(Debug)]
pub struct EncodeError(Box<Details>);

#[derive(Debug)]
struct Details {
    /// Each step starts with `.` or `[`.
    path: String,
    message: String,
    /// Some `Serialize` worded it.
    is_custom: bool,
}

impl EncodeError {
    #[cold]
    fn new(message: String) -> Self {
        Self(Box::new(Details { path: String::new(), message, is_custom: false }))
    }

    #[cold]
    pub(super) fn unsafe_integer(digits: &str) -> Self {
        let digits = shorten(digits, 60);
        Self::new(format!(
            "{digits} is past ±9007199254740991 (2^53 - 1), where JavaScript rounds integers. \
             Send it as a string: give the field the type `webmcp_tool::AsString<_>`"
        ))
    }

    #[cold]
    pub(super) fn not_finite(name: &str) -> Self {
        Self::new(format!(
            "{name} has no JSON form. Make the field an `Option`, and `None` when it is not finite"
        ))
    }

    #[cold]
    pub(super) fn bad_key() -> Self {
        Self::new(
            "a map's keys must be strings, integers or unit variants. Use a `Vec` of pairs".into(),
        )
    }

    pub(super) fn under_key(mut self, key: &str) -> Self {
        let inner = std::mem::take(&mut self.0.path);
        push_key(&mut self.0.path, key);
        self.0.path.append(&inner);
        self
    }

    pub(super) fn under_index(mut self, index: usize) -> Self {
        let inner = std::mem::take(&mut self.0.path);
        push_index(&mut self.0.path, index);
        self.0.path.append(&inner);
        self
    }

    #[cfg(any(not(target_family = "wasm"), feature = "npm"))]
    pub fn is_custom(&self) -> bool {
        self.0.is_custom
    }

    /// `root` names the whole value, such as "result".
    pub fn explain(&self, root: &str) -> String {
        let Details { path, message, .. } = &*self.0;
        format!("{root}{}: {message}.", shorten(path, 500))
    }
}

impl serde::ser::Error for EncodeError {
    fn custom<T: Display>(message: T) -> Self {
        let mut error = Self::new(format!("{message}"));
        error.0.is_custom = true;
        error
    }
}

impl Display for EncodeError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.message)
    }
}

impl std::error::Error for EncodeError {}
