//! Turns users' text into literals, keys, names and comments in which it stays text.

use serde_json::Value;
use unicode_ident::{is_xid_continue, is_xid_start};

const LINE_ENDS: [char; 4] = ['\n', '\r', '\u{2028}', '\u{2029}'];

pub fn literal(value: &Value) -> String {
    value.to_string().replace('\u{2028}', "\\u2028").replace('\u{2029}', "\\u2029")
}

/// A property or method name, quoted where it must be. A bare `new(..)` declares a constructor.
pub fn key(name: &str) -> String {
    let is_plain = name.starts_with(|c: char| !c.is_ascii_digit())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_' || c == '$');
    if is_plain && name != "new" { name.to_owned() } else { literal(&name.into()) }
}

pub fn pascal_case(text: &str) -> String {
    let mut name = String::new();
    for word in text.split(|c| c == '_' || !is_xid_continue(c)) {
        let mut letters = word.chars();
        name.extend(letters.next().into_iter().flat_map(char::to_uppercase));
        name.extend(letters);
    }
    name
}

/// TypeScript's reserved words all start in lower case, so this is never one.
pub fn type_name(text: &str) -> String {
    let name = pascal_case(text);
    if name.starts_with(is_xid_start) { name } else { format!("Type{name}") }
}

/// Keeps `@word` in prose from being read as a JSDoc tag or a compiler directive.
pub fn prose(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.trim().chars() {
        if c == '@' && escaped.chars().next_back().is_none_or(char::is_whitespace) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// A JSDoc comment with its line end, or nothing if there are no docs.
pub fn comment(docs: &str) -> String {
    let docs = docs.replace("\r\n", "\n").replace("*/", "*\\/");
    if docs.is_empty() {
        return docs;
    }
    if !docs.contains(LINE_ENDS) {
        return format!("/** {docs} */\n");
    }
    let lines = docs.split(LINE_ENDS).map(|line| format!(" * {line}").trim_end().to_owned());
    format!("/**\n{}\n */\n", lines.collect::<Vec<_>>().join("\n"))
}

/// Indents every line but the first.
pub fn hang(text: &str) -> String {
    text.replace('\n', "\n  ")
}
