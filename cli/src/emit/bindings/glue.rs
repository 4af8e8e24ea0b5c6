//! wasm-bindgen's web glue holds one instance for good. Inside a function, it holds one per call.

use anyhow::{Result, ensure};

/// The glue's own ways to load, which would name a file that is not there.
const LOADERS: [&str; 4] = [
    "async function __wbg_load(",
    "async function __wbg_init(",
    "async function __wbg_init_once(",
    "function initSync(",
];

/// A module whose default export instantiates the wasm with a fresh copy of `glue`.
pub fn factory(glue: &str) -> Result<String> {
    ensure!(
        glue.contains("function __wbg_get_imports(")
            && glue.contains("function __wbg_finalize_init("),
        "this version of wasm-bindgen writes glue that cargo-webmcp does not know; \
         use wasm-bindgen 0.2.87 or later, and update cargo-webmcp"
    );
    let (mut imports, mut body, mut exports) = (String::new(), String::new(), Vec::new());
    let mut lines = glue.lines();
    while let Some(line) = lines.next() {
        let code = line.trim();
        if code.starts_with("/*") {
            // Doc comments are the user's text, and may look like anything.
            if !code.ends_with("*/") {
                lines.find(|line| line.trim_end().ends_with("*/"));
            }
        } else if LOADERS.iter().any(|loader| code.starts_with(loader)) {
            skip_block(&mut lines);
        } else if let Some(name) = our_import(code) {
            body += &format!("const {name} = undefined;\n");
        } else if code.starts_with("import ") {
            imports += &format!("{code}\n");
        } else if let Some(exported) = code.strip_prefix("export ") {
            if let Some(list) = exported.strip_prefix('{') {
                exports.extend(list.trim_end_matches([';', '}']).split(',').filter_map(listed));
            } else if !exported.starts_with("default ") {
                exports.extend(declared_name(exported).map(str::to_owned));
                body += &format!("{exported}\n");
            }
        } else if !code.is_empty() {
            body += &format!("{line}\n");
        }
    }
    let exports = exports.join(", ");
    // Older glue keeps the module in a property of `__wbg_init`.
    Ok(format!(
        r#"// @ts-nocheck
import {{ linker as __webmcp_linker }} from "./runtime/bindgen.js";
{imports}
export default __webmcp_linker(() => {{
const __wbg_init = {{}};
{body}return {{ imports: __wbg_get_imports(), finish: __wbg_finalize_init, exports: {{ {exports} }} }};
}});
"#
    ))
}

/// The types of the crate's own exports, from wasm-bindgen's declarations.
pub fn declarations(theirs: &str) -> String {
    let own = theirs.rsplit_once("export type InitInput").map_or(theirs, |(own, _)| own);
    // `Symbol.dispose` is missing from most projects' `lib`.
    let lines = own.trim_end().lines().filter(|line| !line.trim().starts_with("[Symbol.dispose]"));
    let own: String = lines.flat_map(|line| [line, "\n"]).collect();
    format!("{own}\nexport type WasmBindgenExports = typeof import(\"./exports.js\");\n")
}

/// Skips to the end of a block whose opening line has been read.
fn skip_block<'a>(lines: &mut impl Iterator<Item = &'a str>) {
    let mut depth = 1;
    lines.find(|line| {
        depth = (depth + line.matches('{').count()).saturating_sub(line.matches('}').count());
        depth == 0
    });
}

/// The name under which the glue imports the module `webmcp`, which the runtime supplies itself.
fn our_import(code: &str) -> Option<&str> {
    let (name, module) = code.strip_prefix("import * as ")?.split_once(" from ")?;
    (module.trim_matches([';', '"', '\'']) == "webmcp").then_some(name)
}

/// An entry of `export { .. }` as a property.
fn listed(entry: &str) -> Option<String> {
    let entry = entry.trim();
    let (local, public) = entry.split_once(" as ").unwrap_or((entry, entry));
    (!matches!(local, "" | "initSync" | "__wbg_init")).then(|| format!("{public}: {local}"))
}

fn declared_name(declaration: &str) -> Option<&str> {
    let mut words = declaration.split([' ', '(', '=', '{']);
    words.find(|word| !matches!(*word, "async" | "function" | "class" | "const" | "let"))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The shape that 0.2.92 to 0.2.106 write.
    const OLDER: &str = "import { tick } from './snippets/a/inline0.js';
import * as __wbg_star0 from 'webmcp';
let wasm;
/**
export function in_a_comment() {
*/
export function greet(name) {
    wasm.greet();
}
function _default() {}
export { _default as default };
export class Game {
}
export const Side = Object.freeze({ White:0, });
async function __wbg_load(module, imports) {
    if (module) {
    } else {
    }
}
function __wbg_get_imports() {
    imports['webmcp'] = __wbg_star0;
}
function __wbg_finalize_init(instance, module) {
    __wbg_init.__wbindgen_wasm_module = module;
}
async function __wbg_init(input) {
    input = new URL('a_bg.wasm', import.meta.url);
}
export { initSync }
export default __wbg_init;";

    #[test]
    fn older_glue_becomes_a_factory() {
        let wrapped = factory(OLDER).unwrap();
        let (head, body) = wrapped.split_once("export default __webmcp_linker").unwrap();
        assert!(head.contains("import { tick } from './snippets/a/inline0.js';"));
        assert!(body.contains("const __wbg_star0 = undefined;"));
        assert!(body.contains("exports: { greet, default: _default, Game, Side }"));
        for gone in ["export ", "import ", "import.meta", "__wbg_load", "in_a_comment"] {
            assert!(!body.contains(gone), "{gone} is left in {body}");
        }
    }

    #[test]
    fn unknown_glue_is_refused() {
        assert!(factory("export default 1;").unwrap_err().to_string().contains("wasm-bindgen"));
    }
}
