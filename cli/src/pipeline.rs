//! From a package to its toolsets, and from those to the files of the output folder.

use std::collections::{HashMap, HashSet};
use std::sync::mpsc;
use std::thread;

use anyhow::{Result, bail};
use webmcp_tool_core::schema;

use crate::cache;
use crate::cargo::compile::{Artifact, CargoFailed, Kind, compile, compile_telling};
use crate::cargo::project::Project;
use crate::describe::{self, Examined, Fault};
use crate::emit::Files;
use crate::emit::bindings::{self, Scripts};
use crate::emit::manifest::{self, Manifest};
use crate::emit::module;
use crate::emit::signature::signed;
use crate::emit::typescript::{self, Declarations, exported, ts_rs};
use crate::model::Toolset;
use crate::output::Built;
use crate::shell::{self, ERROR, NOTE};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Profile {
    Debug,
    Release,
}

impl Profile {
    pub fn of(is_release: bool) -> Self {
        if is_release { Self::Release } else { Self::Debug }
    }
}

/// Compiles the package, for the host if `native` or the project says so, and reads its toolsets.
pub fn examine(project: &Project, native: bool) -> Result<Examined> {
    Ok(compile_and_examine(project, describing(project, native))?.1)
}

/// As [`examine`], but a fault is a failure.
pub fn describe(project: &Project, native: bool) -> Result<Vec<Toolset>> {
    sound(project, examine(project, native)?)
}

/// The wasm and its bindings.
pub fn build(project: &Project, profile: Profile) -> Result<Built> {
    let (kind, mut built) = match profile {
        Profile::Debug => (Kind::Debug, bindings_of(project, Kind::Debug, Scripts::Readable)?),
        Profile::Release => (Kind::Release, release(project)?),
    };
    built.files.extend(module::files(project, &built.artifact, kind, &built.toolsets)?);
    Ok(built)
}

/// A release cannot describe itself, so its twin is compiled and described meanwhile.
fn release(project: &Project) -> Result<Built> {
    let (progress, is_under_way) = mpsc::channel();
    thread::scope(|scope| {
        let compiling =
            scope.spawn(move || compile_telling(project, Kind::Release, &|| _ = progress.send(())));
        let twin = is_under_way
            .recv()
            .map(|()| bindings_of(project, Kind::ReleaseTwin, Scripts::Minified));
        let artifact = compiling.join().unwrap_or_else(|it| std::panic::resume_unwind(it))?;
        Ok(Built { artifact, ..twin?? })
    })
}

/// The bindings alone: none of the files that depend on the wasm.
pub fn generate(project: &Project, native: bool, profile: Profile) -> Result<Built> {
    let kind = match describing(project, native) {
        Kind::Debug if profile == Profile::Release => Kind::ReleaseTwin,
        Kind::Native if profile == Profile::Release => {
            shell::warning("`--release` has no effect on tools that are not compiled to wasm");
            Kind::Native
        }
        kind => kind,
    };
    bindings_of(project, kind, Scripts::found_in(&project.out_dir()))
}

/// All there is to say about a failure as plain text, with the compiler's messages.
pub fn explain(error: &anyhow::Error) -> String {
    let log = error.downcast_ref::<CargoFailed>().map_or("", |failed| &failed.log);
    anstream::adapter::strip_str(&format!("{log}error: {error:#}")).to_string()
}

fn describing(project: &Project, native: bool) -> Kind {
    if native || project.is_native() { Kind::Native } else { Kind::Debug }
}

fn bindings_of(project: &Project, kind: Kind, scripts: Scripts) -> Result<Built> {
    let (artifact, examined) = compile_and_examine(project, kind)?;
    let toolsets = sound(project, examined)?;
    let files = binding_files(project, &toolsets, kind == Kind::Native, scripts)?;
    Ok(Built { toolsets, files, artifact })
}

fn compile_and_examine(project: &Project, kind: Kind) -> Result<(Artifact, Examined)> {
    let artifact = compile(project, kind)?;
    let cached = cache::Entry::new(&artifact.path, "toolsets", &project.settings.toolsets)?;
    if let Some(toolsets) = cached.get() {
        return Ok((artifact, Examined { toolsets, ..Examined::default() }));
    }
    let examined = describe::examine(project, &artifact.path, kind)?;
    reports(project, &examined.warnings).iter().for_each(shell::warning);
    if examined.faults.is_empty() && examined.warnings.is_empty() {
        cached.set(&examined.toolsets);
    }
    Ok((artifact, examined))
}

