//! Reads JSON text (RFC 8259) straight into a [`Document`]'s tokens.
//!
//! serde_json's parser, with the exact floats that we need, would be a quarter of a small module's
//! download. The tests hold this one to its verdicts and values.

use super::decimal;
use super::document::{Document, Packed, Position, Token};
use super::write::push_start;

/// The nesting allowed in JSON that we wrote ourselves. It keeps recursion within any stack.
pub const OWN_DEPTH: usize = 256;

/// What follows the backslash in a short escape, and the character that it stands for.
const ESCAPES: [&[u8; 8]; 2] = [b"\"\\nrtbf/", b"\"\\\n\r\t\x08\x0c/"];

/// Each of those by the other, or else 0.
static MEANINGS: [u8; 128] = lookup(ESCAPES[0], ESCAPES[1]);
pub(super) static LETTERS: [u8; 128] = lookup(ESCAPES[1], ESCAPES[0]);

const fn lookup(keys: &[u8], values: &[u8]) -> [u8; 128] {
    let (mut table, mut index) = ([0; 128], 0);
    while index < keys.len() {
        table[keys[index] as usize] = values[index];
        index += 1;
    }
    table
}

#[derive(Debug)]
pub enum ParseError {
    TooDeep,
    /// JavaScript allows these in strings, and Rust does not.
    LoneSurrogate,
    NumberTooLarge,
    /// At this byte.
    Syntax(usize),
}

type Result<T = ()> = std::result::Result<T, ParseError>;

impl<'s> Document<'s> {
    /// `max_depth` counts arrays and objects, the root included.
    pub fn parse(source: &'s str, max_depth: usize) -> Result<Self> {
        let tokens = Vec::with_capacity((source.len() / 4 + 4).min(1024));
        let mut document = Self {
            source,
            unescaped: String::new(),
            respelt: 0,
            tokens,
            #[cfg(not(target_family = "wasm"))]
            whole_floats: Vec::new(),
        };
        Parser { document: &mut document, json: source, at: 0, base: 0 }.whole(max_depth)?;
        Ok(document)
    }

    /// Replaces the string at `at` by the JSON that it holds, if `wanted` takes that kind of value.
    pub fn unquote(
        &mut self,
        at: Position,
        max_depth: usize,
        wanted: &dyn Fn(Token) -> bool,
    ) -> Option<Position> {
        let Token::Text { start, .. } = self.token(at) else { return None };
        // Strings within strings could otherwise copy the input once per level.
        if self.unescaped.len() > 2 * self.source.len() + self.respelt {
            return None;
        }
        let (json, root) = (&self.key(at).to_owned(), self.tokens.len());
        let parsed = Parser { document: self, json, at: 0, base: start as usize }.whole(max_depth);
        if parsed.is_err() || !wanted(self.tokens[root]) {
            self.tokens.truncate(root);
            return None;
        }
        self.tokens[at as usize] = Token::Moved(root as Position);
        Some(root as Position)
    }
}

/// The number in a string, which may have a plus sign and leading zeros.
pub fn parse_number(text: &str) -> Option<f64> {
    let (sign, mut digits) = match text.split_at_checked(1)? {
        ("-", digits) => (-1.0, digits),
        ("+", digits) => (1.0, digits),
        _ => (1.0, text),
    };
    while let [b'0', b'0'..=b'9', ..] = digits.as_bytes() {
        digits = digits.get(1..)?;
    }
    Some(sign * Document::parse(digits, 0).ok()?.token(0).number()?)
}

struct Parser<'p, 's> {
    document: &'p mut Document<'s>,
    json: &'p str,
    at: usize,
    /// Where `json` stands in the document's text.
    base: usize,
}

