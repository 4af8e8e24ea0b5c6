//! wasm-bindgen's web glue holds one instance for good. Inside a function, it holds one per call.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use webmcp_tool_core::description::ClassDescription;

/// The glue's own ways to load, which would name a file that is not there.
const LOADERS: [&str; 4] = [
    "async function __wbg_load(",
    "async function __wbg_init(",
    "async function __wbg_init_once(",
    "function initSync(",
];

/// A module whose default export instantiates the wasm with a fresh copy of `glue`.
pub fn factory(glue: &str, classes: &[&ClassDescription]) -> Result<String> {
    ensure!(
        glue.contains("function __wbg_get_imports(")
            && glue.contains("function __wbg_finalize_init("),
        "this version of wasm-bindgen writes glue that cargo-webmcp does not know; \
         use wasm-bindgen 0.2.87 or later, and update cargo-webmcp"
    );
    let (mut imports, mut body, mut exports) = (String::new(), String::new(), Vec::new());
    let (mut lines, mut hooks) = (glue.lines(), String::new());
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
            hooks.extend(hook(line));
        }
    }
    let exports = exports.join(", ");
    let writes = serde_json::to_string(&writable_arguments(glue, classes))?;
    let has_cells = classes.iter().any(|class| class.has_cells);
    // Older glue keeps the module in a property of `__wbg_init`.
    Ok(format!(
        r#"// @ts-nocheck
import {{ linker as __webmcp_linker }} from "./runtime/bindgen.js";
{imports}
export default __webmcp_linker((__webmcp) => {{
const {{ FinalizationRegistry }} = __webmcp;
const __wbg_init = {{}};
{body}{hooks}return {{ imports: __wbg_get_imports(), finish: __wbg_finalize_init, exports: {{ {exports} }} }};
}}, {{ writes: {writes}, hasCells: {has_cells} }});
"#
    ))
}

/// Wraps each helper through which the glue can write to the module's memory, so that the write is
/// in the journal. runtime/js/bindgen.js has the wrappers.
fn hook(line: &str) -> Option<String> {
    let (name, _) = line.strip_prefix("function ")?.split_once('(')?;
    let stem = name.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let wrapper = match stem.strip_prefix("get") {
        None if stem.starts_with("pass") && stem.ends_with("ToWasm") => "allocates",
        Some("DataViewMemory") => "views",
        // Bytes are written only into what is allocated or lent.
        Some("Uint8ArrayMemory" | "Uint8Memory" | "ArrayJsValueFromWasm") | None => return None,
        Some(rest) if rest.contains("Array") && rest.ends_with("FromWasm") => "lends",
        // Before 0.2.93, results were written through these.
        Some(rest) if rest.ends_with("Memory") && !rest.contains("Array") => "hides",
        Some(_) => return None,
    };
    Some(format!("{name} = __webmcp.{wrapper}({name});\n"))
}

/// For the exports that are known not to write to every object that they are given, how many of
/// their first arguments they may write to.
fn writable_arguments<'a>(glue: &'a str, classes: &[&ClassDescription]) -> BTreeMap<&'a str, u8> {
    let called = glue.split("wasm.").filter_map(|rest| Some(rest.split_once('(')?.0));
    let count = |export: &str| {
        // A method's export is its name after its class's.
        let names = [export, export.split_once('_').map_or(export, |(_, method)| method)];
        let is_in = |list: &str| list.split(' ').any(|it| names.contains(&it));
        let writes_itself = classes.iter().any(|class| is_in(&class.self_writers));
        let reads =
            classes.iter().any(|class| export.starts_with("__wbg_get_") || is_in(&class.readers));
        (writes_itself || reads).then_some(u8::from(writes_itself))
    };
    called.filter_map(|export| Some((export, count(export)?))).collect()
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
        let wrapped = factory(OLDER, &[]).unwrap();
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
        assert!(
            factory("export default 1;", &[]).unwrap_err().to_string().contains("wasm-bindgen")
        );
    }
}
