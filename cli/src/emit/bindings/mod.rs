//! The JavaScript side of the bindings. Each function gives files as (relative path, contents).

mod entry;
mod glue;
mod literal;

use std::fs;
use std::path::Path;

use anyhow::Result;
use webmcp_tool::__private::js;
use webmcp_tool_core::script::without_comments;

use crate::model::Toolset;

/// The module's file name.
pub const WASM: &str = "tools.wasm";

/// The folder of the JavaScript that wasm-bindgen's glue imports.
pub const SNIPPETS: &str = "snippets";

const EXPORTS: &str = "runtime/exports.d.ts";

/// Whether a build makes this file, or [`loader`] gives it.
pub fn depends_on_module(name: &str) -> bool {
    [WASM, EXPORTS, "load.js", "worker.js", "glue.js"].contains(&name)
        || name.split('/').next() == Some(SNIPPETS)
}

/// Names and contents, from build.rs.
const MINIFIED: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/minified.rs"));

/// How the runtime's scripts are written. Both ways do the same, with any build of the wasm.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Scripts {
    Readable,
    Minified,
}

impl Scripts {
    /// As an earlier run left them in `folder`.
    pub fn found_in(folder: &Path) -> Self {
        let is_there = |&(name, code): &(&str, &str)| {
            let found = fs::read_to_string(folder.join("runtime").join(name)).unwrap_or_default();
            found.replace("\r\n", "\n").contains(code)
        };
        if MINIFIED.iter().any(is_there) { Self::Minified } else { Self::Readable }
    }

    fn write(self, name: &str, source: &str) -> String {
        match MINIFIED.iter().find(|it| self == Self::Minified && it.0 == name) {
            Some((_, code)) => format!("{UNCHECKED}\n{code}\n"),
            None if name.ends_with(".js") => script(source),
            None => source.to_owned(),
        }
    }
}

/// What the build made.
pub enum Module<'a> {
    /// Nothing, so loading fails with advice. Bundlers need the loader to exist all the same.
    Absent,
    Plain {
        size: usize,
    },
    /// A module that went through wasm-bindgen, with its `--target web` output.
    Bindgen {
        glue: &'a str,
        declarations: &'a str,
        size: usize,
        toolsets: &'a [Toolset],
    },
}

/// The files that depend only on the toolsets.
pub fn files(
    toolsets: &[Toolset],
    native: bool,
    react: bool,
    scripts: Scripts,
) -> Vec<(String, String)> {
    let mut files = vec![
        file("webmcp.js", entry::source(toolsets, native)),
        file("package.json", "{\n  \"private\": true,\n  \"type\": \"module\"\n}\n"),
    ];
    for &(name, source) in js::FILES.iter().chain(if react { js::REACT_FILES } else { &[] }) {
        files.push((format!("runtime/{name}"), scripts.write(name, source)));
        if let Some((public @ ("form" | "react" | "vite"), _)) = name.split_once('.') {
            files.push(file(name, format!("export * from \"./runtime/{public}.js\";\n")));
        }
    }
    files
}

/// The files that depend on the module. Of the others, none names a file that a build makes.
pub fn loader(module: &Module) -> Result<Vec<(String, String)>> {
    Ok(match module {
        Module::Absent => vec![file("load.js", STUB_LOADER), file(EXPORTS, js::EXPORTS_STUB)],
        Module::Plain { size } => vec![
            file("load.js", load_js(*size, "")),
            file("worker.js", format!("{IMPORT_SERVE}\nserve();\n")),
            file(EXPORTS, js::EXPORTS_STUB),
        ],
        Module::Bindgen { glue, declarations, size, toolsets } => vec![
            file("load.js", load_js(*size, "  glue: () => import(\"./glue.js\"),\n")),
            file(
                "glue.js",
                glue::factory(glue, &Vec::from_iter(toolsets.iter().filter_map(Toolset::class)))?,
            ),
            // A static import, because some bundlers cannot split a worker's code.
            file(
                "worker.js",
                format!("import link from \"./glue.js\";\n{IMPORT_SERVE}\nserve(link);\n"),
            ),
            file(EXPORTS, glue::declarations(declarations)),
        ],
    })
}

/// Chromium instantiates no module past 8 MiB at once on a page's thread.
const LARGEST_AT_ONCE: usize = 8_000_000;

const UNCHECKED: &str = "// @ts-nocheck";

const IMPORT_SERVE: &str = "import { serve } from \"./runtime/worker-main.js\";\n";

const STUB_LOADER: &str = r#"export default {
  wasm() {
    throw new Error('The wasm has not been built. Run "cargo webmcp build".');
  },
};
"#;

/// Bundlers find the wasm and the worker only when they are named in exactly these forms.
/// A bare `import.meta.url` would make webpack write the build machine's path into the bundle.
/// Without the query, Vite puts the wasm of a library into its script as base64.
fn load_js(size: usize, glue: &str) -> String {
    let large = if size > LARGEST_AT_ONCE { "  isLarge: true,\n" } else { "" };
    format!(
        r#"export default {{
  wasm: () => new URL("./{WASM}?no-inline", import.meta.url),
  worker: () => new Worker(new URL("./worker.js", import.meta.url), {{ type: "module" }}),
{glue}{large}  directory: () => import.meta.dirname,
}};
"#
    )
}

fn file(path: &str, contents: impl Into<String>) -> (String, String) {
    (path.to_owned(), contents.into())
}

pub fn script(source: &str) -> String {
    format!("{UNCHECKED}{}", without_comments(source))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_are_left_out_whatever_the_line_ending() {
        let source =
            "/**\n * Docs.\n */\n\n// Why.\nf(/** @type {A} */ (a));\n  /** B. */\n  b();\n";
        let expected = "// @ts-nocheck\n\nf((a));\n  b();\n";
        assert_eq!(script(source), expected);
        assert_eq!(script(&source.replace('\n', "\r\n")), expected);
    }
}
