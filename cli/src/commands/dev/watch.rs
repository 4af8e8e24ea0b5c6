//! Says when to look at the files again: soon after the system reports a change, and now and then
//! in any case, since network drives and some mounts of WSL and Docker report none.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::thread::sleep;
use std::time::{Duration, Instant};

use notify::RecursiveMode::{NonRecursive, Recursive};
use notify::{
    Config, Error, Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _,
    WatcherKind,
};

use super::scope::Scope;
use crate::shell;

/// Saving is often several writes and a rename.
const SETTLE: Duration = Duration::from_millis(60);

/// The shortest pause between two looks when nothing is watched, and when a watch stays silent.
const POLL: Duration = Duration::from_millis(250);
const SILENCE: Duration = Duration::from_secs(2);

type Plan = BTreeMap<PathBuf, RecursiveMode>;

pub struct Watcher {
    plan: fn(&Scope) -> Plan,
    watches: Option<Watches>,
    is_polling: bool,
}

struct Watches {
    plan: Plan,
    events: Receiver<notify::Result<Event>>,
    _backend: RecommendedWatcher,
}

impl Watcher {
    pub fn new() -> Self {
        let plan = match RecommendedWatcher::kind() {
            WatcherKind::Fsevent | WatcherKind::ReadDirectoryChangesWatcher => outermost_folders,
            _ => every_folder,
        };
        Self { plan, watches: None, is_polling: false }
    }

    /// Call this before reading the files, so that no change falls between the two.
    pub fn watch(&mut self, scope: &Scope) {
        if self.is_polling {
            return;
        }
        let plan = (self.plan)(scope);
        // The old ones go first, since the system's limits count both.
        self.watches.take_if(|watches| watches.plan != plan);
        if self.watches.is_none() {
            match Watches::start(plan) {
                Ok(watches) => self.watches = Some(watches),
                Err(error) => self.fall_back(&error),
            }
        }
    }

    /// Returns once something may have changed, and says whether the system reported it. A project
    /// that takes longer to `look` at is looked at less often.
    pub fn wait(&mut self, scope: &Scope, look: Duration) -> bool {
        let Some(watches) = &self.watches else {
            sleep(POLL.max(look * 10));
            return false;
        };
        let reported = watches.changes(scope, SILENCE.max(look * 100));
        let Ok(paths) = reported.map_err(|error| self.fall_back(&error)) else { return false };
        // A watch ends with its folder, even if another has taken that name since.
        self.watches.take_if(|watches| {
            paths.iter().any(|path| watches.plan.keys().any(|folder| folder.starts_with(path)))
        });
        !paths.is_empty()
    }

    fn fall_back(&mut self, error: &Error) {
        shell::warning(format_args!("could not watch for changes, so they are polled: {error}"));
        (self.watches, self.is_polling) = (None, true);
    }
}

impl Watches {
    fn start(plan: Plan) -> notify::Result<Self> {
        let (sender, events) = channel();
        // Without the mask, our own reading of a file would be an event.
        let config = Config::default().with_event_kinds(EventKindMask::CORE);
        let mut backend = RecommendedWatcher::new(sender, config)?;
        for (folder, &mode) in &plan {
            match backend.watch(folder, mode) {
                Err(error) if folder.exists() => return Err(error),
                _ => {}
            }
        }
        Ok(Self { plan, events, _backend: backend })
    }

    /// The paths of the next burst of changes in the scope, or none if `patience` runs out.
    fn changes(&self, scope: &Scope, patience: Duration) -> notify::Result<Vec<PathBuf>> {
        let (mut deadline, mut paths) = (Instant::now() + patience, Vec::new());
        while let Some(left) = deadline.checked_duration_since(Instant::now()) {
            let event = match self.events.recv_timeout(left) {
                Ok(event) => event?,
                Err(RecvTimeoutError::Timeout) => break,
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(Error::generic("it has stopped"));
                }
            };
            if event.need_rescan() {
                paths.extend(self.plan.keys().cloned());
            }
            paths.extend(event.paths.into_iter().filter(|path| scope.concerns(path)));
            if !paths.is_empty() {
                deadline = deadline.min(Instant::now() + SETTLE);
            }
        }
        Ok(paths)
    }
}

