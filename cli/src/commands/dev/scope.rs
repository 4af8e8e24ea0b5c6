//! The files that `dev` cares about, and what they are like now.
//!
//! What changed is decided by comparing contents, so nothing that a build writes can set off the
//! next build for ever: not the bindings, not a log, and not a file that a build script writes
//! again unchanged.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

/// Every path here is [`crate::shell::resolved`].
#[derive(Clone, Default)]
pub struct Scope {
    /// Packages, whose Rust files and manifests count.
    pub packages: BTreeSet<PathBuf>,
    /// Files that count wherever they are, or whole folders that a build script named.
    pub files: BTreeSet<PathBuf>,
    pub static_dir: Option<PathBuf>,
    /// Folders that builds write to.
    pub outputs: Vec<PathBuf>,
}

/// A hash of each file that the build reads.
pub type Sources = BTreeMap<PathBuf, u64>;

impl Scope {
    pub fn sources(&self) -> Sources {
        let in_packages = self.walk(&self.packages).filter(|path| {
            path.extension().is_some_and(|it| it == "rs") || path.ends_with("Cargo.toml")
        });
        let paths: BTreeSet<_> = in_packages.chain(self.walk(&self.files)).collect();
        let hashed = |path| std::fs::read(&path).ok().map(|contents| (path, hash(contents)));
        paths.into_iter().filter_map(hashed).collect()
    }

    /// Changes when a package gains or loses a file of any kind.
    pub fn listing(&self) -> u64 {
        hash(self.walk(&self.packages).collect::<BTreeSet<_>>())
    }

    /// By size and date, since a page's files may be large.
    pub fn static_version(&self) -> u64 {
        let stamps = self.walk(&self.static_dir).filter_map(|path| {
            let file = path.metadata().ok().filter(|it| it.is_file())?;
            Some((path, file.len(), file.modified().ok()))
        });
        hash(stamps.collect::<BTreeSet<_>>())
    }

    pub fn roots(&self) -> impl Iterator<Item = &PathBuf> {
        self.packages.iter().chain(&self.files).chain(&self.static_dir)
    }

    /// The roots that are folders, and the folders inside them that count.
    pub fn folders(&self) -> impl Iterator<Item = PathBuf> {
        self.walk(self.roots()).filter(|path| path.is_dir())
    }

    /// Whether a change at this path can matter. It may no longer exist.
    pub fn concerns(&self, path: &Path) -> bool {
        self.roots().any(|root| {
            let mut below_root = path.ancestors().take_while(|it| it != root);
            root.starts_with(path) || path.starts_with(root) && !below_root.any(|it| self.skips(it))
        })
    }

    fn walk<'a>(
        &self,
        roots: impl IntoIterator<Item = &'a PathBuf>,
    ) -> impl Iterator<Item = PathBuf> {
        let keep = |entry: &DirEntry| {
            // Cargo marks every target folder so.
            let is_cache =
                || entry.file_type().is_dir() && entry.path().join("CACHEDIR.TAG").exists();
            entry.depth() == 0 || !(self.skips(entry.path()) || is_cache())
        };
        let entries = roots
            .into_iter()
            .flat_map(move |root| WalkDir::new(root).into_iter().filter_entry(keep));
        entries.flatten().map(DirEntry::into_path)
    }

    fn skips(&self, path: &Path) -> bool {
        let name = path.file_name().map_or(&[][..], OsStr::as_encoded_bytes);
        name.starts_with(b".")
            || name == b"node_modules"
            || self.outputs.iter().any(|it| it == path)
    }
}

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
