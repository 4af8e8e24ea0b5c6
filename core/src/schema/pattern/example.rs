//! Writes a text that a pattern matches.

use regex_syntax::hir::{Hir, HirKind, Repetition};

/// A text of at least `shortest` characters where the pattern has one. Boundaries are ignored.
pub fn example(source: &str, shortest: usize) -> Option<String> {
    let (_, hir) = super::parse(source).ok()?;
    let mut text = String::new();
    write(&hir, &mut text, &mut 0)?;
    let mut lacking = shortest.max(1).saturating_sub(text.chars().count());
    text.clear();
    write(&hir, &mut text, &mut lacking)?;
    Some(text)
}

/// Repeats more than it must while characters are `lacking`.
fn write(hir: &Hir, text: &mut String, lacking: &mut usize) -> Option<()> {
    match hir.kind() {
        HirKind::Empty | HirKind::Look(_) => {}
        HirKind::Literal(literal) => text.push_str(&String::from_utf8_lossy(&literal.0)),
        HirKind::Class(class) => {
            let ranges = super::ranges(class);
            let is_member = |c: &char| ranges.iter().any(|(from, to)| (from..=to).contains(&c));
            text.push(['a', '1', 'A'].into_iter().find(is_member).unwrap_or(ranges.first()?.0));
        }
        HirKind::Capture(capture) => write(&capture.sub, text, lacking)?,
        HirKind::Concat(parts) => parts.iter().try_for_each(|part| write(part, text, lacking))?,
        HirKind::Alternation(options) => write(options.first()?, text, lacking)?,
        HirKind::Repetition(Repetition { min, max, sub, .. }) => {
            (0..*min).try_for_each(|_| write(sub, text, &mut 0))?;
            for _ in *min..max.unwrap_or(u32::MAX) {
                if *lacking == 0 {
                    break;
                }
                let start = text.len();
                write(sub, text, &mut 0)?;
                *lacking = lacking.saturating_sub(text[start..].chars().count().max(1));
            }
        }
    }
    Some(())
}
