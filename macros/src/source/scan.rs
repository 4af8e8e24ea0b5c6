//! Notes where each item of a crate begins, without parsing any. Macros are compiled without
//! optimisation, and syn would take seconds over a large crate.

use std::path::Path;
use std::sync::Arc;

use super::{AUDITED, Item, ScopeId, ScopeKind, Source};

const KEYWORDS: [&str; 6] = ["struct", "enum", "type", "const", "fn", "use"];

impl Source {
    /// `folder` holds the files of the modules that this one declares.
    pub(super) fn scan_file(&mut self, path: &Path, folder: &Path, mut scope: ScopeId) {
        let (Ok(text), Ok(key)) = (std::fs::read_to_string(path), path.canonicalize()) else {
            return;
        };
        let (file, here): (Arc<str>, _) = (text.into(), path.parent().unwrap_or(path));
        // A file that includes itself is rustc's to report.
        if self.lines.insert(key.clone(), Vec::new()).is_some_and(|lines| lines.is_empty()) {
            return;
        }
        let (mut lines, mut open) = (vec![(0, scope)], vec![(scope, folder.to_owned())]);
        let mut tokens = Tokens { text: &file, at: 0, line: 1 };
        let (mut start, mut before) = (None, ["", ""]);
        while let Some(token) = tokens.next() {
            let begin = start.take().unwrap_or(tokens.at - token.len());
            match token {
                "#" | "pub" => {
                    tokens.skip_group(if token == "#" { "[" } else { "(" });
                    start = Some(begin);
                    let attributes = &file[begin..tokens.at];
                    if attributes.contains("serde(")
                        && AUDITED.iter().any(|it| attributes.contains(it))
                    {
                        self.has_audited_macro |= self.is_macro_scope(scope);
                    }
                }
                "mod" => {
                    let attributes = file[begin..tokens.at]
                        .rsplit_once(']')
                        .map_or("", |it| &file[begin..=begin + it.0.len()]);
                    let name = tokens.next().unwrap_or_default().trim_start_matches("r#");
                    let module = self.add_scope(
                        Some(scope),
                        ScopeKind::Module(name.to_owned(), cfgs_among(attributes)),
                    );
                    self.modules_named.entry(name.to_owned()).or_default().push(module);
                    let inner = open.last().map_or(folder, |it| &it.1).join(name);
                    let given = attributes
                        .split_once("path = \"")
                        .and_then(|it| Some(here.join(it.1.split_once('"')?.0)));
                    match (tokens.clone().next(), given) {
                        (Some("{"), _) => {
                            tokens.next();
                            open.push((module, inner));
                        }
                        (_, Some(given)) => {
                            self.scan_file(&given, given.parent().unwrap_or(here), module)
                        }
                        _ => [inner.with_extension("rs"), inner.join("mod.rs")]
                            .iter()
                            .for_each(|it| self.scan_file(it, &inner, module)),
                    }
                }
                "{" | "(" | "[" => {
                    if before == ["include", "!"] {
                        self.scan_included(tokens.clone(), here, scope);
                    }
                    let kind = if before.contains(&"!") {
                        Some(ScopeKind::Macro)
                    } else {
                        (token == "{").then_some(ScopeKind::Block)
                    };
                    let inner = kind.map_or(scope, |kind| self.add_scope(Some(scope), kind));
                    open.push((inner, open.last().map(|it| it.1.clone()).unwrap_or_default()));
                }
                "}" | ")" | "]" if open.len() > 1 => drop(open.pop()),
                "for" if before[1] == "Default" => self.add_item(
                    "impl",
                    &format!("Default {}", tokens.peek()),
                    scope,
                    &file,
                    tokens.at,
                ),
                _ => {
                    if file[begin..tokens.at].contains("length(") && self.is_macro_scope(scope) {
                        self.limited_in_macros.insert(token.trim_start_matches("r#").to_owned());
                    }
                    if let Some(keyword) = KEYWORDS.into_iter().find(|&it| it == token) {
                        self.add_item(
                            keyword,
                            if token == "use" { "" } else { tokens.peek() },
                            scope,
                            &file,
                            begin,
                        );
                    }
                }
            }
            before = [before[1], token];
            if let Some(&(inner, _)) = open.last().filter(|it| it.0 != scope) {
                scope = inner;
                lines.push((tokens.line, scope));
            }
        }
        self.lines.insert(key, lines);
    }

    /// For `include!("file")`, and for a build script's `include!(concat!(env!("OUT_DIR"), "/file"))`.
    fn scan_included(&mut self, tokens: Tokens<'_>, here: &Path, scope: ScopeId) {
        let mut path = String::new();
        for text in tokens
            .take_while(|&it| it != ";")
            .filter_map(|it| it.strip_prefix('"')?.strip_suffix('"'))
        {
            path += &if text == "OUT_DIR" {
                std::env::var(text).unwrap_or_default()
            } else {
                text.to_owned()
            };
        }
        self.scan_file(&here.join(path), here, scope);
    }

    fn add_item(
        &mut self,
        keyword: &'static str,
        name: &str,
        scope: ScopeId,
        file: &Arc<str>,
        start: usize,
    ) {
        self.named
            .entry(name.trim_start_matches("r#").to_owned())
            .or_default()
            .push(self.items.len());
        self.items.push(Item { keyword, scope, file: Arc::clone(file), start });
    }
}

