//! A JSON value as one flat list of tokens.

use super::write::Append;

/// The largest integer that JavaScript holds exactly: 2^53 - 1.
pub const MAX_SAFE_INTEGER: i64 = (1 << 53) - 1;

/// Where a value stands in its [`Document`].
pub type Position = u32;

/// Containers are followed by their contents: items, or alternating keys and values.
#[derive(Clone, Copy)]
pub enum Token {
    Null,
    Boolean(bool),
    /// `2.0` is one too, as it is in JavaScript and in JSON Schema.
    Integer(Packed<i64>),
    /// Above `i64::MAX`.
    Huge(Packed<u64>),
    Float(Packed<f64>),
    /// Offsets past the end of the source continue in [`Document::unescaped`].
    Text {
        start: u32,
        len: u32,
        /// It is a key that the checker knows could have been left out.
        is_optional: bool,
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
    /// A value that stood for "not given". Its key is skipped too.
    Absent {
        end: Position,
    },
}

/// Keeps a token at 12 bytes, which bounds the memory that `[1,1,1,..]` takes.
#[derive(Clone, Copy)]
#[repr(C, packed(4))]
pub struct Packed<T>(pub T);

impl Token {
    pub fn from_float(number: f64) -> Self {
        let whole = number as i64;
        if whole as f64 == number && is_safe(whole) {
            Self::Integer(Packed(whole))
        } else {
            Self::Float(Packed(number))
        }
    }

    pub fn is_container(self) -> bool {
        matches!(self, Self::Array { .. } | Self::Object { .. })
    }

    #[inline]
    pub fn number(self) -> Option<f64> {
        match self {
            Self::Integer(Packed(number)) => Some(number as f64),
            Self::Huge(Packed(number)) => Some(number as f64),
            Self::Float(Packed(number)) => Some(number),
            _ => None,
        }
    }

    /// Whether this is in the range of 64-bit integers but not exact in JavaScript. It is judged by
    /// value, because a page writes `1e18` out in full.
    pub fn is_unsafe_integer(self) -> bool {
        self.number()
            .is_some_and(|n| n.abs() > MAX_SAFE_INTEGER as f64 && n.abs() <= u64::MAX as f64)
    }
}

#[inline]
pub fn is_safe(integer: i64) -> bool {
    (-MAX_SAFE_INTEGER..=MAX_SAFE_INTEGER).contains(&integer)
}

/// Indexing would pass its own place, index and length from each of a hundred uses.
#[cold]
#[inline(never)]
fn past_the_end() -> ! {
    panic!("a position is past the end of its document")
}

/// The root value is at position 0.
#[derive(Clone)]
pub struct Document<'s> {
    pub(super) source: &'s str,
    pub(super) unescaped: String,
    /// How many of those bytes repairs have added.
    pub(super) respelt: usize,
    pub(super) tokens: Vec<Token>,
    /// The integers that were written like `2.0`, in order. JavaScript never writes one so.
    #[cfg(not(target_family = "wasm"))]
    pub(super) whole_floats: Vec<Position>,
}

/// The positions of an array's items, or of an object's keys. It does not borrow the document, so
/// that the checker can repair values as it goes.
#[derive(Clone, Copy)]
pub struct Cursor {
    next: Position,
    end: Position,
}

impl Cursor {
    #[inline]
    pub fn next_item(&mut self, document: &Document<'_>) -> Option<Position> {
        let item = self.next;
        if item >= self.end {
            return None;
        }
        self.next = document.end_of(item);
        Some(document.resolve(item))
    }

    /// The positions of the next key and its value.
    #[inline]
    pub fn next_entry(&mut self, document: &Document<'_>) -> Option<(Position, Position)> {
        while self.next < self.end {
            let (key, value) = (self.next, self.next + 1);
            self.next = document.end_of(value);
            if !matches!(document.token(value), Token::Absent { .. }) {
                return Some((key, document.resolve(value)));
            }
        }
        None
    }

    #[inline(never)]
    fn next_child(
        &mut self,
        document: &Document<'_>,
        is_entry: bool,
    ) -> Option<(Position, Position)> {
        match is_entry {
            true => self.next_entry(document),
            false => self.next_item(document).map(|item| (item, item)),
        }
    }
}

