//! `webmcp.js`: each toolset's definitions, handed to the runtime.

use serde_json::{Map, Value, json};

use crate::model::{Tool, Toolset, exports_load};

pub fn source(toolsets: &[Toolset], native: bool) -> String {
    let runs_here = |toolset: &Toolset| toolset.runs_in_page(native);
    // No Rust name has a `$`, so none can clash with these.
    let mut source = String::from("import { toolset as $toolset } from \"./runtime/handle.js\";\n");
    if toolsets.iter().any(runs_here) {
        source += "import { loadShared as $loadShared } from \"./runtime/host.js\";\n";
        source += "import $loader from \"./load.js\";\n";
    }
    source += "\nexport { ToolError } from \"./runtime/register.js\";\n";
    if exports_load(toolsets, native) {
        source += "\nexport const load = (options) => $loadShared($loader, options);\n";
    }
    for toolset in toolsets {
        let name = &toolset.description.name;
        let tools = literal(&toolset.tools.iter().map(described).collect(), 0);
        let local = match runs_here(toolset) {
            true => format!(", {}, $loader", literal(&identity(toolset), 0)),
            false => String::new(),
        };
        source += &format!("\nexport const {name} = /* @__PURE__ */ $toolset({tools}{local});\n");
    }
    source
}

fn identity(toolset: &Toolset) -> Value {
    let description = &toolset.description;
    object([
        ("name", json!(description.name)),
        ("fingerprint", json!(toolset.fingerprint())),
        ("maxInputBytes", json!(description.max_input_bytes)),
        ("stateType", json!(description.state.as_ref().map(|state| &state.rust_type))),
        ("isReadable", json!(description.state.as_ref().map(|state| state.checkpointed))),
        ("className", json!(toolset.class().map(|class| &class.name))),
    ])
}

fn described(Tool { description, definition, .. }: &Tool) -> Value {
    object([
        ("key", json!(description.key)),
        ("wrapped", json!(definition.wrapped)),
        ("waits", json!(description.is_async)),
        ("confirm", json!(description.confirm)),
        ("timeoutMs", json!(description.timeout_ms)),
        ("needsHandler", json!(description.needs_handler)),
        ("definition", definition.tool.clone()),
    ])
}

/// An object of the fields that are neither null nor false.
fn object<const N: usize>(fields: [(&str, Value); N]) -> Value {
    let said = fields.into_iter().filter(|(_, value)| !value.is_null() && *value != false);
    Value::Object(said.map(|(key, value)| (key.to_owned(), value)).collect::<Map<_, _>>())
}

/// JavaScript that evaluates to `value`. What is short stays on one line.
fn literal(value: &Value, depth: usize) -> String {
    let (open, close, parts): (_, _, Vec<String>) = match value {
        Value::Array(items) => {
            ("[", "]", items.iter().map(|item| literal(item, depth + 1)).collect())
        }
        Value::Object(fields) if !fields.is_empty() => {
            let field = |(name, value): (&String, _)| {
                format!("{}: {}", key(name), literal(value, depth + 1))
            };
            ("{ ", " }", fields.iter().map(field).collect())
        }
        scalar => return scalar.to_string(),
    };
    let line = parts.join(", ");
    if line.len() <= 100 && !line.contains('\n') {
        return format!("{open}{line}{close}");
    }
    let indent = "  ".repeat(depth);
    let lines: String = parts.iter().flat_map(|part| [&indent, "  ", part, ",\n"]).collect();
    format!("{}\n{lines}{indent}{}", open.trim(), close.trim())
}

fn key(name: &str) -> String {
    let plain = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    match name {
        // Written any other way, it would set the prototype.
        "__proto__" => "[\"__proto__\"]".to_owned(),
        _ if plain => name.to_owned(),
        _ => json!(name).to_string(),
    }
}
