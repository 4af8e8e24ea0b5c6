//! Values and paths as they appear in messages.

use std::borrow::Cow;

use super::document::{Document, Position, Token};
use super::write::{Append, push_string};

const MAX_QUOTED_BYTES: usize = 64;
const MAX_PATH_BYTES: usize = 400;

pub fn shorten(text: &str, max_bytes: usize) -> Cow<'_, str> {
    match text.get(..text.floor_char_boundary(max_bytes)) {
        Some(start) if start.len() < text.len() => Cow::Owned(format!("{start}…")),
        _ => Cow::Borrowed(text),
    }
}

pub fn push_quoted(message: &mut String, text: &str) {
    push_string(message, &shorten(text, MAX_QUOTED_BYTES));
}

/// Such as "1 item" or "3 items".
pub fn push_count(message: &mut String, count: usize, noun: &str) {
    message.append(&format!("{count} {noun}{}", if count == 1 { "" } else { "s" }));
}

pub fn push_index(path: &mut String, index: usize) {
    path.append(&format!("[{index}]"));
}

/// `.name`, or `["any other key"]`.
pub fn push_key(path: &mut String, key: &str) {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || byte == b'_' || byte == b'-';
    if (1..=MAX_QUOTED_BYTES).contains(&key.len()) && key.bytes().all(is_plain) {
        path.append(".");
        path.append(key);
    } else {
        path.append("[");
        push_quoted(path, key);
        path.append("]");
    }
}

impl Document<'_> {
    /// Such as `items[1].qty`, and empty for the root. A key has the path of its value.
    pub fn path_to(&self, target: Position) -> String {
        let mut path = String::new();
        self.search(self.resolve(0), target, &mut path);
        shorten(path.strip_prefix('.').unwrap_or(&path), MAX_PATH_BYTES).into_owned()
    }

    fn search(&self, at: Position, target: Position, path: &mut String) -> bool {
        if at == target {
            return true;
        }
        for (index, (key, value)) in self.children(at).enumerate() {
            let mut rest = String::new();
            if key == target || self.search(value, target, &mut rest) {
                if key != value {
                    push_key(path, self.key(key))
                } else {
                    push_index(path, index)
                }
                path.append(&rest);
                return true;
            }
        }
        false
    }

    /// A scalar itself, or the kind and size of a container.
    pub fn push_summary(&self, message: &mut String, at: Position) {
        match self.token(at) {
            Token::Text { .. } => push_quoted(message, self.key(at)),
            Token::Array { len, .. } => {
                message.append("an array of ");
                push_count(message, len as usize, "item");
            }
            Token::Object { len, .. } => {
                message.append("an object with ");
                push_count(message, len as usize, "key");
            }
            // A page has rounded these already, and every host must say the same.
            token if token.is_unsafe_integer() => message.append("an integer past 2^53 - 1"),
            _ => message.append(&self.json_at(at)),
        }
    }
}
