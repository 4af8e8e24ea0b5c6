//! Writes JSON text as serde_json does.

use std::borrow::Cow;

use super::document::{Document, Packed, Position, Token};
use super::parse::{LETTERS, plain_prefix};

/// `push_str` for messages and other text that is in no hurry. That one is inlined, which adds about
/// 60 bytes to a module for each use.
pub trait Append {
    fn append(&mut self, text: &str);
}

impl Append for String {
    #[inline(never)]
    fn append(&mut self, text: &str) {
        self.push_str(text);
    }
}

#[inline(never)]
pub fn push_string(json: &mut String, mut text: &str) {
    json.reserve(text.len() + 2);
    json.push('"');
    // Most keys and many values are this short, and then done sooner a letter at a time.
    if text.len() < 12
        && text.bytes().all(|byte| matches!(byte, b' '..0x80) && byte != b'"' && byte != b'\\')
    {
        text.bytes().for_each(|letter| json.push(char::from(letter & 0x7f)));
        return json.push('"');
    }
    loop {
        let plain = plain_prefix(text.as_bytes());
        push_start(json, text, plain);
        let Some(&special) = text.as_bytes().get(plain) else { break };
        push_escape(json, special);
        text = text.get(plain + 1..).unwrap_or_default();
    }
    json.push('"');
}

/// Adds the first `len` bytes of `text`. In wasm a copy of unknown length is a call out of the module,
/// so it is quicker to copy a fixed length and cut that short.
#[inline(always)]
pub(super) fn push_start(json: &mut String, text: &str, len: usize) {
    const SHORT: usize = 32;
    match text.get(..SHORT).filter(|_| len <= SHORT) {
        Some(more) => {
            json.push_str(more);
            json.truncate(json.len() - SHORT + len);
        }
        None => json.push_str(text.get(..len).unwrap_or_default()),
    }
}

#[inline(always)]
fn push_escape(json: &mut String, special: u8) {
    // The mask tells the compiler that each is one byte.
    let mut push = |letter: u8| json.push(char::from(letter & 0x7f));
    push(b'\\');
    match LETTERS[usize::from(special % 128)] {
        0 => {
            let hex = |digit: u8| b"0123456789abcdef"[usize::from(digit % 16)];
            [b'u', b'0', b'0', hex(special / 16), hex(special)].into_iter().for_each(push);
        }
        letter => push(letter),
    }
}

/// A whole number gets no `.0`. NaN and the infinities come out as words, which are not JSON.
pub fn push_float(json: &mut String, number: impl zmij::Float) {
    let mut buffer = zmij::Buffer::new();
    let digits = buffer.format(number);
    json.push_str(digits.strip_suffix(".0").unwrap_or(digits));
}

impl Document<'_> {
    /// The document with its repairs.
    pub fn to_json(&self) -> String {
        self.json_at(self.resolve(0))
    }

    /// Each of `entries`, such as `"a":1`, is added at the end of its object.
    pub fn to_json_with(&self, entries: &[(Position, String)]) -> String {
        let mut added =
            vec![String::new(); if entries.is_empty() { 0 } else { self.token_count() }];
        entries.iter().for_each(|(object, entry)| added[*object as usize].extend([",", entry]));
        let mut json = String::new();
        self.push_value(&mut json, self.resolve(0), &added);
        json
    }

    pub fn json_at(&self, at: Position) -> String {
        let mut json = String::new();
        self.push_value(&mut json, at, &[]);
        json
    }

    /// A string's text, or any other value's JSON.
    #[inline(never)]
    pub fn spelling(&self, at: Position) -> Cow<'_, str> {
        self.text(at).map_or_else(|| self.json_at(at).into(), Cow::Borrowed)
    }

    fn push_value(&self, json: &mut String, at: Position, added: &[String]) {
        let (open, close) = match self.token(at) {
            Token::Array { .. } => ("[", "]"),
            Token::Object { .. } => ("{", "}"),
            Token::Boolean(value) => return json.append(if value { "true" } else { "false" }),
            Token::Integer(Packed(value)) => {
                return json.append(itoa::Buffer::new().format(value));
            }
            Token::Huge(Packed(value)) => return json.append(itoa::Buffer::new().format(value)),
            Token::Float(Packed(value)) => return push_float(json, value),
            Token::Text { .. } => return push_string(json, self.key(at)),
            _ => return json.append("null"),
        };
        json.append(open);
        let mut separator = "";
        for (key, value) in self.children(at) {
            json.append(std::mem::replace(&mut separator, ","));
            if key != value {
                self.push_value(json, key, added);
                json.append(":");
            }
            self.push_value(json, value, added);
        }
        // The first entry of an object needs no comma.
        json.append(
            added.get(at as usize).and_then(|it| it.get(1 - separator.len()..)).unwrap_or_default(),
        );
        json.append(close);
    }
}
