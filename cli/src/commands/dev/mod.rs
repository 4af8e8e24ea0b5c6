//! `cargo webmcp dev`: build, serve, and build again after each edit.

mod assets;
mod folder;
mod forms;
mod inputs;
mod relay;
mod scope;
mod server;
mod site;
mod watch;

use std::collections::BTreeSet;
use std::io::Write;
use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use anyhow::{Result, bail};

use self::relay::Upstream;
use self::scope::{Scope, Sources};
use self::site::{Build, Site};
use self::watch::Watcher;
use crate::cargo::config::Config;
use crate::cargo::options::CargoOptions;
use crate::cargo::project::Project;
use crate::commands::generate;
use crate::pipeline::{self, Profile};
use crate::shell::{self, GOOD, failure, resolved};

#[derive(clap::Args)]
#[command(after_help = shell::examples(&[
    ("cargo webmcp dev", "try the tools in a browser as you edit them"),
    ("cargo webmcp dev --static web --port 8080", "serve your own page from web/ as well"),
    ("cargo webmcp dev --server http://127.0.0.1:3000/tools", "call the tools of your running server"),
]))]
pub struct Args {
    /// The port on 127.0.0.1, or 0 for any free one [default: 4747]
    #[arg(long)]
    port: Option<u16>,

    /// Also serve this folder, with the bindings at /webmcp/
    #[arg(long = "static", value_name = "DIR")]
    static_dir: Option<PathBuf>,

    /// Call the tools of the running server that mounts `page()` here
    #[arg(long, value_name = "URL")]
    server: Option<Upstream>,

    /// Where to write the bindings [default: webmcp/ beside Cargo.toml]
    #[arg(long, value_name = "DIR")]
    out_dir: Option<PathBuf>,

    /// Build with optimizations
    #[arg(short, long, conflicts_with = "native")]
    release: bool,

    /// Build no wasm, for a crate whose tools run only on a server
    #[arg(long)]
    native: bool,

    #[command(flatten)]
    cargo: CargoOptions,
}

impl Args {
    fn project(&self) -> Result<Project> {
        Project::load(&self.cargo)?.with_out_dir(self.out_dir.as_deref())
    }
}

pub fn run(args: Args) -> Result<()> {
    let project = args.project()?;
    let mut session = Session::new(args, project);
    if let Some(dir) = session.static_dir().filter(|dir| !dir.is_dir()) {
        bail!(failure(
            format!("there is no folder `{}` to serve", shell::short_path(&dir)),
            "`--static`, or `static` in [package.metadata.webmcp], names the folder of your index.html",
        ));
    }
    let listener = server::listen(session.args.port)?;
    let address = listener.local_addr()?;
    server::spawn(listener, session.site.clone())?;

    let mut attempt = session.rebuild()?;
    // Any earlier, and the compiler's output would scroll the addresses away.
    session.announce(address);
    loop {
        let start = Instant::now();
        let scope = session.survey()?;
        if attempt.is_outdated(&scope) {
            attempt = session.rebuild()?;
        } else {
            session.watcher.wait(&scope, start.elapsed());
        }
    }
}

/// What the files were like for the last build.
struct Attempt {
    sources: Sources,
    /// Kept after a failure, which a new file may mend: the one that `include_str!` did not find.
    listing: Option<u64>,
}

impl Attempt {
    fn is_outdated(&self, now: &Scope) -> bool {
        self.sources != now.sources() || self.listing.is_some_and(|then| then != now.listing())
    }
}

struct Session {
    args: Args,
    project: Project,
    /// Packages and files to watch that the builds so far have brought to light.
    packages: BTreeSet<PathBuf>,
    inputs: BTreeSet<PathBuf>,
    watcher: Watcher,
    site: Arc<Mutex<Site>>,
}

impl Session {
    fn new(args: Args, project: Project) -> Self {
        let (packages, inputs) = Default::default();
        let site = Arc::new(Mutex::new(Site { upstream: args.server.clone(), ..Site::default() }));
        Self { args, project, packages, inputs, watcher: Watcher::new(), site }
    }

