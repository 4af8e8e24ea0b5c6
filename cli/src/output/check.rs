//! Shows changes as a diff instead of making them.

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use clap::builder::styling::{AnsiColor, Style};
use similar::TextDiff;

use super::{Change, text};
use crate::emit::bindings::{WASM, depends_on_module};
use crate::shell::{self, BOLD};

const MAX_LINES_PER_FILE: usize = 120;
const MAX_LINE_WIDTH: usize = 240;

pub fn print(folder: &Path, changes: &[Change]) -> io::Result<()> {
    let mut out = anstream::stdout().lock();
    for Change { name, old, new } in changes {
        let path = shell::short_path(&folder.join(name));
        match (old.as_deref().map(text), new.as_deref().map(text)) {
            (None, _) => writeln!(out, "{BOLD}{path} is missing{BOLD:#}")?,
            _ if name == WASM => {
                writeln!(out, "{BOLD}{path} was built from other definitions{BOLD:#}")?
            }
            // These only follow the wasm.
            _ if depends_on_module(name) => {}
            (_, None) => writeln!(out, "{BOLD}{path} is left from an earlier build{BOLD:#}")?,
            (Some(Some(old)), Some(Some(new))) => {
                writeln!(out, "{BOLD}--- {path}\n+++ {path} (from the code){BOLD:#}")?;
                print_hunks(&mut out, &old, &new)?;
            }
            _ => writeln!(out, "{BOLD}{path} differs{BOLD:#}")?,
        }
    }
    Ok(())
}

fn print_hunks(out: &mut impl Write, old: &str, new: &str) -> io::Result<()> {
    let diff = TextDiff::configure().timeout(Duration::from_secs(1)).diff_lines(old, new);
    let hunks = diff.unified_diff().context_radius(2).to_string();
    let mut lines = hunks.lines();
    for line in lines.by_ref().take(MAX_LINES_PER_FILE) {
        let style = match line.chars().next() {
            Some('+') => AnsiColor::Green.on_default(),
            Some('-') => AnsiColor::Red.on_default(),
            Some('@') => AnsiColor::Cyan.on_default(),
            _ => Style::new(),
        };
        let shown = &line[..line.floor_char_boundary(MAX_LINE_WIDTH)];
        let ellipsis = if shown.len() < line.len() { "…" } else { "" };
        writeln!(out, "{style}{shown}{ellipsis}{style:#}")?;
    }
    match lines.count() {
        0 => Ok(()),
        more => writeln!(out, "… and {}", shell::count(more, "more line")),
    }
}
