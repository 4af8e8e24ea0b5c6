//! Writes new files to one side, and moves them into place only once all of them are on disk.

use std::fs;
use std::io;
use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, anyhow, bail};

use super::Change;
use crate::shell::failure;

const STAGE_PREFIX: &str = ".webmcp-";

/// How long to wait for a file that another program has open.
const PATIENCE: Duration = Duration::from_secs(2);

/// No other run may be at work in the folder.
pub fn apply(folder: &Path, changes: &[Change]) -> Result<()> {
    remove_abandoned_stages(folder);
    if changes.is_empty() {
        return Ok(());
    }
    // Inside the folder, since a rename cannot cross file systems.
    let stage = folder.join(format!("{STAGE_PREFIX}{}", std::process::id()));
    let outcome = write_aside(&stage, changes)
        .with_context(|| format!("could not write to {}", folder.display()))
        .and_then(|()| move_into_place(&stage, folder, changes));
    let _ = fs::remove_dir_all(&stage);
    outcome
}

/// A run that is killed leaves its stage behind.
fn remove_abandoned_stages(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let name = entry.file_name();
        let process = name.to_str().and_then(|name| name.strip_prefix(STAGE_PREFIX));
        if process.is_some_and(|it| it.parse::<u32>().is_ok()) {
            let _ = fs::remove_dir_all(entry.path());
        }
    }
}

fn write_aside(stage: &Path, changes: &[Change]) -> io::Result<()> {
    fs::create_dir_all(stage)?;
    for (index, change) in changes.iter().enumerate() {
        if let Some(new) = &change.new {
            fs::write(stage.join(index.to_string()), new)?;
        }
    }
    Ok(())
}

fn move_into_place(stage: &Path, folder: &Path, changes: &[Change]) -> Result<()> {
    for (index, change) in changes.iter().enumerate() {
        let path = folder.join(&change.name);
        let moved = patiently(|| match change.new {
            Some(_) => fs::create_dir_all(path.parent().unwrap_or(folder))
                .and_then(|()| fs::rename(stage.join(index.to_string()), &path)),
            None => fs::remove_file(&path),
        });
        if let Err(error) = moved {
            changes[..index].iter().for_each(|done| undo(folder, done));
            let message = format!("could not update {}: {error}", path.display());
            bail!(match is_in_use(&error) {
                true => failure(message, "close the program that has it open, and run this again"),
                false => anyhow!(message),
            });
        }
    }
    for removed in changes.iter().filter(|change| change.new.is_none()) {
        let parents = Path::new(&removed.name).ancestors().skip(1);
        for parent in parents.filter(|parent| !parent.as_os_str().is_empty()) {
            // This fails, as it should, unless the folder is now empty.
            let _ = fs::remove_dir(folder.join(parent));
        }
    }
    Ok(())
}

fn undo(folder: &Path, change: &Change) {
    let path = folder.join(&change.name);
    let _ = patiently(|| match &change.old {
        Some(old) => fs::write(&path, old),
        None => fs::remove_file(&path),
    });
}

/// Windows replaces no file while a bundler, an indexer or a virus scanner is reading it.
fn patiently(attempt: impl Fn() -> io::Result<()>) -> io::Result<()> {
    let deadline = Instant::now() + PATIENCE;
    loop {
        match attempt() {
            Err(error) if is_in_use(&error) && Instant::now() < deadline => {
                std::thread::sleep(Duration::from_millis(25));
            }
            outcome => return outcome,
        }
    }
}

fn is_in_use(error: &io::Error) -> bool {
    // Access denied, a sharing violation, a lock violation, and a file that is mapped into memory.
    let on_windows = cfg!(windows) && matches!(error.raw_os_error(), Some(5 | 32 | 33 | 1224));
    on_windows || error.kind() == io::ErrorKind::ResourceBusy
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failure_half_way_puts_everything_back() {
        let folder = std::env::temp_dir().join(format!("webmcp-staging-{}", std::process::id()));
        fs::create_dir_all(folder.join("blocked/inner")).unwrap();
        fs::write(folder.join("changed"), "old").unwrap();
        fs::write(folder.join("removed"), "old").unwrap();
        let change = |name: &str, old: bool, new: bool| Change {
            name: name.to_owned(),
            old: old.then(|| "old".into()),
            new: new.then(|| "new".into()),
        };
        let changes = [
            change("added", false, true),
            change("changed", true, true),
            change("removed", true, false),
            change("blocked", false, true),
        ];

        let error = apply(&folder, &changes).unwrap_err();

        assert!(error.to_string().contains("blocked: "), "{error}");
        let files = crate::output::files_in(&folder, walkdir::WalkDir::new(&folder)).unwrap();
        assert_eq!(files, ["changed", "removed"]);
        assert!(files.iter().all(|name| fs::read(folder.join(name)).unwrap() == b"old"));
        fs::remove_dir_all(folder).unwrap();
    }
}
