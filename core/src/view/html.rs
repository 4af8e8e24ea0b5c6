//! The little of HTML that a view needs: finding its scripts, and adding one.

use std::ops::Range;

pub(super) struct Tag<'a> {
    name: &'a str,
    attributes: &'a str,
    /// Empty, except in an element that holds text and no tags.
    pub contents: Range<usize>,
}

impl<'a> Tag<'a> {
    pub fn attribute(&self, name: &str) -> Option<&'a str> {
        let value = self.attributes.match_indices(char::is_whitespace).find_map(|(at, space)| {
            let (key, rest) = self.attributes[at + space.len()..].split_at_checked(name.len())?;
            rest.trim_start().strip_prefix('=').filter(|_| key.eq_ignore_ascii_case(name))
        });
        let value = value?.trim_start();
        match value.strip_prefix(['"', '\'']) {
            Some(quoted) => quoted.split(&value[..1]).next(),
            None => value.split_whitespace().next(),
        }
    }
}

pub(super) fn tags<'a>(html: &'a str, wanted: &str) -> impl Iterator<Item = Tag<'a>> {
    let mut at = 0;
    let all = std::iter::from_fn(move || {
        at += html[at..].find('<')? + 1;
        while html[at..].starts_with("!--") {
            at += html[at..].find("-->")?;
            at += html[at..].find('<')? + 1;
        }
        let name = html[at..].split(|it: char| !it.is_ascii_alphanumeric() && it != '-').next()?;
        let attributes = &html[at + name.len()..at + html[at..].find('>')?];
        let mut contents = at..at;
        if ["script", "style", "textarea", "title"].iter().any(|it| name.eq_ignore_ascii_case(it)) {
            at += name.len() + attributes.len() + 1;
            contents = at..at + find(&html[at..], &format!("</{name}"))?;
            at = contents.end;
        }
        Some(Tag { name, attributes, contents })
    });
    all.filter(move |tag| tag.name.eq_ignore_ascii_case(wanted))
}

/// Adds a script at the end of the body.
pub(super) fn with_script(html: &str, attributes: &str, code: &str) -> String {
    let mut body = html.trim_end();
    for closing in ["</html>", "</body>"] {
        body = body.strip_suffix(closing).unwrap_or(body).trim_end();
    }
    // In a string, a pattern or a comment these mean the same, and cannot end the element.
    let mut pieces = code.split('<');
    let mut safe = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        safe += match piece.get(..7) {
            Some(start) if start.eq_ignore_ascii_case("/script") => "<\\",
            _ if piece.starts_with("!--") => "\\x3C",
            _ => "<",
        };
        safe += piece;
    }
    format!("{body}\n<script{attributes}>\n{safe}\n</script>{}", &html[body.len()..])
}

fn find(text: &str, word: &str) -> Option<usize> {
    text.as_bytes().windows(word.len()).position(|it| it.eq_ignore_ascii_case(word.as_bytes()))
}