fn sound(project: &Project, examined: Examined) -> Result<Vec<Toolset>> {
    fail_on(project, &examined.faults, "could not generate bindings")?;
    Ok(examined.toolsets)
}

fn fail_on(project: &Project, faults: &[Fault], consequence: &str) -> Result<()> {
    let mut reports = reports(project, faults);
    if reports.is_empty() {
        return Ok(());
    }
    let errors = shell::count(reports.len(), "previous error");
    reports.push(format!("{consequence} due to {errors}"));
    bail!(reports.join(&format!("\n\n{ERROR}error{ERROR:#}: ")))
}

/// Each once, however many toolsets list its tool.
fn reports(project: &Project, faults: &[Fault]) -> Vec<String> {
    let mut seen = HashSet::new();
    faults.iter().map(|fault| report(project, fault)).filter(|it| seen.insert(it.clone())).collect()
}

fn report(project: &Project, Fault { toolset, tool, location, problem }: &Fault) -> String {
    let subject = match tool {
        Some(tool) => format!("tool `{tool}`"),
        None => format!("the state of `{toolset}`"),
    };
    let schema::Problem { path, message, fix } = problem;
    let path = if path.is_empty() { String::new() } else { format!(", at `{path}`") };
    let place = project.locate(location);
    format!("{subject}{path}: {message}\n  {NOTE}-->{NOTE:#} {place}\n  {NOTE}help{NOTE:#}: {fix}")
}

/// The files that depend only on the toolsets.
fn binding_files(
    project: &Project,
    toolsets: &[Toolset],
    native: bool,
    scripts: Scripts,
) -> Result<Files> {
    let manifest = Manifest::of(toolsets);
    warn_of_shared_names(&manifest);
    let mut files = bindings::files(toolsets, native, project.settings.react, scripts);
    let out_dir = project.out_dir();
    let Declarations { text, names } =
        typescript::declarations(toolsets, native, &exported::read(&out_dir)?);
    files.push(("webmcp.d.ts".to_owned(), text));
    files.push((exported::FILE.to_owned(), exported::to_json(names)));
    let assertions = ts_rs::assertions(toolsets, &project.root, &out_dir)?;
    files.extend(assertions.map(|text| (ts_rs::FILE.to_owned(), text)));
    files.push((manifest::FILE.to_owned(), manifest.to_json()));
    if project.settings.openai_strict {
        files.push((manifest::STRICT_FILE.to_owned(), strict(project, toolsets)?.to_json()));
    }
    Ok(signed(files))
}

fn strict(project: &Project, toolsets: &[Toolset]) -> Result<Manifest> {
    let (manifest, faults) = strict_manifest(toolsets);
    fail_on(project, &faults, "could not write the manifest that `openai-strict` asks for")?;
    Ok(manifest)
}

/// The manifest for OpenAI's strict mode, which is of no use if there are faults.
pub fn strict_manifest(toolsets: &[Toolset]) -> (Manifest, Vec<Fault>) {
    let mut faults = Vec::new();
    let manifest = Manifest::with_definitions(toolsets, |toolset, tool| {
        let mut listing = toolset.listing(tool);
        match schema::openai_strict(&tool.definition.input, &toolset.types) {
            Ok(schema) => listing["inputSchema"] = schema,
            Err(problems) => {
                let located =
                    |it| Fault::new(&toolset.description, Some(tool.definition.index), it);
                faults.extend(problems.into_iter().map(located));
            }
        }
        listing
    });
    (manifest, faults)
}

fn warn_of_shared_names<T>(manifest: &Manifest<T>) {
    let mut owners = HashMap::new();
    for toolset in &manifest.toolsets {
        for tool in &toolset.tools {
            let (name, second) = (&tool.name, &toolset.name);
            let first = *owners.entry(name).or_insert(second);
            if tool.definition.is_some() {
                shell::warning(format_args!(
                    "`{first}` and `{second}` have different tools named `{name}`. A page can \
                     register only one at a time, and `tools` in {} lists that of `{first}`. To \
                     tell them apart, give one `#[webmcp_tool(name = \"..\")]`.",
                    manifest::FILE
                ));
            }
        }
    }
}
