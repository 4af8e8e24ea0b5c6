//! Notices edits.
//!
//! File events only wake it up. What changed is decided by comparing contents, so nothing that a
//! build writes can set off the next build for ever: not the bindings, not a log, and not a file
//! that a build script writes again unchanged.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::Duration;

use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};
use walkdir::{DirEntry, WalkDir};

/// Saving is often several writes and a rename.
const SETTLE: Duration = Duration::from_millis(60);

/// Where to look.
pub struct Scope {
    /// Packages, whose Rust files and manifests count.
    pub packages: BTreeSet<PathBuf>,
    /// Files that count wherever they are, or whole folders that a build script named.
    pub files: Vec<PathBuf>,
    pub static_dir: Option<PathBuf>,
    /// Folders that builds write to.
    pub outputs: Vec<PathBuf>,
}

/// A hash of each file that the build reads.
pub type Sources = BTreeMap<PathBuf, u64>;

pub struct Watcher {
    sender: Sender<notify::Result<notify::Event>>,
    events: Receiver<notify::Result<notify::Event>>,
    watches: Option<RecommendedWatcher>,
}

impl Watcher {
    pub fn new() -> Self {
        let (sender, events) = channel();
        Self { sender, events, watches: None }
    }

    /// Returns once something may have changed.
    pub fn wait(&self) {
        let _ = self.events.recv();
        std::thread::sleep(SETTLE);
        self.events.try_iter().for_each(drop);
    }

    /// Folder by folder, because a recursive watch would descend into target/ and node_modules/.
    pub fn watch(&mut self, scope: &Scope) -> notify::Result<()> {
        // Without the mask, our own reading of a file would be an event.
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let mut watches = RecommendedWatcher::new(self.sender.clone(), config)?;
        for folder in scope.folders() {
            match watches.watch(&folder, RecursiveMode::NonRecursive) {
                Err(error) if folder.exists() => return Err(error),
                _ => {}
            }
        }
        self.watches = Some(watches);
        Ok(())
    }
}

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

    fn folders(&self) -> BTreeSet<PathBuf> {
        let roots = self.packages.iter().chain(&self.files).chain(&self.static_dir);
        let parents = self.files.iter().filter_map(|file| file.parent().map(Path::to_owned));
        self.walk(roots).filter(|path| path.is_dir()).chain(parents).collect()
    }

    fn walk<'a>(
        &self,
        roots: impl IntoIterator<Item = &'a PathBuf>,
    ) -> impl Iterator<Item = PathBuf> {
        let keep = |entry: &DirEntry| entry.depth() == 0 || !self.skips(entry);
        let entries = roots
            .into_iter()
            .flat_map(move |root| WalkDir::new(root).into_iter().filter_entry(keep));
        entries.flatten().map(DirEntry::into_path)
    }

    fn skips(&self, entry: &DirEntry) -> bool {
        let (name, path) = (entry.file_name(), entry.path());
        name.as_encoded_bytes().starts_with(b".")
            || name == "node_modules"
            || self.outputs.iter().any(|output| output == path)
            // Cargo marks every target folder so.
            || entry.file_type().is_dir() && path.join("CACHEDIR.TAG").exists()
    }
}

pub fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