impl<'p> Parser<'p, '_> {
    fn whole(mut self, max_depth: usize) -> Result {
        self.value(max_depth)?;
        self.skip_space();
        self.require(self.at == self.json.len())
    }

    #[inline(always)]
    fn require(&self, holds: bool) -> Result {
        if holds { Ok(()) } else { Err(ParseError::Syntax(self.at)) }
    }

    /// 0 at the end, which is valid nowhere.
    #[inline(always)]
    fn peek(&self) -> u8 {
        self.json.as_bytes().get(self.at).copied().unwrap_or(0)
    }

    #[inline(always)]
    fn take(&mut self, byte: u8) -> bool {
        let is_next = self.peek() == byte;
        self.at += usize::from(is_next);
        is_next
    }

    #[inline(always)]
    fn rest(&self) -> &'p [u8] {
        self.json.as_bytes().get(self.at..).unwrap_or_default()
    }

    #[inline(always)]
    fn skip_space(&mut self) {
        while matches!(self.peek(), b' ' | b'\t' | b'\n' | b'\r') {
            self.at += 1;
        }
    }

    fn value(&mut self, depth_left: usize) -> Result {
        self.skip_space();
        let token = match self.peek() {
            b'"' => self.string()?,
            b'[' => return self.container(b']', depth_left),
            b'{' => return self.container(b'}', depth_left),
            b't' => self.word(b"true", Token::Boolean(true))?,
            b'f' => self.word(b"false", Token::Boolean(false))?,
            b'n' => self.word(b"null", Token::Null)?,
            _ => self.number()?,
        };
        self.push(token);
        Ok(())
    }

    #[inline(always)]
    fn push(&mut self, token: Token) {
        if self.document.tokens.len() == self.document.tokens.capacity() {
            self.grow();
        }
        self.document.tokens.push(token);
    }

    /// Expects the rest of the text to be as dense as what was read. Doubling could take twice the
    /// room that is needed, on top of the room that it leaves behind.
    #[cold]
    fn grow(&mut self) {
        let tokens = &mut self.document.tokens;
        let unread = self.json.len() - self.at;
        let expected = tokens.len() as u64 * unread as u64 / (self.at as u64 + 1);
        tokens.reserve_exact(expected.min(unread as u64 / 2) as usize + tokens.len() / 8 + 8);
    }

    #[inline(always)]
    fn word(&mut self, word: &[u8], token: Token) -> Result<Token> {
        self.require(self.rest().starts_with(word))?;
        self.at += word.len();
        Ok(token)
    }

    fn container(&mut self, closer: u8, depth_left: usize) -> Result {
        let depth_left = depth_left.checked_sub(1).ok_or(ParseError::TooDeep)?;
        let (own, mut len) = (self.document.tokens.len(), 0);
        self.push(Token::Null);
        self.at += 1;
        self.skip_space();
        while !self.take(closer) {
            let is_separated = len == 0 || self.take(b',');
            self.require(is_separated)?;
            if closer == b'}' {
                self.skip_space();
                self.require(self.peek() == b'"')?;
                self.value(0)?;
                self.skip_space();
                let has_colon = self.take(b':');
                self.require(has_colon)?;
            }
            self.value(depth_left)?;
            self.skip_space();
            len += 1;
        }
        let end = self.document.tokens.len() as Position;
        self.document.tokens[own] =
            if closer == b'}' { Token::Object { len, end } } else { Token::Array { len, end } };
        Ok(())
    }

    #[inline(always)]
    fn string(&mut self) -> Result<Token> {
        let start = self.at + 1;
        self.at = start;
        self.at += plain_prefix(self.rest());
        let len = (self.at - start) as u32;
        if self.take(b'"') {
            return Ok(Token::Text { start: (self.base + start) as u32, len, is_optional: false });
        }
        self.escaped_string(start)
    }

    #[inline(never)]
    fn escaped_string(&mut self, mut plain_from: usize) -> Result<Token> {
        let start = self.document.unescaped.len();
        loop {
            let plain = self.json.get(plain_from..).unwrap_or_default();
            push_start(&mut self.document.unescaped, plain, self.at - plain_from);
            if self.take(b'"') {
                let len = (self.document.unescaped.len() - start) as u32;
                return Ok(Token::Text {
                    start: (self.document.source.len() + start) as u32,
                    len,
                    is_optional: false,
                });
            }
            let character = self.escape()?;
            self.document.unescaped.push(character);
            plain_from = self.at;
            self.at += plain_prefix(self.rest());
        }
    }

    fn escape(&mut self) -> Result<char> {
        let [b'\\', letter, ..] = *self.rest() else { return Err(ParseError::Syntax(self.at)) };
        if let Some(&meaning @ 1..) = MEANINGS.get(usize::from(letter)) {
            self.at += 2;
            return Ok(meaning.into());
        }
        let mut code = self.code_unit().ok_or(ParseError::Syntax(self.at))?;
        if (0xD800..0xDC00).contains(&code)
            && let Some(low @ 0xDC00..0xE000) = self.code_unit()
        {
            code = 0x10000 + ((code - 0xD800) << 10) + (low - 0xDC00);
        }
        char::from_u32(code).ok_or(ParseError::LoneSurrogate)
    }

    #[inline(never)]
    fn code_unit(&mut self) -> Option<u32> {
        let mut digits = self.rest().strip_prefix(b"\\u")?.get(..4)?.iter();
        let unit =
            digits.try_fold(0, |unit, &digit| Some(unit * 16 + char::from(digit).to_digit(16)?))?;
        self.at += 6;
        Some(unit)
    }

    /// Also writes them after the digits of `value`, which wraps around.
    #[inline(always)]
    fn digits(&mut self, value: &mut u64) -> Result<&'p [u8]> {
        let rest = self.rest();
        let count = decimal::read_digits(rest, value);
        self.require(count > 0)?;
        self.at += count;
        Ok(&rest[..count])
    }

    /// What follows the `e`.
    #[inline(never)]
    fn exponent(&mut self) -> Result<i64> {
        let is_negative = !self.take(b'+') && self.take(b'-');
        let (start, mut size) = (self.at, 0);
        while let digit @ b'0'..=b'9' = self.peek() {
            size = (10 * size + i64::from(digit - b'0')).min(1 << 40);
            self.at += 1;
        }
        self.require(self.at > start)?;
        Ok(if is_negative { -size } else { size })
    }

    #[inline(always)]
    fn number(&mut self) -> Result<Token> {
        let is_negative = self.take(b'-');
        let mut wrapped = 0;
        let whole = self.digits(&mut wrapped)?;
        self.require(!matches!(whole, [b'0', _, ..]))?;
        let fraction = if self.take(b'.') { self.digits(&mut wrapped)? } else { &[] };
        let mut exponent = 0;
        if matches!(self.peek(), b'e' | b'E') {
            self.at += 1;
            exponent = self.exponent()?;
        } else if fraction.is_empty() && decimal::fits(whole) {
            match (is_negative, 0i64.checked_sub_unsigned(wrapped), i64::try_from(wrapped)) {
                (true, Some(integer), _) | (false, _, Ok(integer)) => {
                    return Ok(Token::Integer(Packed(integer)));
                }
                (false, _, Err(_)) => return Ok(Token::Huge(Packed(wrapped))),
                (true, None, _) => {}
            }
        }
        let size = decimal::to_float(whole, fraction, wrapped, exponent)
            .ok_or(ParseError::NumberTooLarge)?;
        let token = Token::from_float(if is_negative { -size } else { size });
        #[cfg(not(target_family = "wasm"))]
        if let Token::Integer(_) = token {
            self.document.whole_floats.push(self.document.tokens.len() as Position);
        }
        Ok(token)
    }
}

/// How many bytes come before the first that a JSON string cannot hold as it is.
#[inline]
pub(super) fn plain_prefix(bytes: &[u8]) -> usize {
    const ONES: u64 = u64::MAX / 255;
    let (words, tail) = bytes.as_chunks::<8>();
    for (index, &word) in words.iter().enumerate() {
        // Subtracting sets the top bit of a byte that was below 0x20, or that the xor made zero.
        let word = u64::from_le_bytes(word);
        let equals = |byte: u8| (word ^ (ONES * u64::from(byte))).wrapping_sub(ONES);
        let special =
            (word.wrapping_sub(ONES * 0x20) | equals(b'"') | equals(b'\\')) & !word & (ONES << 7);
        if special != 0 {
            return 8 * index + special.trailing_zeros() as usize / 8;
        }
    }
    let is_special = |byte: &u8| matches!(byte, ..0x20 | b'"' | b'\\');
    8 * words.len() + tail.iter().position(is_special).unwrap_or(tail.len())
}
