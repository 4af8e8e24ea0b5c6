//! The error that serde raises while decoding, and a record of those that it swallows.

use std::cell::RefCell;
use std::fmt::{self, Display};

use serde::de::{self, Expected, Unexpected};
use webmcp_tool_core::description::{Refusal, RefusalKind};
use webmcp_tool_core::json::{Document, Position, push_quoted};

thread_local! {
    static RECORD: RefCell<Option<Vec<DecodeError>>> = const { RefCell::new(None) };
}

/// Runs `decode`, and also returns every error that was raised on the way.
pub(crate) fn record_refusals(decode: &mut dyn FnMut()) -> Vec<DecodeError> {
    struct Stop;
    impl Drop for Stop {
        fn drop(&mut self) {
            RECORD.take();
        }
    }
    let _even_after_a_panic = Stop;
    RECORD.set(Some(Vec::new()));
    decode();
    RECORD.take().unwrap_or_default()
}

#[derive(Clone, Debug)]
pub(crate) struct DecodeError(Box<Details>);

#[derive(Clone, Debug)]
struct Details {
    kind: RefusalKind,
    at: Option<Position>,
    subject: Option<String>,
    message: String,
}

impl DecodeError {
    #[cold]
    fn new(kind: RefusalKind, subject: Option<&str>, message: String) -> Self {
        let subject = subject.map(str::to_owned);
        let error = Self(Box::new(Details { kind, at: None, subject, message }));
        RECORD.with_borrow_mut(|record| {
            if let Some(record) = record {
                record.push(error.clone());
            }
        });
        error
    }

    #[cold]
    pub(super) fn wrong_type(expected: &dyn Expected) -> Self {
        Self::new(RefusalKind::InvalidType, None, format!("expected {expected}"))
    }

    #[cold]
    fn unknown(kind: RefusalKind, what: &str, name: &str, known: &[&str]) -> Self {
        let mut message = what.to_owned();
        push_quoted(&mut message, name);
        for (index, name) in known.iter().enumerate() {
            message.push_str(if index == 0 { ", expected one of `" } else { ", `" });
            message.push_str(name);
            message.push('`');
        }
        Self::new(kind, Some(name), message)
    }

    /// Notes the value being decoded, unless one inside it was noted already.
    #[cold]
    #[inline(never)]
    pub(super) fn at(mut self, position: Position) -> Self {
        self.0.at.get_or_insert(position);
        self
    }

    /// Whether a value of the right shape was refused. serde also raises errors on its way past
    /// an absent flattened `Option`, or past the untagged variants of another shape.
    pub(crate) fn is_about_content(&self) -> bool {
        let on_the_way: &[&str] = match self.0.kind {
            RefusalKind::Custom => &["no variant of enum", "did not match any variant"],
            RefusalKind::InvalidValue => &["map with a single key"],
            RefusalKind::InvalidLength => &[" element"],
            _ => return false,
        };
        // `str::contains` would add a kilobyte to every module.
        let message = self.0.message.as_bytes();
        !on_the_way
            .iter()
            .any(|words| message.windows(words.len()).any(|it| it == words.as_bytes()))
    }

    pub(crate) fn message(&self) -> &str {
        &self.0.message
    }

    pub(crate) fn locate(self, document: &Document<'_>) -> Refusal {
        let Details { kind, at, subject, mut message } = *self.0;
        if let Some(at) = at
            && document.end_of(at) == at + 1
            && subject.is_none()
        {
            message.push_str(", got ");
            document.push_summary(&mut message, at);
        }
        Refusal { kind, path: document.path_to(at.unwrap_or(0)), subject, message }
    }
}

// serde's default wording prints floats, which would put 8 kB of formatting into every module.
impl de::Error for DecodeError {
    fn custom<T: Display>(message: T) -> Self {
        Self::new(RefusalKind::Custom, None, format!("{message}"))
    }

    fn invalid_type(_: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self::wrong_type(expected)
    }

    fn invalid_value(_: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self::new(RefusalKind::InvalidValue, None, format!("expected {expected}"))
    }

    fn invalid_length(_: usize, expected: &dyn Expected) -> Self {
        Self::new(RefusalKind::InvalidLength, None, format!("wrong length, expected {expected}"))
    }

    fn unknown_variant(variant: &str, known: &'static [&'static str]) -> Self {
        Self::unknown(RefusalKind::UnknownVariant, "unknown variant ", variant, known)
    }

    fn unknown_field(field: &str, known: &'static [&'static str]) -> Self {
        Self::unknown(RefusalKind::UnknownField, "unknown field ", field, known)
    }

    fn missing_field(field: &'static str) -> Self {
        Self::unknown(RefusalKind::MissingField, "missing field ", field, &[])
    }

    fn duplicate_field(field: &'static str) -> Self {
        Self::unknown(RefusalKind::Custom, "duplicate field ", field, &[])
    }
}

impl Display for DecodeError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.message)
    }
}

impl std::error::Error for DecodeError {}
