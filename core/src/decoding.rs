//! What our `Deserializer` saw while serde decoded a document.

use serde::{Deserialize, Serialize};

use crate::json::Position;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Decoding {
    /// The error that ended it.
    pub failure: Option<SerdeError>,
    /// How many errors serde raised and then swallowed, by the value that it was decoding. It does
    /// that for each untagged variant that fails, and for a flattened `Option` that becomes `None`.
    /// Whatever serde has buffered counts as one value.
    pub swallowed: Vec<(Position, u32)>,
    /// The first of those errors, for messages.
    pub errors: Vec<SerdeError>,
    /// The last field that serde met twice.
    pub duplicate: Option<String>,
    /// The values that serde skipped unread.
    pub ignored: Vec<Position>,
}

impl Decoding {
    pub fn swallowed_count(&self) -> u64 {
        self.swallowed.iter().map(|&(_, count)| u64::from(count)).sum()
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SerdeError {
    pub kind: ErrorKind,
    /// The value being decoded. It stops at a tagged, untagged or flattened one, which serde buffers.
    pub at: Option<Position>,
    /// The field or variant that the error is about, if any.
    pub subject: Option<String>,
    pub message: String,
}

/// Which constructor of `serde::de::Error` was called.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ErrorKind {
    InvalidType,
    UnknownVariant,
    UnknownField,
    MissingField,
    /// `custom`, `invalid_value` and `invalid_length`, by which a type's own validation refuses.
    Other,
}
