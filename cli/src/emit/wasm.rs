//! The little that we need of WebAssembly's binary format: its custom sections.

use anyhow::{Context, Result};

/// The magic number and the version.
pub const PREAMBLE: &[u8] = b"\0asm\x01\0\0\0";

const CUSTOM: u8 = 0;

struct Section<'a> {
    /// With its id and its length.
    whole: &'a [u8],
    /// The name and the contents of a custom section.
    custom: Option<(&'a str, &'a [u8])>,
}

fn sections(module: &[u8]) -> Option<Vec<Section<'_>>> {
    let mut rest = module.strip_prefix(PREAMBLE)?;
    let mut sections = Vec::new();
    while let Some((&id, after_id)) = rest.split_first() {
        let (body, after) = split_sized(after_id)?;
        let custom = match id {
            CUSTOM => split_sized(body)
                .and_then(|(name, contents)| Some((str::from_utf8(name).ok()?, contents))),
            _ => None,
        };
        sections.push(Section { whole: &rest[..rest.len() - after.len()], custom });
        rest = after;
    }
    Some(sections)
}

/// Names and contents. Anything but a module has none.
pub fn custom_sections(module: &[u8]) -> impl Iterator<Item = (&str, &[u8])> {
    sections(module).into_iter().flatten().filter_map(|section| section.custom)
}

pub fn without_custom_sections(module: &[u8], unwanted: impl Fn(&str) -> bool) -> Result<Vec<u8>> {
    let mut kept = PREAMBLE.to_vec();
    for section in sections(module).context("the compiled module is damaged")? {
        if !section.custom.is_some_and(|(name, _)| unwanted(name)) {
            kept.extend_from_slice(section.whole);
        }
    }
    Ok(kept)
}

pub fn append_custom_section(module: &mut Vec<u8>, name: &str, contents: &[u8]) {
    let mut body = Vec::new();
    push_sized(&mut body, name.as_bytes());
    body.extend_from_slice(contents);
    module.push(CUSTOM);
    push_sized(module, &body);
}

/// Splits off as many bytes as the LEB128 number at the start says.
fn split_sized(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    let width = bytes.iter().take(5).position(|byte| byte & 0x80 == 0)? + 1;
    let (number, rest) = bytes.split_at(width);
    let length = number.iter().rev().fold(0, |sum, byte| sum << 7 | usize::from(byte & 0x7f));
    rest.split_at_checked(length)
}

fn push_sized(out: &mut Vec<u8>, bytes: &[u8]) {
    let mut length = bytes.len();
    while length >= 0x80 {
        out.push(length as u8 | 0x80);
        length >>= 7;
    }
    out.push(length as u8);
    out.extend_from_slice(bytes);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sections_of_any_length_come_back_and_can_be_removed() {
        for length in [0, 122, 123, 16_379, 3_000_000] {
            let contents = vec![0x80; length];
            let mut module = PREAMBLE.to_vec();
            append_custom_section(&mut module, "name", b"gone");
            append_custom_section(&mut module, "kept", &contents);
            let module = without_custom_sections(&module, |name| name == "name").unwrap();
            assert_eq!(custom_sections(&module).collect::<Vec<_>>(), [("kept", &contents[..])]);
            assert_eq!(custom_sections(&module[..module.len() - 1]).count(), 0);
        }
    }
}