/// The `#[cfg(..)]`s in some attributes.
fn cfgs_among(attributes: &str) -> String {
    let cfgs = attributes.split("#[").filter(|it| it.starts_with("cfg("));
    cfgs.filter_map(|it| Some(format!("#[{}]", it.split_once(']')?.0))).collect()
}

/// The item at the start of `text`. For an `impl`, whose start is not kept, that is its first `fn`.
pub(super) fn item_text<'t>(text: &'t str, keyword: &str) -> Option<&'t str> {
    if keyword == "impl" {
        return item_text(&text[text.find('{')? + 1..], "fn");
    }
    let (mut tokens, mut depth) = (Tokens { text, at: 0, line: 0 }, 0_usize);
    loop {
        let token = tokens.next()?;
        match token {
            "{" | "(" | "[" => depth += 1,
            "}" | ")" | "]" => depth = depth.checked_sub(1)?,
            "$" => return None,
            _ => {}
        }
        if depth == 0
            && (token == ";" || token == "}" && matches!(keyword, "struct" | "enum" | "fn"))
        {
            return Some(&text[..tokens.at]);
        }
    }
}

/// Words, literals and single punctuation marks, without comments.
#[derive(Clone)]
struct Tokens<'t> {
    text: &'t str,
    at: usize,
    line: usize,
}

impl<'t> Tokens<'t> {
    fn peek(&self) -> &'t str {
        self.clone().next().unwrap_or_default()
    }

    fn skip_group(&mut self, opening: &str) {
        let mut depth = 0;
        while depth > 0 || self.peek() == opening {
            match self.next() {
                Some("(" | "[") => depth += 1,
                Some(")" | "]") if depth > 1 => depth -= 1,
                Some(")" | "]") | None => return,
                _ => {}
            }
        }
    }
}

impl<'t> Iterator for Tokens<'t> {
    type Item = &'t str;

    fn next(&mut self) -> Option<&'t str> {
        loop {
            let rest = &self.text.as_bytes()[self.at..];
            let (length, is_token) = match rest {
                [] => return None,
                [b'\n', ..] => {
                    (self.at, self.line) = (self.at + 1, self.line + 1);
                    continue;
                }
                [b' ' | b'\t' | b'\r', ..] => (1, false),
                [b'/', b'/', ..] => (self.text[self.at..].find('\n').unwrap_or(rest.len()), false),
                [b'/', b'*', ..] => (block_comment(rest), false),
                [b'"', ..] | [b'\'', b'\\', ..] => (quoted(rest), true),
                [b'\'', _, b'\'', ..] => (3, true),
                [b'r', b'"' | b'#', ..] => (raw(&self.text[self.at..]), true),
                [b'b' | b'c', b'r', b'"' | b'#', ..] => (1, false),
                _ => (word(rest).max(1), true),
            };
            let token = &self.text[self.at..self.at + length.min(rest.len())];
            self.at += token.len();
            if length > 1 && matches!(rest, [b'"' | b'r', ..] | [b'/', b'*', ..]) {
                self.line += token.matches('\n').count();
            }
            if is_token {
                return Some(token);
            }
        }
    }
}

fn word(text: &[u8]) -> usize {
    let mut length = 0;
    while length < text.len()
        && matches!(text[length], b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | 0x80..)
    {
        length += 1;
    }
    length
}

fn quoted(text: &[u8]) -> usize {
    let mut at = 1;
    while at < text.len() && text[at] != text[0] {
        at += if text[at] == b'\\' { 2 } else { 1 };
    }
    at + 1
}

/// A raw string, or a raw identifier.
fn raw(text: &str) -> usize {
    let body = text[1..].trim_start_matches('#');
    let opening = text.len() - body.len();
    match body.strip_prefix('"') {
        Some(inside) => inside
            .find(&format!("\"{}", &text[1..opening]))
            .map_or(text.len(), |end| end + 2 * opening + 1),
        None => opening + word(body.as_bytes()),
    }
}

fn block_comment(text: &[u8]) -> usize {
    let (mut at, mut depth) = (2, 1);
    while depth > 0 && at < text.len() {
        (at, depth) = match text[at..] {
            [b'/', b'*', ..] => (at + 2, depth + 1),
            [b'*', b'/', ..] => (at + 2, depth - 1),
            _ => (at + 1, depth),
        };
    }
    at
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn brackets_in_literals_and_comments_are_no_tokens() {
        let text = "a /* { /* } */ { */ \"\\\"{\" // {\r\n '{' '\\'' 'é' &'b br#\"{\"\n\"# r#type";
        let mut tokens = Tokens { text, at: 0, line: 1 };
        let expected = [
            "a",
            "\"\\\"{\"",
            "'{'",
            "'\\''",
            "'",
            "é",
            "'",
            "&",
            "'",
            "b",
            "r#\"{\"\n\"#",
            "r#type",
        ];
        assert_eq!(tokens.by_ref().collect::<Vec<_>>(), expected);
        assert_eq!(tokens.line, 3);
    }
}
