//! Keeps the values of secret keys out of messages.
//!
//! It goes by the keys in the document, so it also holds where a value fits no part of the schema.

use super::Extras;
use crate::json::{Document, Position};

/// A message that shares this many bytes with a secret is taken to repeat it.
const TELLING_BYTES: usize = 4;
/// A longer message is not searched, and counts as repeating any secret.
const MAX_SEARCHED_BYTES: usize = 200;

/// Stands for the target once the search is inside it.
const INSIDE: Position = Position::MAX;

pub(super) struct Secrets<'s> {
    pub document: &'s Document<'s>,
    pub keys: &'s [String],
    pub extras: Extras,
}

impl Secrets<'_> {
    /// Whether the value at `target` is a secret, or has one inside.
    pub fn are_in(&self, target: Position) -> bool {
        self.are_repeated(target, "")
    }

    /// Whether a message about the value at `target` repeats a secret in it.
    pub fn are_repeated(&self, target: Position, message: &str) -> bool {
        !self.keys.is_empty() && (self.extras.repeats_secret)(self, target, message)
    }

    pub fn search_all(&self, target: Position, message: &str) -> bool {
        self.search(self.document.resolve(0), target, false, message)
    }

    fn search(&self, at: Position, target: Position, is_secret: bool, message: &str) -> bool {
        let target = if at == target { INSIDE } else { target };
        if self.document.token(at).is_container() {
            return self.document.children(at).any(|(key, value)| {
                let is_secret = is_secret || key != value && self.is_secret_key(key);
                self.search(value, target, is_secret, message)
            });
        }
        // JSON in a string may hold any key.
        let may_hold_one = matches!(self.document.key(at).as_bytes(), [b'{' | b'[', ..]);
        target == INSIDE
            && (is_secret || may_hold_one)
            && repeats(message.as_bytes(), self.document.spelling(at).as_bytes())
    }

    fn is_secret_key(&self, key: Position) -> bool {
        let key = self.document.key(key).as_bytes();
        self.keys.iter().any(|end| {
            key[key.len().saturating_sub(end.len())..].eq_ignore_ascii_case(end.as_bytes())
        })
    }
}

fn repeats(message: &[u8], secret: &[u8]) -> bool {
    let size = secret.len().clamp(1, TELLING_BYTES);
    let is_in_message = |part| message.windows(size).any(|it| it.eq_ignore_ascii_case(part));
    !(1..=MAX_SEARCHED_BYTES).contains(&message.len()) || secret.windows(size).any(is_in_message)
}
