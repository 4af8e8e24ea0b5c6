//! Lets several runs of this program take turns.

use std::fmt::{Debug, Display};
use std::fs::{self, File, TryLockError};

use crate::cargo::project;
use crate::model::digest;
use crate::shell;

/// It ends when it is dropped, or with the process.
pub struct Lock {
    _file: Option<File>,
}

impl Lock {
    /// Waits until no other run holds `key`. As cargo does, it goes on without a lock where the
    /// file system is read-only or has none.
    pub fn take(key: impl Debug, what: impl Display) -> Self {
        let file = open(&digest(format!("{key:?}").as_bytes()));
        if let Some(file) = &file
            && let Err(TryLockError::WouldBlock) = file.try_lock()
        {
            shell::status("Blocking", format_args!("waiting for another cargo webmcp to {what}"));
            let _ = file.lock();
        }
        Self { _file: file }
    }
}

/// Not in the output folder, which is committed, nor in the target folder, which cargo must create.
fn open(name: &str) -> Option<File> {
    let folder = project::cargo_home()?.join("webmcp").join("locks");
    fs::create_dir_all(&folder).ok()?;
    File::create(folder.join(name)).ok()
}
