//! Writes new files to one side, and moves them into place only once all of them are on disk.

use std::fs;
use std::io;
use std::path::Path;

use anyhow::{Context, Result};

use super::Change;

pub fn apply(folder: &Path, changes: &[Change]) -> Result<()> {
    if changes.is_empty() {
        return Ok(());
    }
    // Inside the folder, since a rename cannot cross file systems.
    let stage = folder.join(format!(".webmcp-{}", std::process::id()));
    let outcome = write_aside(&stage, changes)
        .with_context(|| format!("could not write to {}", folder.display()))
        .and_then(|()| move_into_place(&stage, folder, changes));
    let _ = fs::remove_dir_all(&stage);
    outcome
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
        let moved = match change.new {
            Some(_) => fs::create_dir_all(path.parent().unwrap_or(folder))
                .and_then(|()| fs::rename(stage.join(index.to_string()), &path)),
            None => fs::remove_file(&path),
        };
        if moved.is_err() {
            changes[..index].iter().for_each(|done| undo(folder, done));
            return moved.with_context(|| format!("could not update {}", path.display()));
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
    let _ = match &change.old {
        Some(old) => fs::write(path, old),
        None => fs::remove_file(path),
    };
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

        assert!(error.to_string().ends_with("blocked"), "{error}");
        let files = crate::output::files_in(&folder, walkdir::WalkDir::new(&folder)).unwrap();
        assert_eq!(files, ["changed", "removed"]);
        assert!(files.iter().all(|name| fs::read(folder.join(name)).unwrap() == b"old"));
        fs::remove_dir_all(folder).unwrap();
    }
}
