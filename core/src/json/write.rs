//! Writes JSON text as serde_json does.

use std::borrow::Cow;

use super::document::{Document, Packed, Position, Token};
use super::parse::{ESCAPE_LETTERS, ESCAPED, plain_prefix};

pub fn push_string(json: &mut String, mut text: &str) {
    json.reserve(text.len() + 2);
    json.push('"');
    while let Some((plain, rest)) = text.split_at_checked(plain_prefix(text.as_bytes())) {
        json.push_str(plain);
        let Some(special) = rest.bytes().next() else { break };
        push_escape(json, special);
        text = rest.get(1..).unwrap_or_default();
    }
    json.push('"');
}

#[inline(never)]
fn push_escape(json: &mut String, special: u8) {
    let hex = |digit: u8| b"0123456789abcdef"[usize::from(digit % 16)];
    let letters: &[u8] = match ESCAPED.iter().position(|&known| known == special) {
        Some(index) => &[b'\\', ESCAPE_LETTERS[index]],
        None => &[b'\\', b'u', b'0', b'0', hex(special / 16), hex(special)],
    };
    letters.iter().for_each(|&letter| json.push(char::from(letter)));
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
            Token::Array { .. } => ('[', ']'),
            Token::Object { .. } => ('{', '}'),
            Token::Boolean(value) => return json.push_str(if value { "true" } else { "false" }),
            Token::Integer(Packed(value)) => {
                return json.push_str(itoa::Buffer::new().format(value));
            }
            Token::Huge(Packed(value)) => return json.push_str(itoa::Buffer::new().format(value)),
            Token::Float(Packed(value)) => return push_float(json, value),
            Token::Text { .. } => return push_string(json, self.key(at)),
            _ => return json.push_str("null"),
        };
        json.push(open);
        let mut separator = "";
        for (key, value) in self.children(at) {
            json.push_str(std::mem::replace(&mut separator, ","));
            if key != value {
                self.push_value(json, key, added);
                json.push(':');
            }
            self.push_value(json, value, added);
        }
        // The first entry of an object needs no comma.
        json.push_str(
            added.get(at as usize).and_then(|it| it.get(1 - separator.len()..)).unwrap_or_default(),
        );
        json.push(close);
    }
}
