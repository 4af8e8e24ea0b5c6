//! The root files of this crate and its dependencies, from rustc's command line.

use std::fs;
use std::path::{Path, PathBuf};

#[derive(Default)]
pub(super) struct Crates {
    name: String,
    root: PathBuf,
    /// Each direct dependency by the name that the code uses, with its library.
    externs: Vec<(String, PathBuf)>,
    /// Where the indirect ones are.
    folders: Vec<PathBuf>,
}

impl Crates {
    pub(super) fn from_command_line() -> Option<Self> {
        let mut arguments = Vec::new();
        for argument in std::env::args_os().map(|it| it.to_string_lossy().into_owned()) {
            match argument.strip_prefix('@').and_then(|file| fs::read_to_string(file).ok()) {
                Some(listed) => arguments.extend(listed.lines().map(str::to_owned)),
                None => arguments.push(argument),
            }
        }
        let values =
            |flag| arguments.windows(2).filter(move |pair| pair[0] == flag).map(|pair| &pair[1]);
        Some(Self {
            name: values("--crate-name").next()?.clone(),
            root: arguments.iter().find(|it| it.ends_with(".rs"))?.into(),
            externs: values("--extern")
                .filter_map(|it| it.split_once('='))
                .map(|(name, file)| (name.into(), file.into()))
                .collect(),
            folders: values("-L")
                .filter_map(|it| it.strip_prefix("dependency="))
                .map(PathBuf::from)
                .collect(),
        })
    }

    /// The crate's real name and its root file, if it can have schemas of its own.
    pub(super) fn find(&self, name: &str) -> Option<(String, PathBuf)> {
        if name == "crate" {
            return Some((self.name.clone(), self.root.clone()));
        }
        // Beside `libname-hash.rlib`, rustc leaves `name-hash.d`, which lists the root file first.
        let list = match self.externs.iter().find(|it| it.0 == name) {
            Some((_, library)) => library
                .with_file_name(library.file_name()?.to_str()?.strip_prefix("lib")?)
                .with_extension("d"),
            None => self.indirect(name)?,
        };
        let text = fs::read_to_string(&list).ok()?.replace("\\ ", "\0");
        let root =
            PathBuf::from(text.split_once(": ")?.1.split_whitespace().next()?.replace('\0', " "));
        let manifest = root
            .ancestors()
            .find_map(|folder| fs::read_to_string(folder.join("Cargo.toml")).ok())?;
        let name = crate_name(&list).filter(|&name| !matches!(name, "webmcp_tool" | "schemars"))?;
        manifest.contains("schemars").then(|| (name.to_owned(), root))
    }

    fn indirect(&self, name: &str) -> Option<PathBuf> {
        let files =
            self.folders.iter().flat_map(fs::read_dir).flatten().flatten().map(|it| it.path());
        let lists = files.filter(|it| {
            it.extension().is_some_and(|it| it == "d") && crate_name(it) == Some(name)
        });
        lists.max_by_key(|list| fs::metadata(list).and_then(|it| it.modified()).ok())
    }
}

fn crate_name(list: &Path) -> Option<&str> {
    list.file_stem()?.to_str()?.split('-').next()
}
