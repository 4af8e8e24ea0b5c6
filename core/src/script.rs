//! The page's JavaScript as text.

/// A runtime file without its comments, which would be a third of every download. It starts and
/// ends with a line break.
pub fn without_comments(source: &str) -> String {
    let mut kept = String::new();
    let mut rest = source;
    while let Some((before, after)) = rest.split_once("/**") {
        let after = after.split_once("*/").map_or("", |(_, after)| after);
        let whole_lines = after.strip_prefix('\n').or(after.strip_prefix("\r\n"));
        kept += if whole_lines.is_some() { before.trim_end_matches(' ') } else { before };
        rest = whole_lines.unwrap_or(after.trim_start_matches(' '));
    }
    kept += rest;
    let mut lines: Vec<&str> = kept.lines().filter(|line| !line.trim().starts_with("//")).collect();
    lines.dedup_by(|line, previous| line.is_empty() && previous.is_empty());
    format!("\n{}\n", lines.join("\n"))
}
