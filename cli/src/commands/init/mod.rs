//! `cargo webmcp init`.

mod origin;

use std::fs::{self, File};
use std::io::{ErrorKind, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::{DependencyKind, Package, Target};
use clap::Args;
use toml_edit::{Array, DocumentMut, InlineTable, Item, Table, Value};
use walkdir::WalkDir;

use self::origin::Origin;
use crate::cargo::binary;
use crate::cargo::options::CargoOptions;
use crate::cargo::project::{self, RUNTIME};
use crate::output::files_in;
use crate::shell::{self, BOLD, failure};

const TOOLS: &str = include_str!("../../../templates/lib.rs");
const PAGE: [(&str, &str); 2] = [
    ("web/index.html", include_str!("../../../templates/index.html")),
    ("web/page.js", include_str!("../../../templates/page.js")),
];

#[derive(Args)]
#[command(after_help = shell::examples(&[
    ("cargo webmcp init my-tools", "a new project in my-tools/"),
    ("cargo webmcp init", "the same here, or what this crate lacks"),
]))]
pub struct InitArgs {
    /// The project's folder
    #[arg(default_value = ".")]
    path: PathBuf,

    /// The name of a new package [default: the folder's name]
    #[arg(long)]
    name: Option<String>,

    /// The package to add to, in a workspace
    #[arg(short, long, value_name = "NAME")]
    package: Option<String>,

    /// Depend on the webmcp-tool in this folder [default: where this program came from]
    #[arg(long, value_name = "DIR")]
    runtime_path: Option<PathBuf>,

    /// Accepted as for any cargo command; `init` never uses the network
    #[arg(long, hide = true)]
    offline: bool,
}

pub fn run(args: &InitArgs) -> Result<()> {
    let folder = std::path::absolute(&args.path)?;
    let manifest_path = folder.join("Cargo.toml");
    let is_new = !manifest_path.exists();
    let origin = || Origin::find(args.runtime_path.as_deref());
    if is_new {
        // This can fail, and had better do so before anything is written.
        origin()?;
        new_package(&folder, args.name.as_deref())?;
    }
    let options = CargoOptions { manifest_path: Some(manifest_path), ..CargoOptions::default() };
    let workspace = project::workspace(&options)?;
    if args.package.is_none() && workspace.workspace_packages().is_empty() {
        bail!(failure("this workspace has no package", "make one with `cargo webmcp init tools`"));
    }
    let package = project::select(&workspace, args.package.as_deref())?;
    if project::runtime_name(package).is_none() {
        add_runtime(package, workspace.workspace_root.as_ref(), &origin()?)?;
    }
    let root = project::folder_of(package);
    let missing_line = add_sample(package, &root, is_new)?;

    if !shell::is_quiet() {
        shell::line(format_args!("\n{BOLD}Next:{BOLD:#}"));
        let place = shell::short_path(&root);
        let place = if place.contains(' ') { format!("\"{place}\"") } else { place };
        let steps = [missing_line, (place != ".").then(|| format!("cd {place}"))];
        steps.iter().flatten().for_each(|step| shell::line(format_args!("  {step}")));
        shell::line("  cargo webmcp dev");
    }
    Ok(())
}

/// Cargo checks the name and joins an enclosing workspace.
fn new_package(folder: &Path, name: Option<&str>) -> Result<()> {
    let library = folder.join("src").join("lib.rs");
    let had_library = library.exists();
    let name = name.map_or_else(|| package_name(folder), str::to_owned);
    let status = project::cargo()
        .args(["init", "--quiet", "--lib", "--vcs=none", &format!("--name={name}")])
        .arg(folder)
        .status()
        .context("could not run cargo")?;
    ensure!(
        status.success(),
        failure(
            format!("could not create the package `{name}`"),
            "if cargo refused that name, choose another with `--name`"
        )
    );
    shell::status("Created", shell::short_path(&folder.join("Cargo.toml")));
    if !had_library && library.exists() {
        // Cargo's sample makes way for ours.
        fs::write(&library, TOOLS)?;
        shell::status("Created", shell::short_path(&library));
    }
    create(&folder.join(".gitignore"), "/target\n/webmcp/tools.wasm\n")
}

/// Folders are named more freely than packages.
fn package_name(folder: &Path) -> String {
    let name = folder.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let words = name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    let name = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    let is_taken = ["test", "build", "deps", "examples", "webmcp-tool", "serde"].contains(&&*name);
    if name.starts_with(char::is_alphabetic) && !is_taken {
        return name;
    }
    format!("tools-{name}").trim_end_matches('-').to_owned()
}

