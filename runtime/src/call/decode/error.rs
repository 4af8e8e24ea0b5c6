//! The error that serde raises while decoding, and a record of those that it swallows.

use std::cell::{Cell, RefCell};
use std::fmt::{self, Display};

use serde::de::{self, Expected, Unexpected};
use webmcp_tool_core::decoding::{Decoding, ErrorKind, SerdeError};
use webmcp_tool_core::json::{Append, Position, push_quoted};

/// Later errors are only counted.
const MAX_ERRORS_KEPT: usize = 256;

// serde makes errors through associated functions, which have no way to the decoder.
thread_local! {
    /// The errors raised since a value was last decoded.
    static RAISED: Cell<u32> = const { Cell::new(0) };
    static RECORD: RefCell<Option<Box<Decoding>>> = const { RefCell::new(None) };
}

/// Most calls have nothing to note, and make no record.
#[cold]
#[inline(never)]
fn note(change: &mut dyn FnMut(&mut Decoding)) {
    RECORD.with_borrow_mut(|record| change(record.get_or_insert_default()));
}

/// Records one decoding. It holds the record of any that is under way around it.
#[derive(Default)]
pub(crate) struct Recorder(u32, Option<Box<Decoding>>);

impl Recorder {
    pub(super) fn start(&mut self) {
        *self = Self(RAISED.take(), RECORD.take());
    }

    /// Tells `decoding` what serde did with the value at `root`.
    pub(crate) fn finish(
        &mut self,
        root: Position,
        failure: Option<DecodeError>,
        decoding: &mut Decoding,
    ) {
        note_decoded(root);
        RAISED.set(self.0);
        if let Some(record) = RECORD.replace(self.1.take()) {
            *decoding = Decoding { failure: failure.map(|error| *error.at(root).0), ..*record };
        }
    }
}

/// Puts the errors raised meanwhile down to the value that has just been decoded.
#[inline(always)]
pub(super) fn note_decoded(at: Position) {
    #[cold]
    #[inline(never)]
    fn claim(at: Position) {
        note(&mut |record| {
            record.swallowed.push((at, RAISED.take()));
            let unplaced = record.errors.iter_mut().rev().take_while(|error| error.at.is_none());
            unplaced.for_each(|error| error.at = Some(at));
        });
    }
    if RAISED.get() != 0 {
        claim(at);
    }
}

#[cold]
#[inline(never)]
pub(super) fn note_ignored(at: Position) {
    note(&mut |record| record.ignored.push(at));
}

#[derive(Debug)]
pub(crate) struct DecodeError(Box<SerdeError>);

impl DecodeError {
    #[cold]
    fn new(kind: ErrorKind, subject: Option<&str>, message: String) -> Self {
        let error = SerdeError { kind, at: None, subject: subject.map(str::to_owned), message };
        RAISED.set(RAISED.get().saturating_add(1));
        note(&mut |record| {
            if record.errors.len() < MAX_ERRORS_KEPT {
                record.errors.push(error.clone());
            }
        });
        Self(Box::new(error))
    }

    #[cold]
    pub(super) fn wrong_type(expected: &dyn Expected) -> Self {
        Self::new(ErrorKind::InvalidType, None, format!("expected {expected}"))
    }

    #[cold]
    #[inline(never)]
    fn unwanted(opening: &str, expected: &dyn Expected) -> Self {
        Self::new(ErrorKind::Other, None, format!("{opening}{expected}"))
    }

    #[cold]
    fn about(kind: ErrorKind, what: &str, name: &str, known: &[&str]) -> Self {
        let mut message = what.to_owned();
        push_quoted(&mut message, name);
        for (index, name) in known.iter().enumerate() {
            message.append(if index == 0 { ", expected one of `" } else { ", `" });
            message.append(name);
            message.append("`");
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
}

// serde's default wording prints floats, which would put 8 kB of formatting into every module.
impl de::Error for DecodeError {
    fn custom<T: Display>(message: T) -> Self {
        Self::new(ErrorKind::Other, None, format!("{message}"))
    }

    fn invalid_type(_: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self::wrong_type(expected)
    }

    fn invalid_value(_: Unexpected<'_>, expected: &dyn Expected) -> Self {
        Self::unwanted("expected ", expected)
    }

    fn invalid_length(_: usize, expected: &dyn Expected) -> Self {
        Self::unwanted("wrong length, expected ", expected)
    }

    #[inline(never)]
    fn unknown_variant(variant: &str, known: &'static [&'static str]) -> Self {
        Self::about(ErrorKind::UnknownVariant, "unknown variant ", variant, known)
    }

    #[inline(never)]
    fn unknown_field(field: &str, known: &'static [&'static str]) -> Self {
        Self::about(ErrorKind::UnknownField, "unknown field ", field, known)
    }

    #[inline(never)]
    fn missing_field(field: &'static str) -> Self {
        Self::about(ErrorKind::MissingField, "missing field ", field, &[])
    }

    #[inline(never)]
    fn duplicate_field(field: &'static str) -> Self {
        note(&mut |record| record.duplicate = Some(field.to_owned()));
        Self::about(ErrorKind::Other, "duplicate field ", field, &[])
    }
}

impl Display for DecodeError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0.message)
    }
}

impl std::error::Error for DecodeError {}