/// For Linux, where a recursive watch is one for each folder, with all of target/ and node_modules/.
fn every_folder(scope: &Scope) -> Plan {
    scope.folders().chain(parents(scope)).map(|folder| (folder, NonRecursive)).collect()
}

/// For macOS, where notify allows 21 separate watches by default, and for Windows, where a watch
/// keeps every folder around it from being renamed. Both watch a whole tree at the price of one.
fn outermost_folders(scope: &Scope) -> Plan {
    let mut wanted: Plan = parents(scope).map(|folder| (folder, NonRecursive)).collect();
    wanted.extend(scope.roots().filter(|it| it.is_dir()).map(|it| (it.clone(), Recursive)));
    let mut plan = Plan::new();
    // In this order, a folder is followed by all that are inside it.
    for (folder, mode) in wanted {
        match plan.last_entry().filter(|outer| folder.starts_with(outer.key())) {
            Some(mut outer) => _ = outer.insert(Recursive),
            None => _ = plan.insert(folder, mode),
        }
    }
    plan
}

/// An editor may replace a file, so it is the file's folder that is watched.
fn parents(scope: &Scope) -> impl Iterator<Item = PathBuf> {
    let files = scope.files.iter().filter(|it| !it.is_dir());
    files.filter_map(|file| file.parent().filter(|it| it.is_dir()).map(Path::to_owned))
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::shell::resolved;

    /// A workspace with many folders, beside a path dependency and a lone included file.
    fn workspace(name: &str) -> (PathBuf, Scope) {
        let base = resolved(std::env::temp_dir()).join(format!("{name}-{}", std::process::id()));
        let modules = (0..30).map(|index| format!("app/tools/src/module{index}"));
        let others = "app/target/debug app/tools/node_modules/a app/tools/web app-words/src texts";
        for folder in modules.chain(others.split(' ').map(String::from)) {
            fs::create_dir_all(base.join(folder)).unwrap();
        }
        let files = ["app/Cargo.toml", "app/.cargo/config.toml", "app/tools/../../texts/a.txt"];
        let scope = Scope {
            packages: ["app/tools", "app-words"].map(|it| base.join(it)).into(),
            files: files.map(|it| resolved(base.join(it))).into(),
            static_dir: Some(base.join("app/tools/web")),
            outputs: vec![base.join("app/target")],
        };
        (base, scope)
    }

    #[test]
    fn on_macos_and_windows_no_watch_is_inside_another() {
        let (base, scope) = workspace("webmcp-plan");
        let expected = [("app", Recursive), ("app-words", Recursive), ("texts", NonRecursive)];
        assert_eq!(outermost_folders(&scope), expected.map(|it| (base.join(it.0), it.1)).into());
        fs::remove_dir_all(base).unwrap();
    }

    #[test]
    fn either_plan_reports_edits_and_not_what_builds_write() {
        let plans: [fn(&Scope) -> Plan; 2] = [every_folder, outermost_folders];
        for plan in plans {
            let (base, scope) = workspace("webmcp-events");
            let mut watcher = Watcher { plan, ..Watcher::new() };
            let mut reports = |change: &dyn Fn()| {
                watcher.watch(&scope);
                change();
                watcher.wait(&scope, Duration::ZERO)
            };
            let write = |file| fs::write(base.join(file), "text").unwrap();
            let ignored = ["app/target/debug/a.rs", "app/tools/node_modules/a/a.rs", "texts/b.txt"];
            assert!(!reports(&|| ignored.into_iter().for_each(write)));
            for file in ["app/tools/src/module7/a.rs", "app/Cargo.toml", "texts/a.txt"] {
                assert!(reports(&|| write(file)), "{file}");
            }
            assert!(reports(&|| {
                fs::remove_dir_all(base.join("app-words")).unwrap();
                fs::create_dir_all(base.join("app-words/src")).unwrap();
            }));
            assert!(reports(&|| write("app-words/src/lib.rs")), "after its folder was replaced");
            fs::remove_dir_all(base).unwrap();
        }
    }
}
