//! A JSON value as one flat list of tokens.

use crate::plan::MAX_SAFE_INTEGER;

/// Where a value stands in its [`Document`].
pub(crate) type Position = u32;

/// Containers are followed by their contents: items, or alternating keys and values.
#[derive(Clone, Copy)]
pub(crate) enum Token {
    Null,
    Boolean(bool),
    /// `2.0` is one too, as it is in JavaScript, so that every host sees the same value.
    Integer(Packed<i64>),
    /// Above `i64::MAX`.
    Huge(Packed<u64>),
    Float(Packed<f64>),
    /// Offsets past the end of the source continue in [`Document::unescaped`].
    Text {
        start: u32,
        len: u32,
    },
    Array {
        len: u32,
        end: Position,
    },
    Object {
        len: u32,
        end: Position,
    },
    /// A string that held JSON, which was parsed to this position.
    Moved(Position),
    /// A null that stood for "not given". Its key is skipped too.
    Absent,
}

/// Keeps a token at 12 bytes, which bounds the memory that `[1,1,1,..]` takes.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
pub(crate) struct Packed<T>(pub(crate) T);

impl Token {
    pub(crate) fn from_float(number: f64) -> Self {
        let whole = number as i64;
        if whole as f64 == number && is_safe(whole) {
            Self::Integer(Packed(whole))
        } else {
            Self::Float(Packed(number))
        }
    }

    pub(crate) fn number(self) -> Option<f64> {
        match self {
            Self::Integer(Packed(number)) => Some(number as f64),
            Self::Huge(Packed(number)) => Some(number as f64),
            Self::Float(Packed(number)) => Some(number),
            _ => None,
        }
    }

    /// Whether this is in the range of 64-bit integers but not exact in JavaScript. It is judged by
    /// value, because a page writes `1e18` out in full.
    pub(crate) fn is_unsafe_integer(self) -> bool {
        self.number()
            .is_some_and(|n| n.abs() > MAX_SAFE_INTEGER as f64 && n.abs() <= u64::MAX as f64)
    }
}

pub(super) fn is_safe(integer: i64) -> bool {
    (-MAX_SAFE_INTEGER..=MAX_SAFE_INTEGER).contains(&integer)
}

/// The root value is at position 0.
#[derive(Clone)]
pub(crate) struct Document<'s> {
    pub(super) source: &'s str,
    pub(super) unescaped: String,
    pub(super) tokens: Vec<Token>,
}

/// The positions of an array's items, or of an object's keys. It does not borrow the document, so
/// that the checker can repair values as it goes.
#[derive(Clone, Copy)]
pub(crate) struct Cursor {
    next: Position,
    end: Position,
}

impl Cursor {
    #[inline]
    pub(crate) fn next_item(&mut self, document: &Document<'_>) -> Option<Position> {
        let item = self.next;
        if item >= self.end {
            return None;
        }
        self.next = document.end_of(item);
        Some(document.resolve(item))
    }

    /// The positions of the next key and its value.
    #[inline]
    pub(crate) fn next_entry(&mut self, document: &Document<'_>) -> Option<(Position, Position)> {
        while self.next < self.end {
            let (key, value) = (self.next, self.next + 1);
            self.next = document.end_of(value);
            if !matches!(document.token(value), Token::Absent) {
                return Some((key, document.resolve(value)));
            }
        }
        None
    }
}

impl Document<'_> {
    #[inline]
    pub(crate) fn token(&self, at: Position) -> Token {
        self.tokens[at as usize]
    }

    pub(crate) fn token_count(&self) -> usize {
        self.tokens.len()
    }

    /// The position after this value and all that it holds.
    #[inline]
    pub(crate) fn end_of(&self, at: Position) -> Position {
        match self.token(at) {
            Token::Array { end, .. } | Token::Object { end, .. } => end,
            _ => at + 1,
        }
    }

    #[inline]
    pub(crate) fn resolve(&self, at: Position) -> Position {
        match self.token(at) {
            Token::Moved(to) => to,
            _ => at,
        }
    }

    #[inline]
    pub(crate) fn contents(&self, container: Position) -> Cursor {
        Cursor { next: container + 1, end: self.end_of(container) }
    }

    #[inline]
    pub(crate) fn text(&self, at: Position) -> Option<&str> {
        let Token::Text { start, len } = self.token(at) else { return None };
        let (start, len) = (start as usize, len as usize);
        match start.checked_sub(self.source.len()) {
            None => self.source.get(start..start + len),
            Some(start) => self.unescaped.get(start..start + len),
        }
    }

    #[inline]
    pub(crate) fn key(&self, at: Position) -> &str {
        self.text(at).unwrap_or_default()
    }

    /// The value of `key` in an object.
    pub(crate) fn get(&self, object: Position, key: &str) -> Option<Position> {
        let mut entries = self.contents(object);
        while let Some((name, value)) = entries.next_entry(self) {
            if self.key(name) == key {
                return Some(value);
            }
        }
        None
    }

    /// Frees the tokens once they are decoded, so that the tool can have their memory.
    pub(crate) fn release(&mut self) {
        self.tokens = Vec::new();
        self.unescaped = String::new();
    }

    /// Renames a key to one that serde will ignore.
    pub(crate) fn blank_key(&mut self, key: Position) {
        self.tokens[key as usize] = Token::Text { start: 0, len: 0 };
    }

    pub(crate) fn mark_absent(&mut self, at: Position) {
        self.tokens[at as usize] = Token::Absent;
    }

    /// The first value within `at` that JavaScript would round.
    pub(crate) fn find_unsafe_integer(&self, at: Position) -> Option<Position> {
        (at..self.end_of(at)).find(|&inner| self.token(inner).is_unsafe_integer())
    }
}
