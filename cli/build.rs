//! Minifies the page's scripts for releases. They are the same for every toolset, so doing it here
//! keeps the minifier out of the program, and its time out of users' builds.

use std::path::PathBuf;
use std::{env, fs};

use oxc_allocator::Allocator;
use oxc_codegen::{Codegen, CodegenOptions};
use oxc_mangler::Mangler;
use oxc_parser::Source;
use oxc_span::SourceType;
use webmcp_tool::__private::js;

/// No page downloads it, and Vite restarts whenever it changes.
const VITE_PLUGIN: &str = "vite.js";

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let scripts = js::FILES.iter().filter(|it| it.0.ends_with(".js") && it.0 != VITE_PLUGIN);
    let scripts = Vec::from_iter(scripts.map(|&(name, source)| (name, minify(name, source))));
    let folder = PathBuf::from(env::var_os("OUT_DIR").expect("cargo sets it"));
    fs::write(folder.join("minified.rs"), format!("&{scripts:?}")).expect("OUT_DIR is writable");
}

/// Shortens names and drops spaces. Nothing is rewritten, so the same browsers can run it.
fn minify(name: &str, source: &str) -> String {
    let allocator = Allocator::default();
    let parsed = Source::from_str(source, SourceType::mjs(), &allocator).parse();
    assert!(parsed.diagnostics.is_empty(), "{name} is not valid: {:?}", parsed.diagnostics);
    let names = Mangler::new().build(&parsed.program).scoping;
    let printer = Codegen::new().with_options(CodegenOptions::minify()).with_scoping(Some(names));
    printer.build(&parsed.program).code
}
