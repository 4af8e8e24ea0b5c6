//! Something that one side may send and the other does not take, and how to say so.

use webmcp_tool_core::schema::View;

#[derive(Clone, Debug, PartialEq)]
pub struct Gap {
    /// Such as `.items[].qty`; empty at the root.
    pub path: String,
    reason: Reason,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Reason {
    /// A phrase such as "numbers above 10".
    Values(String),
    /// The taker needs a key that the sender does not have.
    Absent,
    /// The taker needs a key that the sender may leave out.
    Optional,
    /// The key may be sent without this other one, which the taker needs beside it.
    Without(String),
    UnknownKey,
    TooDeep,
}

impl Gap {
    pub fn new(reason: Reason) -> Self {
        Self { path: String::new(), reason }
    }

    pub fn values(phrase: impl Into<String>) -> Self {
        Self::new(Reason::Values(phrase.into()))
    }

    pub fn under(step: &str, mut gaps: Vec<Self>) -> Vec<Self> {
        for gap in &mut gaps {
            gap.path.insert_str(0, step);
        }
        gaps
    }

    /// Callers send the input, so the old schema is the sender's. For the output it is the taker's.
    /// `whole` is "input", "output" or "error".
    pub fn explain(&self, whole: &str, view: View) -> String {
        let subject = match (self.path.strip_prefix('.'), view) {
            (Some(path), View::Input) => format!("the argument `{path}`"),
            (Some(path), View::Output) => format!("the {whole}'s `{path}`"),
            (None, _) => format!("the {whole}"),
        };
        let predicate = match (&self.reason, view) {
            (Reason::Values(values), View::Input) => &format!("no longer takes {values}"),
            (Reason::Values(values), View::Output) => &format!("may now hold {values}"),
            (Reason::Absent, View::Input) => "is new and required",
            (Reason::Absent, View::Output) => "was removed",
            (Reason::Optional, View::Input) => "is now required",
            (Reason::Optional, View::Output) => "may now be missing",
            (Reason::Without(other), View::Input) => &format!("now needs `{other}` beside it"),
            (Reason::Without(other), View::Output) => &format!("may now come without `{other}`"),
            (Reason::UnknownKey, View::Input) => "was removed, and a call that has it is refused",
            (Reason::UnknownKey, View::Output) => "is new, and the old schema allowed no such key",
            (Reason::TooDeep, _) => "is nested too deeply to compare",
        };
        format!("{subject} {predicate}")
    }
}