impl Document<'_> {
    #[inline]
    pub fn token(&self, at: Position) -> Token {
        *self.tokens.get(at as usize).unwrap_or_else(|| past_the_end())
    }

    pub fn token_count(&self) -> usize {
        self.tokens.len()
    }

    /// The position after this value and all that it holds.
    #[inline]
    pub fn end_of(&self, at: Position) -> Position {
        match self.token(at) {
            Token::Array { end, .. } | Token::Object { end, .. } | Token::Absent { end } => end,
            _ => at + 1,
        }
    }

    #[inline]
    pub fn resolve(&self, at: Position) -> Position {
        match self.token(at) {
            Token::Moved(to) => to,
            _ => at,
        }
    }

    #[inline]
    pub fn contents(&self, container: Position) -> Cursor {
        Cursor { next: container + 1, end: self.end_of(container) }
    }

    /// The keys and values of an object, or each item of an array twice. A scalar has none.
    pub fn children(&self, container: Position) -> impl Iterator<Item = (Position, Position)> {
        let (mut contents, is_object) = self.start_children(container);
        std::iter::from_fn(move || contents.next_child(self, is_object))
    }

    #[inline(never)]
    fn start_children(&self, container: Position) -> (Cursor, bool) {
        (self.contents(container), matches!(self.token(container), Token::Object { .. }))
    }

    #[inline(always)]
    pub fn text(&self, at: Position) -> Option<&str> {
        let Token::Text { start, len, .. } = self.token(at) else { return None };
        let (start, len) = (start as usize, len as usize);
        let (all, start) = match start.checked_sub(self.source.len()) {
            None => (self.source, start),
            Some(start) => (&*self.unescaped, start),
        };
        all.get(start..start + len)
    }

    /// As `text`, but out of line.
    #[inline(never)]
    pub fn key(&self, at: Position) -> &str {
        self.text(at).unwrap_or_default()
    }

    /// The value of `key` in an object.
    pub fn get(&self, object: Position, key: &str) -> Option<Position> {
        let mut entries = self.contents(object);
        while let Some((name, value)) = entries.next_child(self, true) {
            if self.key(name) == key {
                return Some(value);
            }
        }
        None
    }

    /// Frees the tokens once they are decoded, so that the tool can have their memory.
    pub fn release(&mut self) {
        self.tokens = Vec::new();
        self.unescaped = String::new();
    }

    pub fn copy_scalar(&mut self, from: Position, to: Position) {
        self.tokens[to as usize] = self.token(from);
    }

    /// Replaces a key or a scalar by a string.
    #[inline(never)]
    pub fn respell(&mut self, at: Position, text: &str) {
        let start = (self.source.len() + self.unescaped.len()) as u32;
        self.tokens[at as usize] =
            Token::Text { start, len: text.len() as u32, is_optional: false };
        self.unescaped.append(text);
        self.respelt += text.len();
    }

    /// Makes `{}` of a document that is null.
    pub fn null_as_object(&mut self) {
        if let [root @ Token::Null] = &mut self.tokens[..] {
            *root = Token::Object { len: 0, end: 1 };
        }
    }

    /// Makes each number in a value that was written like `2.0` a float again.
    #[cfg(not(target_family = "wasm"))]
    pub fn keep_floats(&mut self, at: Position) {
        let [from, to] =
            [at, self.end_of(at)].map(|it| self.whole_floats.partition_point(|&at| at < it));
        for &at in &self.whole_floats[from..to] {
            if let Token::Integer(Packed(whole)) = self.tokens[at as usize] {
                self.tokens[at as usize] = Token::Float(Packed(whole as f64));
            }
        }
    }

    /// Leaves a value out, with its key. A container's contents stay in place behind it.
    #[inline(never)]
    pub fn mark_absent(&mut self, at: Position) {
        self.tokens[at as usize] = Token::Absent { end: self.end_of(at) };
    }

    #[inline]
    pub fn mark_optional(&mut self, key: Position, is_so: bool) {
        if let Token::Text { is_optional, .. } = &mut self.tokens[key as usize] {
            *is_optional = is_so;
        }
    }

    /// Whether the value's key has been marked so.
    pub fn is_optional(&self, value: Position) -> bool {
        (1..self.tokens.len() as Position).any(|at| {
            matches!(self.token(at - 1), Token::Text { is_optional: true, .. })
                && self.resolve(at) == value
        })
    }

    /// The first value within `at` that JavaScript would round.
    pub fn find_unsafe_integer(&self, at: Position) -> Option<Position> {
        (at..self.end_of(at)).find(|&inner| self.token(inner).is_unsafe_integer())
    }
}
