//! `webmcp.js`: each toolset's definitions, handed to the runtime.

use serde_json::{Value, json};
use webmcp_tool::__private::ToolsetDescriber;
use webmcp_tool_core::schema::{Shape, Types};

use super::bytes;
use crate::model::{Tool, Toolset, exports_load};

pub fn source(toolsets: &[Toolset], native: bool) -> String {
    let runs_here = |toolset: &Toolset| toolset.runs_in_page(native);
    let mut writer = Writer { uses_bytes: false };
    let mut constants = String::new();
    for toolset in toolsets {
        let name = &toolset.description.name;
        let tools = toolset.tools.iter().map(|tool| writer.described(toolset, tool)).collect();
        let tools = enclose(["[", "]"], tools, 0);
        let local = match runs_here(toolset) {
            true => format!(", {}, $loader", writer.identity(toolset)),
            false => String::new(),
        };
        constants +=
            &format!("\nexport const {name} = /* @__PURE__ */ $toolset({tools}{local});\n");
    }

    // No Rust name has a `$`, so none can clash with these.
    let mut source = String::from("import { toolset as $toolset } from \"./runtime/handle.js\";\n");
    if writer.uses_bytes {
        source += "import { withBytes as $withBytes } from \"./runtime/bytes.js\";\n";
    }
    if toolsets.iter().any(runs_here) {
        source += "import { loadShared as $loadShared } from \"./runtime/host.js\";\n";
        source += "import $loader from \"./load.js\";\n";
    }
    source += "\nexport { ToolError } from \"./runtime/register.js\";\n";
    if exports_load(toolsets, native) {
        source += "\nexport const load = (options) => $loadShared($loader, options);\n";
    }
    source + &constants
}

struct Writer {
    uses_bytes: bool,
}

impl Writer {
    fn identity(&mut self, toolset: &Toolset) -> String {
        let description = &toolset.description;
        let fields = [
            ("name", json!(description.name)),
            ("fingerprint", json!(toolset.fingerprint())),
            ("maxInputBytes", json!(description.max_input_bytes)),
            ("stateType", json!(description.state.as_ref().map(|state| &state.rust_type))),
            ("isReadable", json!(description.state.as_ref().map(|state| state.checkpointed))),
            ("className", json!(toolset.class().map(|class| &class.name))),
        ];
        let parts =
            toolset.state.iter().flat_map(|it| [("input", &it.input), ("output", &it.output)]);
        self.object(&fields, &Vec::from_iter(parts), &toolset.types, 0)
    }

    fn described(
        &mut self,
        toolset: &Toolset,
        Tool { description, definition, .. }: &Tool,
    ) -> String {
        let limit = toolset.description.max_result_bytes;
        let fields = [
            ("key", json!(description.key)),
            ("wrapped", json!(definition.wrapped)),
            ("waits", json!(description.is_async)),
            ("confirm", json!(description.confirm)),
            ("timeoutMs", json!(description.timeout_ms)),
            (
                "maxResultBytes",
                json!((limit != ToolsetDescriber::DEFAULT_RESULT_BYTES).then_some(limit)),
            ),
            ("needsHandler", json!(description.needs_handler)),
            ("hasChoices", json!(definition.has_choices)),
            ("definition", definition.tool.clone()),
        ];
        self.object(&fields, &definition.parts(), &toolset.types, 1)
    }

    /// An object of the fields that are neither null nor false, and of a way to convert the parts.
    fn object(
        &mut self,
        fields: &[(&str, Value)],
        parts: &[(&str, &Shape)],
        types: &Types,
        depth: usize,
    ) -> String {
        let said = fields.iter().filter(|(_, value)| !value.is_null() && *value != false);
        let mut fields: Vec<String> =
            said.map(|(name, value)| format!("{name}: {}", literal(value, depth + 1))).collect();
        if let Some(arguments) = bytes::places(parts, types) {
            let [roots, places] = arguments.map(|it| literal(&it, depth + 1));
            fields.push(format!("convert: /* @__PURE__ */ $withBytes({roots}, {places})"));
            self.uses_bytes = true;
        }
        enclose(["{ ", " }"], fields, depth)
    }
}

/// JavaScript that evaluates to `value`.
fn literal(value: &Value, depth: usize) -> String {
    match value {
        Value::Array(items) => {
            enclose(["[", "]"], items.iter().map(|item| literal(item, depth + 1)).collect(), depth)
        }
        Value::Object(fields) if !fields.is_empty() => {
            let field = |(name, value): (&String, _)| {
                format!("{}: {}", key(name), literal(value, depth + 1))
            };
            enclose(["{ ", " }"], fields.iter().map(field).collect(), depth)
        }
        scalar => scalar.to_string(),
    }
}

/// What is short stays on one line.
fn enclose([open, close]: [&str; 2], parts: Vec<String>, depth: usize) -> String {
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