    /// A build that fails is shown, and is no error here.
    fn rebuild(&mut self) -> Result<Attempt> {
        let mut sources = self.survey()?.sources();
        self.update(|site| site.is_building = true);
        let outcome = self.build();
        let failed = outcome.is_err();
        if let Err(error) = &outcome {
            shell::error(format_args!("{error:#}"));
            self.packages.extend(inputs::local_packages(&self.project));
        }
        self.update(|site| {
            site.is_building = false;
            site.error = outcome.as_ref().err().map(diagnostics);
            if let Ok(build) = outcome {
                site.build = Arc::new(build);
            }
        });
        let scope = self.survey()?;
        let inputs: BTreeSet<_> = self.inputs.iter().map(resolved).collect();
        // Neither a lock file that the build wrote nor an input that it revealed is an edit.
        for (path, hash) in scope.sources() {
            let is_revealed = inputs.contains(&path) && !sources.contains_key(&path);
            if is_revealed || path.ends_with("Cargo.lock") {
                sources.insert(path, hash);
            }
        }
        Ok(Attempt { sources, listing: failed.then(|| scope.listing()) })
    }

    fn build(&mut self) -> Result<Build> {
        // Cargo.toml may be what changed.
        self.project = self.args.project()?;
        let native = self.args.native || self.project.is_native();
        let profile = Profile::of(self.args.release);
        let built = match native {
            true => pipeline::generate(&self.project, true, profile)?,
            false => pipeline::build(&self.project, profile)?,
        };
        self.inputs.extend(inputs::read_by_build(&built.artifact));
        generate::write(&built, &self.project.out_dir())?;
        Ok(Build::new(&self.project, built, native))
    }

    fn static_dir(&self) -> Option<PathBuf> {
        let configured = self.project.settings.static_dir.as_ref();
        self.args.static_dir.clone().or_else(|| Some(self.project.root.join(configured?)))
    }

    /// Watches the files as they are now, and tells the server of the static ones.
    fn survey(&mut self) -> Result<Scope> {
        let Project { source_dirs, workspace_root, target_dir, .. } = &self.project;
        let shared = ["Cargo.toml", "Cargo.lock", ".cargo/config.toml"];
        let configs = Config::load(&self.project)?.files.into_iter().map(|(path, _)| path);
        let files = self.inputs.iter().cloned().chain(shared.map(|name| workspace_root.join(name)));
        let target_dir = resolved(target_dir);
        let files = files.chain(configs).map(resolved).filter(|it| !it.starts_with(&target_dir));
        let scope = Scope {
            packages: source_dirs.iter().chain(&self.packages).map(resolved).collect(),
            files: files.collect(),
            static_dir: self.static_dir().map(std::path::absolute).transpose()?.map(resolved),
            outputs: vec![target_dir, resolved(self.project.out_dir())],
        };
        self.watcher.watch(&scope);
        let static_version = scope.static_version();
        self.update(|site| {
            site.static_dir.clone_from(&scope.static_dir);
            site.static_version = static_version;
        });
        Ok(scope)
    }

    fn announce(&self, address: SocketAddr) {
        let page = self.static_dir().map(|_| ("Page", "/"));
        for (name, path) in [("Inspector", server::INSPECTOR)].into_iter().chain(page) {
            let _ = writeln!(anstream::stdout(), "{GOOD}{name:>12}{GOOD:#} http://{address}{path}");
        }
        shell::status("Watching", "for changes; Ctrl+C stops");
    }

    fn update(&self, change: impl FnOnce(&mut Site)) {
        change(&mut self.site.lock().expect("no thread panics with the site locked"));
    }
}

/// The errors and then the warnings, without cargo's lines of progress, so that nothing buries an error.
fn diagnostics(error: &anyhow::Error) -> String {
    const PROGRESS: [&str; 6] =
        ["Adding ", "Blocking ", "Compiling ", "Download", "Locking ", "Updating "];
    let is_progress = |line: &str| PROGRESS.iter().any(|verb| line.trim_start().starts_with(verb));
    let text = pipeline::explain(error);
    let (mut errors, mut warnings, mut is_in_warning) = (String::new(), String::new(), false);
    for line in text.lines().filter(|line| !is_progress(line)) {
        is_in_warning = line.starts_with("warning") || is_in_warning && !line.starts_with("error");
        let part = if is_in_warning { &mut warnings } else { &mut errors };
        part.extend([line, "\n"]);
    }
    format!("{errors}\n{warnings}").trim_end().to_owned()
}
