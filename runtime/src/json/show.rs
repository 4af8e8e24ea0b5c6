//! Values and paths as they appear in messages, and a repaired document as JSON again.

use std::borrow::Cow;

use serde::ser::{Serialize, SerializeMap, SerializeSeq, Serializer};

use super::document::{Document, Packed, Position, Token};
use super::encode::{Encoder, Integers};

const MAX_QUOTED_BYTES: usize = 64;
const MAX_PATH_BYTES: usize = 400;

pub(crate) fn shorten(text: &str, max_bytes: usize) -> Cow<'_, str> {
    match text.get(..text.floor_char_boundary(max_bytes)) {
        Some(start) if start.len() < text.len() => Cow::Owned(format!("{start}…")),
        _ => Cow::Borrowed(text),
    }
}

fn push_json<T: Serialize + ?Sized>(message: &mut String, value: &T) {
    message.push_str(&Encoder::encode(value, Integers::Wide).unwrap_or_default());
}

pub(crate) fn push_quoted(message: &mut String, text: &str) {
    push_json(message, &*shorten(text, MAX_QUOTED_BYTES));
}

pub(crate) fn push_number(message: &mut String, number: f64) {
    push_json(message, &number);
}

/// Such as "1 item" or "3 items".
pub(crate) fn push_count(message: &mut String, count: usize, noun: &str) {
    message.push_str(&format!("{count} {noun}{}", if count == 1 { "" } else { "s" }));
}

pub(super) fn push_index(path: &mut String, index: usize) {
    path.push_str(&format!("[{index}]"));
}

/// `.name`, or `["any other key"]`.
pub(crate) fn push_key(path: &mut String, key: &str) {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
    if (1..=MAX_QUOTED_BYTES).contains(&key.len()) && key.bytes().all(is_plain) {
        path.push('.');
        path.push_str(key);
    } else {
        path.push('[');
        push_quoted(path, key);
        path.push(']');
    }
}

impl Document<'_> {
    /// Such as `items[1].qty`, and empty for the root. A key has the path of its value.
    pub(crate) fn path_to(&self, target: Position) -> String {
        let mut path = String::new();
        self.search(self.resolve(0), target, &mut path);
        shorten(path.strip_prefix('.').unwrap_or(&path), MAX_PATH_BYTES).into_owned()
    }

    fn search(&self, at: Position, target: Position, path: &mut String) -> bool {
        if at == target {
            return true;
        }
        let is_object = matches!(self.token(at), Token::Object { .. });
        let mut contents = self.contents(at);
        for index in 0.. {
            let next = if is_object {
                contents.next_entry(self)
            } else {
                contents.next_item(self).map(|item| (item, item))
            };
            let Some((key, value)) = next else { break };
            let mut rest = String::new();
            if key == target || self.search(value, target, &mut rest) {
                if is_object {
                    push_key(path, self.key(key))
                } else {
                    push_index(path, index)
                }
                path.push_str(&rest);
                return true;
            }
        }
        false
    }

    /// A scalar itself, or the kind and size of a container.
    pub(crate) fn push_summary(&self, message: &mut String, at: Position) {
        match self.token(at) {
            Token::Text { .. } => push_quoted(message, self.key(at)),
            Token::Array { len, .. } => {
                message.push_str("an array of ");
                push_count(message, len as usize, "item");
            }
            Token::Object { len, .. } => {
                message.push_str("an object with ");
                push_count(message, len as usize, "key");
            }
            // A page has rounded these already, and every host must say the same.
            token if token.is_unsafe_integer() => message.push_str("an integer past 2^53 - 1"),
            _ => push_json(message, &Value { document: self, at }),
        }
    }

    pub(crate) fn to_json(&self) -> String {
        let mut json = String::new();
        push_json(&mut json, &Value { document: self, at: self.resolve(0) });
        json
    }
}

struct Value<'d> {
    document: &'d Document<'d>,
    at: Position,
}

impl Serialize for Value<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self { document, at } = *self;
        let mut contents = document.contents(at);
        match document.token(at) {
            Token::Null | Token::Absent | Token::Moved(_) => serializer.serialize_unit(),
            Token::Boolean(value) => serializer.serialize_bool(value),
            Token::Integer(Packed(value)) => serializer.serialize_i64(value),
            Token::Huge(Packed(value)) => serializer.serialize_u64(value),
            Token::Float(Packed(value)) => serializer.serialize_f64(value),
            Token::Text { .. } => serializer.serialize_str(document.key(at)),
            Token::Array { .. } => {
                let mut array = serializer.serialize_seq(None)?;
                while let Some(at) = contents.next_item(document) {
                    array.serialize_element(&Self { document, at })?;
                }
                array.end()
            }
            Token::Object { .. } => {
                let mut object = serializer.serialize_map(None)?;
                while let Some((key, at)) = contents.next_entry(document) {
                    object.serialize_entry(&Self { document, at: key }, &Self { document, at })?;
                }
                object.end()
            }
        }
    }
}