fn add_runtime(package: &Package, workspace_root: &Path, origin: &Origin) -> Result<()> {
    let mut serde = InlineTable::from_iter([("version", "1")]);
    serde.insert("features", Array::from_iter(["derive"]).into());
    let wanted =
        [("schemars", "1".into()), ("serde", serde.into()), (RUNTIME, origin.dependency())];
    let has = |name: &str| {
        package.dependencies.iter().any(|it| it.name == name && it.kind == DependencyKind::Normal)
    };
    for (name, value) in wanted.into_iter().filter(|(name, _)| !has(name)) {
        add_entry(package.manifest_path.as_ref(), &["dependencies"], name, value)?;
    }
    for (name, value) in origin.patches() {
        add_entry(&workspace_root.join("Cargo.toml"), &["patch", "crates-io"], name, value)?;
    }
    Ok(())
}

/// Keeps the manifest's comments, layout and line ends, and any entry of that name.
fn add_entry(manifest: &Path, table: &[&str], name: &str, value: Value) -> Result<()> {
    let old = fs::read_to_string(manifest)?;
    let mut document: DocumentMut = old.parse()?;
    let mut item = document.as_item_mut();
    for key in table {
        let mut empty = Table::new();
        empty.set_implicit(true);
        item = item[key].or_insert(Item::Table(empty));
    }
    if item.get(name).is_some() {
        return Ok(());
    }
    item[name] = value.into();
    let mut new = document.to_string();
    if old.contains("\r\n") {
        new = new.replace("\r\n", "\n").replace('\n', "\r\n");
    }
    fs::write(manifest, new).with_context(|| format!("could not write {}", manifest.display()))?;
    let (table, manifest) = (table.join("."), shell::short_path(manifest));
    shell::status("Added", format_args!("{name} to [{table}] in {manifest}"));
    Ok(())
}

/// Adds a first tool and a page for it, unless the package has tools of its own. We never edit the
/// user's source, so the result may be a line for them to add.
fn add_sample(package: &Package, root: &Path, is_new: bool) -> Result<Option<String>> {
    let library = project::library(package).map(|target| PathBuf::from(&target.src_path));
    let holds_tools = |binary: &Target| has_toolset(binary.src_path.as_ref()).unwrap_or(false);
    let mut missing_line = None;
    match library {
        // A new library would be described in place of the binary.
        None if binary::all(package).any(holds_tools) => return Ok(None),
        None => create(&root.join("src").join("lib.rs"), TOOLS)?,
        Some(library) if is_new && fs::read(&library)? == TOOLS.as_bytes() => {}
        Some(library) if has_toolset(&library)? => return Ok(None),
        Some(library) => {
            let is_taken = |name: &str| library.with_file_name(name).exists();
            let name =
                if is_taken("tools.rs") || is_taken("tools") { "page_tools" } else { "tools" };
            create(&library.with_file_name(format!("{name}.rs")), TOOLS)?;
            let library = shell::short_path(&library);
            missing_line = Some(format!("add `pub mod {name};` to {library}"));
        }
    }
    // The page imports from the default output folder, and must not land in someone's own site.
    if !root.join("web").exists() && package.metadata.get("webmcp").is_none() {
        PAGE.iter().try_for_each(|(name, contents)| create(&root.join(name), contents))?;
        let settings = ["package", "metadata", "webmcp"];
        add_entry(package.manifest_path.as_ref(), &settings, "static", "web".into())?;
    }
    Ok(missing_line)
}

fn has_toolset(crate_root: &Path) -> Result<bool> {
    let folder = crate_root.parent().context("a source file is in a folder")?;
    let sources =
        files_in(folder, WalkDir::new(folder))?.into_iter().filter(|name| name.ends_with(".rs"));
    let mut texts = sources.filter_map(|name| fs::read_to_string(folder.join(name)).ok());
    Ok(texts.any(|text| text.contains("toolset!")))
}

/// Leaves an existing file as it is.
fn create(path: &Path, contents: &str) -> Result<()> {
    fs::create_dir_all(path.parent().unwrap_or(path))?;
    match File::create_new(path).and_then(|mut file| file.write_all(contents.as_bytes())) {
        Ok(()) => shell::status("Created", shell::short_path(path)),
        Err(error) if error.kind() == ErrorKind::AlreadyExists => {}
        Err(error) => bail!("could not write {}: {error}", path.display()),
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_folder_gives_a_name_that_cargo_takes() {
        let cases = [
            ("My Tools (2)", "my-tools-2"),
            ("tmp.Xy_9", "tmp-xy_9"),
            ("2048", "tools-2048"),
            ("test", "tools-test"),
            ("道具", "tools"),
        ];
        for (folder, name) in cases {
            assert_eq!(package_name(Path::new(folder)), name);
        }
    }
}
