//! Results of slow steps, kept beside the artifact that they came from until it changes.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Result;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::model::digest;

pub struct Entry {
    path: PathBuf,
    key: String,
}

impl Entry {
    /// `inputs` is whatever the result depends on besides the artifact and this program.
    pub fn new(artifact: &Path, step: &str, inputs: impl std::fmt::Debug) -> Result<Self> {
        let key = (stamp(artifact)?, stamp(&std::env::current_exe()?)?, inputs);
        let key = digest(format!("{key:?}").as_bytes());
        Ok(Self { path: artifact.with_added_extension(step), key })
    }

    pub fn get<T: DeserializeOwned>(&self) -> Option<T> {
        let stored = fs::read_to_string(&self.path).ok()?;
        serde_json::from_str(stored.strip_prefix(&self.key)?).ok()
    }

    /// A cache that cannot be written, or is read half written, only costs time.
    pub fn set(&self, value: &impl Serialize) {
        let json = serde_json::to_string(value).expect("cached values have string keys");
        let _ = fs::write(&self.path, self.key.clone() + &json);
    }
}

fn stamp(path: &Path) -> Result<(u64, SystemTime)> {
    let metadata = fs::metadata(path)?;
    Ok((metadata.len(), metadata.modified()?))
}
