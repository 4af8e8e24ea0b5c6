//! Which optional parts of the call path a tool's arguments have a use for. A module leaves out
//! those that none of its tools needs.

use proc_macro2::TokenStream;
use quote::quote;

/// Each name that core takes for a secret's has one of these in it.
const SECRET_PARTS: [&str; 8] =
    ["pass", "pwd", "secret", "credential", "token", "key", "authorization", "cookie"];

#[derive(Clone, Copy, Default)]
pub(crate) struct Needs {
    /// serde may have a choice to make, or a part could not be read.
    pub(super) is_unsure: bool,
    /// serde copies an internally tagged enum before it reads it.
    pub(super) buffers: bool,
    /// A type may refuse what its schema allows.
    pub(super) validates: bool,
    /// It has an enum, an alias or a number in a string.
    pub(super) has_forms: bool,
    pub(super) may_have_secrets: bool,
}

impl Needs {
    pub(super) fn add(&mut self, other: Self) {
        self.is_unsure |= other.is_unsure;
        self.buffers |= other.buffers;
        self.validates |= other.validates;
        self.has_forms |= other.has_forms;
        self.may_have_secrets |= other.may_have_secrets;
    }

    /// For a key, or the name of a type.
    pub(super) fn add_name(&mut self, name: &str) {
        let letters = name.to_lowercase().replace(['_', '-'], "");
        self.may_have_secrets |= SECRET_PARTS.iter().any(|part| letters.contains(part));
    }

    /// Only the audit can name the field that refuses its value inside a buffer.
    pub(crate) fn audit(self) -> bool {
        self.is_unsure || self.buffers && self.validates
    }

    pub(crate) fn extras(self) -> TokenStream {
        let [names, secrets] =
            [self.has_forms, self.may_have_secrets].map(|it| it || self.is_unsure);
        quote!(__webmcp::Extras::new(#names, #secrets))
    }
}
