//! What the generators work from: toolsets as the compiled code described them.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use webmcp_tool::__private::js;
use webmcp_tool_core::abi;
use webmcp_tool_core::description::{
    ClassDescription, Counterpart, ToolDescription, ToolsetDescription,
};
use webmcp_tool_core::schema::{Definition, Defs, Joined, StateShapes, Types, exact};
use webmcp_tool_core::view::{Bindings, Resource};

/// Shapes are walked recursively, which needs more than a thread gets by default.
pub const STACK_SIZE: usize = 16 << 20;

#[derive(Serialize, Deserialize)]
pub struct Toolset {
    pub description: ToolsetDescription,
    /// The export that gives the toolset's handle. It varies with the source, so it must not reach
    /// a file that `generate --check` compares.
    pub export: String,
    pub tools: Vec<Tool>,
    pub state: Option<StateShapes>,
    /// What the shapes of its tools and state name.
    pub types: Types,
    pub defs: Defs,
    /// Packed, as the module takes it.
    pub plan: String,
}

#[derive(Serialize, Deserialize)]
pub struct Tool {
    pub description: ToolDescription,
    pub definition: Definition,
    pub counterparts: Vec<Counterpart>,
    /// Paths in the arguments, each with a value that serde would read and the checker refuses.
    pub leniencies: Vec<(String, Value)>,
}

/// Whether the bindings have `load`, which a toolset of that name would hide.
pub fn exports_load(toolsets: &[Toolset], native: bool) -> bool {
    toolsets.iter().any(|it| it.runs_in_page(native))
        && toolsets.iter().all(|it| it.description.name != "load")
}

impl Toolset {
    /// With `native` there is no wasm.
    pub fn runs_in_page(&self, native: bool) -> bool {
        !native && self.description.provided.is_none()
    }

    pub fn class(&self) -> Option<&ClassDescription> {
        self.description.state.as_ref()?.class.as_ref()
    }

    /// The tool as in `tools/list`.
    pub fn listing(&self, tool: &Tool) -> Value {
        tool.definition.listing.whole(&self.defs)
    }

    pub fn joined<'a>(&'a self, tool: &'a Tool) -> Joined<'a> {
        Joined(&tool.definition.listing, &self.defs)
    }

    /// Each tool's view, as `resources/read` gives it.
    pub fn views(&self) -> Vec<Resource> {
        let bindings = Bindings {
            runtime: js::for_views(),
            types: &self.types,
            defs: &self.defs,
            tools: self.tools.iter().map(|it| (&it.description, &it.definition)).collect(),
            is_offered: &|_| true,
        };
        self.tools.iter().filter_map(|tool| bindings.resource(&tool.description)).collect()
    }

    /// Changes whenever bindings and a module could misunderstand each other, and never with a
    /// source location, a path or the profile.
    pub fn fingerprint(&self) -> String {
        let ToolsetDescription { name, max_input_bytes, max_depth, provided, state, .. } =
            &self.description;
        let tools: Vec<Value> = self.tools.iter().map(Tool::contract).collect();
        let contract = json!([
            abi::VERSION,
            name,
            max_input_bytes,
            max_depth,
            provided.is_some(),
            state.as_ref().map(|state| [state.has_default, state.checkpointed]),
            self.state.as_ref().map(|it| [&it.input, &it.output].map(|it| exact(it, &self.types))),
            self.class().map(|class| &class.name),
            self.plan,
            self.defs,
            tools,
        ]);
        digest(contract.to_string().as_bytes())
    }
}

impl Tool {
    /// Also true of a view that its author serves, and names in `meta`.
    pub fn has_view(&self) -> bool {
        self.definition.listing.outline["_meta"]["ui"]["resourceUri"].is_string()
    }

    fn contract(&self) -> Value {
        let ToolDescription { key, confirm, timeout_ms, is_async, needs_handler, .. } =
            &self.description;
        let Definition { listing, wrapped, .. } = &self.definition;
        json!([key, confirm, timeout_ms, is_async, needs_handler, listing, wrapped])
    }
}

/// 64-bit FNV-1a in hexadecimal. Unlike std's hasher, it is the same in every release of Rust.
pub fn digest(bytes: &[u8]) -> String {
    let step = |hash: u64, &byte: &u8| (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
    format!("{:016x}", bytes.iter().fold(0xcbf2_9ce4_8422_2325, step))
}
