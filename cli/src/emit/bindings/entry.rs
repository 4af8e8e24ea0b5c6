//! `webmcp.js`: each toolset's definitions, handed to the runtime.

use serde_json::{Value, json};
use webmcp_tool::__private::ToolsetDescriber;
use webmcp_tool_core::description::ResultForm;
use webmcp_tool_core::schema::{Shape, bytes};

use super::literal::{self, Literals, enclose};
use crate::model::{Tool, Toolset, exports_load};

pub fn source(toolsets: &[Toolset], native: bool) -> String {
    let runs_here = |toolset: &Toolset| toolset.runs_in_page(native);
    let mut literals = Literals::default();
    let listings = Vec::from_iter(toolsets.iter().map(|toolset| {
        literals.add_listings(toolset.tools.iter().map(|it| &it.definition.listing), &toolset.defs)
    }));
    let mut uses_bytes = false;
    let mut converter = |parts: &[(&str, &Shape)], toolset: &Toolset, depth| {
        let [roots, places] =
            bytes::places(parts, &toolset.types)?.map(|it| literal::alone(&it, depth));
        uses_bytes = true;
        Some(format!("/* @__PURE__ */ $withBytes({roots}, {places})"))
    };
    let mut constants = String::new();
    for (toolset, listings) in toolsets.iter().zip(listings) {
        let tools = toolset.tools.iter().zip(listings).map(|(tool, listing)| {
            let convert = converter(&tool.definition.parts(), toolset, 2);
            let mut fields = described(toolset, tool);
            fields.push(format!("definition: {}", literals.source(listing, 2)));
            fields.extend(convert.map(|it| format!("convert: {it}")));
            enclose(["{ ", " }"], fields, 1)
        });
        let mut arguments = vec![enclose(["[", "]"], tools.collect(), 0)];
        if runs_here(toolset) {
            arguments.extend([
                enclose(["{ ", " }"], identity(toolset, toolsets), 0),
                "$loader".to_owned(),
            ]);
            let parts =
                toolset.state.as_ref().map(|it| [("input", &it.input), ("output", &it.output)]);
            arguments.extend(parts.and_then(|parts| converter(&parts, toolset, 0)));
        }
        let (name, arguments) = (&toolset.description.name, arguments.join(", "));
        constants += &format!("\nexport const {name} = /* @__PURE__ */ $toolset({arguments});\n");
    }

    // No Rust name has a `$`, so none can clash with these.
    let mut source = String::from("import { toolset as $toolset } from \"./runtime/handle.js\";\n");
    if uses_bytes {
        source += "import { withBytes as $withBytes } from \"./runtime/bytes.js\";\n";
    }
    if toolsets.iter().any(runs_here) {
        source += "import { loadShared as $loadShared } from \"./runtime/handle.js\";\n";
        source += "import $loader from \"./load.js\";\n";
    }
    source += "\nexport { ToolError } from \"./runtime/register.js\";\n";
    if exports_load(toolsets, native) {
        source += "\nexport const load = (options) => $loadShared($loader, options);\n";
    }
    source + &literals.constants + &constants
}

/// Equal for toolsets that can share a state: the name of the first that has it. The type's own
/// name would not do, since each compiler may spell that differently.
fn state_id<'a>(toolset: &Toolset, all: &'a [Toolset]) -> Option<&'a str> {
    let wanted = &toolset.description.state.as_ref()?.rust_type;
    let mut descriptions = all.iter().map(|it| &it.description);
    let first = descriptions.find(|it| it.state.as_ref().is_some_and(|it| it.rust_type == *wanted));
    Some(&first?.name)
}

fn identity(toolset: &Toolset, all: &[Toolset]) -> Vec<String> {
    let description = &toolset.description;
    let fields = [
        ("name", json!(description.name)),
        ("fingerprint", json!(toolset.fingerprint())),
        ("maxInputBytes", json!(description.max_input_bytes)),
        ("stateType", json!(state_id(toolset, all))),
        ("isReadable", json!(description.state.as_ref().map(|state| state.checkpointed))),
        ("className", json!(toolset.class().map(|class| &class.name))),
    ];
    said(&fields)
}

fn described(toolset: &Toolset, Tool { description, definition, .. }: &Tool) -> Vec<String> {
    let is_content = definition.form == ResultForm::Content;
    let limit = Some(toolset.description.max_result_bytes);
    let fields = [
        ("key", json!(description.key)),
        ("wrapped", json!(definition.wrapped)),
        ("isContent", json!(is_content && toolset.tools.iter().any(Tool::has_view))),
        ("waits", json!(description.is_async)),
        ("confirm", json!(description.confirm)),
        ("timeoutMs", json!(description.timeout_ms)),
        ("maxResultBytes", json!(limit.filter(|&it| it != ToolsetDescriber::DEFAULT_RESULT_BYTES))),
        ("needsHandler", json!(description.needs_handler)),
        ("hasChoices", json!(definition.has_choices)),
    ];
    said(&fields)
}

/// The fields that are neither null nor false, as members of an object.
fn said(fields: &[(&str, Value)]) -> Vec<String> {
    let said = fields.iter().filter(|(_, value)| !value.is_null() && *value != false);
    said.map(|(name, value)| format!("{name}: {value}")).collect()
}
