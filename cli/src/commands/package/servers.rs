//! The files that a package's bindings have besides a page's.

use serde_json::{Value, json};
use webmcp_tool::__private::js;
use webmcp_tool_core::schema::media;

use crate::cargo::project::Project;
use crate::emit::Files;
use crate::emit::bindings::{self, WASM};
use crate::emit::signature::signed;
use crate::model::{Toolset, exports_load};
use crate::shell;

/// Why only a native server can serve it.
pub fn obstacle(toolset: &Toolset) -> Option<String> {
    if let Some(provided) = &toolset.description.provided {
        return Some(format!("only Rust can provide its `{provided}`"));
    }
    let tools = toolset.description.tools.iter();
    let guarded = tools.filter(|tool| tool.scopes.as_ref().is_some_and(|it| !it.is_empty()));
    let names = shell::quoted(guarded.map(|tool| &tool.name));
    (!names.is_empty()).then(|| format!("nothing there would check the `scopes` of {names}"))
}

pub fn files(project: &Project, toolsets: &[Toolset]) -> Files {
    let mut files = vec![("servers.js".to_owned(), table(project, toolsets))];
    for &(name, source) in js::SERVER_FILES {
        let source = if name.ends_with(".js") { bindings::script(source) } else { source.into() };
        files.push((format!("runtime/{name}"), source));
    }
    for (entry, function, ty) in
        [("stdio", "serveStdio", "ServeStdio"), ("fetch", "createHandler", "CreateHandler")]
    {
        let script = format!(
            r#"import {{ {function} as unbound }} from "./runtime/mcp/{entry}.js";
import servers from "./servers.js";

export const {function} = unbound.bind(undefined, servers);
"#
        );
        let declarations = format!(
            r#"import type {{ {ty} }} from "./runtime/mcp/types.js";

export type * from "./runtime/mcp/types.js";
export declare const {function}: {ty};
"#
        );
        files.extend([(format!("{entry}.js"), script), (format!("{entry}.d.ts"), declarations)]);
    }
    files.push(("workerd.js".to_owned(), for_workerd(toolsets)));
    files.push(("workerd.d.ts".to_owned(), "export * from \"./webmcp.js\";\n".to_owned()));
    signed(files)
}

/// The bindings with their module imported, since workerd compiles no wasm at run time.
fn for_workerd(toolsets: &[Toolset]) -> String {
    let mut source = format!(
        r#"import {{ yieldByTimers as $yieldByTimers }} from "./runtime/scheduler.js";
import $module from "./{WASM}";
import * as $bindings from "./webmcp.js";

$yieldByTimers();
const $withModule = (start) => (options) => start({{ module: () => $module, ...options }});

export * from "./webmcp.js";
"#
    );
    if exports_load(toolsets, false) {
        source += "export const load = $withModule($bindings.load);\n";
    }
    for toolset in toolsets.iter().filter(|toolset| toolset.runs_in_page(false)) {
        let name = &toolset.description.name;
        source += &format!(
            "export const {name} = {{ ...$bindings.{name}, wasm: $withModule($bindings.{name}.wasm) }};\n"
        );
    }
    source
}

/// What only a server needs to know of each toolset.
fn table(project: &Project, toolsets: &[Toolset]) -> String {
    let mut source =
        "import * as bindings from \"./webmcp.js\";\n\nexport default new Map([\n".to_owned();
    for toolset in toolsets.iter().filter(|toolset| obstacle(toolset).is_none()) {
        let description = &toolset.description;
        let results = toolset.tools.iter().map(|tool| {
            let media = media::declared_in(&tool.definition.output, &toolset.types);
            let is_stamped = tool.description.view.is_some();
            json!({ "form": tool.definition.form, "media": media, "isStamped": is_stamped })
        });
        let described = json!({
            "name": description.name,
            "version": project.package.version,
            "instructions": description.docs,
            "maxInputBytes": description.max_input_bytes,
            "maxResultBytes": description.max_result_bytes,
            "results": Vec::from_iter(results),
            "views": views(toolset),
        });
        source += &format!("  [bindings.{}.definitions, {described}],\n", description.name);
    }
    source + "]);\n"
}

/// Each as the name of its tool and its contents.
fn views(toolset: &Toolset) -> Value {
    let tools = toolset.description.tools.iter().filter(|tool| tool.view.is_some());
    tools.zip(toolset.views()).map(|(tool, view)| json!([tool.name, view])).collect()
}
