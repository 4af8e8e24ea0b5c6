//! Puts a toolset's constants and schemas into the form of [`webmcp_tool_core::description`].

use std::collections::BTreeSet;

use schemars::generate::Contract;
use webmcp_tool_core::description::{
    ChoiceDescription, RawSchema, STATE_INDEX, Schemas, StateDescription, ToolDescription,
    ToolsetDescription,
};

use super::schemas::Generator;
use crate::api::untrusted;
use crate::call::{ErasedTool, ErasedToolset, MakeSchema, ToolDescriber, ToolsetDescriber};

/// Sections of a doc comment that speak to Rust programmers alone.
const RUSTDOC_HEADINGS: [&str; 4] = ["# Example", "# Examples", "# Panics", "# Safety"];

const ALWAYS_KEPT: &str = "this module is only compiled where describers are kept";

impl ErasedToolset {
    pub(crate) fn describer(&self) -> &'static ToolsetDescriber {
        self.describer.expect(ALWAYS_KEPT)
    }

    pub(crate) fn describe(&self) -> ToolsetDescription {
        let describer = self.describer();
        ToolsetDescription {
            name: self.name.to_owned(),
            docs: from_doc_comments(describer.docs),
            module: describer.module.to_owned(),
            location: describer.location.clone(),
            max_input_bytes: self.limits.max_input_bytes,
            max_depth: self.limits.max_depth,
            max_result_bytes: describer.max_result_bytes,
            ignored_keys: describer.ignored_keys.iter().map(|&key| key.to_owned()).collect(),
            provided: describer.provided.map(str::to_owned),
            state: self.state.map(|state| state()).map(|state| StateDescription {
                rust_type: (describer.state_name)().to_owned(),
                has_default: state.default.is_some(),
                checkpointed: state.json.is_some(),
                has_schemas: state.json.is_some() && (describer.state_schema)().is_some(),
                class: describer.class.clone(),
            }),
            tools: self.tools.iter().map(ErasedTool::describe).collect(),
        }
    }
}

/// Makes one toolset's schemas. Each may leave out types that those before it have.
pub(crate) struct SchemaMaker {
    pub(crate) toolset: &'static ErasedToolset,
    inputs: Generator,
    outputs: Generator,
}

impl SchemaMaker {
    pub(crate) fn new(toolset: &'static ErasedToolset) -> Self {
        let own = toolset.describer();
        let sources = toolset.tools.iter().map(|it| &it.describer().source).chain([&own.source]);
        let doubtful = sources.flat_map(|it| it.doubtful_ids).chain(own.twins);
        let doubtful = BTreeSet::from_iter(doubtful.copied());
        let generator = |contract| Generator::new(contract, doubtful.clone());
        Self {
            toolset,
            inputs: generator(Contract::Deserialize),
            outputs: generator(Contract::Serialize),
        }
    }

    /// For the tool at `index`, or the state. The CLI asks for the three parts apart.
    #[cfg(any(feature = "page", not(target_family = "wasm")))]
    pub(crate) fn schemas(&mut self, index: u32) -> Schemas {
        Schemas { input: self.input(index), omissions: self.omissions(index), ..self.output(index) }
    }

    pub(crate) fn input(&mut self, index: u32) -> RawSchema {
        self.inputs.generate(self.tool(index).map_or(self.state(), |it| it.describer().input))
    }

    pub(crate) fn omissions(&self, index: u32) -> String {
        let state = &self.toolset.describer().source;
        self.tool(index).map_or(state, |it| &it.describer().source).omissions.concat()
    }

    /// With all else that is known of a tool's types.
    pub(crate) fn output(&mut self, index: u32) -> Schemas {
        untrusted::WAS_DESCRIBED.set(false);
        let Some(erased) = self.tool(index) else {
            return Schemas { output: self.outputs.generate(self.state()), ..Schemas::default() };
        };
        let (tool, toolset) = (erased.describer(), self.toolset.describer());
        let (output, form) = (tool.output)();
        let choices = erased.choices.iter().flat_map(|it| it.arguments).map(|argument| {
            let unknown = argument.source().filter(|(id, _)| !(toolset.supplies)(*id));
            ChoiceDescription {
                argument: argument.key.to_owned(),
                unknown_source: unknown.map(|(_, name)| name.to_owned()),
            }
        });
        Schemas {
            output: self.outputs.generate(output),
            error: (tool.error)().map(|it| self.outputs.generate(it)),
            untrusted: untrusted::WAS_DESCRIBED.get(),
            form,
            choices: choices.collect(),
            counterparts: (tool.counterparts)(),
            ..Schemas::default()
        }
    }

    fn tool(&self, index: u32) -> Option<&'static ErasedTool> {
        (index != STATE_INDEX).then(|| &self.toolset.tools[index as usize])
    }

    fn state(&self) -> MakeSchema {
        (self.toolset.describer().state_schema)().unwrap_or(|_| true.into())
    }
}

impl ErasedTool {
    fn describer(&self) -> &'static ToolDescriber {
        self.describer.expect(ALWAYS_KEPT)
    }

    fn describe(&self) -> ToolDescription {
        let ToolDescriber { description, has_doc_comments, add_view, .. } = self.describer();
        let text = match has_doc_comments {
            true => from_doc_comments(&description.description),
            // An included file has the line ends and byte order mark that it was saved with.
            false => description.description.trim_start_matches('\u{feff}').replace("\r\n", "\n"),
        };
        let mut tool = ToolDescription { description: text.into(), ..description.clone() };
        add_view.inspect(|add| add(&mut tool));
        tool
    }
}

fn from_doc_comments(docs: &str) -> String {
    let (mut in_code, mut in_rustdoc_section) = (false, false);
    let mut text = String::new();
    for line in docs.trim_start_matches('\u{feff}').lines() {
        let line = line.strip_prefix(' ').unwrap_or(line).trim_end();
        in_code ^= line.starts_with("```");
        if !in_code && line.starts_with("# ") && !text.is_empty() {
            in_rustdoc_section = RUSTDOC_HEADINGS.contains(&line);
        }
        if !in_rustdoc_section {
            text.extend([line, "\n"]);
        }
    }
    text.trim().to_owned()
}
