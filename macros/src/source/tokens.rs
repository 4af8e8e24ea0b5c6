//! Splits Rust source into tokens, quickly even without optimisation.

/// Words, literals and single punctuation marks, without comments.
#[derive(Clone)]
pub(super) struct Tokens<'t> {
    text: &'t str,
    pub at: usize,
    pub line: usize,
}

impl<'t> Tokens<'t> {
    pub fn new(text: &'t str) -> Self {
        Self { text, at: 0, line: 1 }
    }

    pub fn peek(&self) -> &'t str {
        self.clone().next().unwrap_or_default()
    }

    pub fn skip_group(&mut self, opening: &str) {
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
        let mut tokens = Tokens::new(text);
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
