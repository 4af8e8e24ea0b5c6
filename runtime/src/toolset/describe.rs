//! Puts a toolset's constants and schemas into the form of [`webmcp_tool_core::description`].

use std::collections::BTreeSet;

use schemars::generate::Contract;
use webmcp_tool_core::description::{
    ChoiceDescription, STATE_INDEX, Schemas, StateDescription, ToolDescription, ToolsetDescription,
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
        let sources = toolset
            .tools
            .iter()
            .map(|it| &it.describer().source)
            .chain([&toolset.describer().source]);
        let doubtful = sources.flat_map(|it| it.doubtful_ids).chain(toolset.describer().twins);
        let doubtful = BTreeSet::from_iter(doubtful.copied());
        let generator = |contract| Generator::new(contract, doubtful.clone());
        Self {
            toolset,
            inputs: generator(Contract::Deserialize),
            outputs: generator(Contract::Serialize),
        }
    }

    /// For the tool at `index`, or the state.
    pub(crate) fn schemas(&mut self, index: u32) -> Schemas {
        let toolset = self.toolset.describer();
        if index == STATE_INDEX {
            let schema = (toolset.state_schema)().unwrap_or(|_| true.into());
            return self.generate(schema, schema, None, toolset.source.omissions);
        }
        let erased = &self.toolset.tools[index as usize];
        let tool = erased.describer();
        let (output, form) = (tool.output)();
        let choices = erased.choices.iter().flat_map(|it| it.arguments).map(|argument| {
            let unknown = argument.source().filter(|(id, _)| !(toolset.supplies)(*id));
            ChoiceDescription {
                argument: argument.key.to_owned(),
                unknown_source: unknown.map(|(_, name)| name.to_owned()),
            }
        });
        Schemas {
            form,
            choices: choices.collect(),
            counterparts: (tool.counterparts)(),
            ..self.generate(tool.input, output, (tool.error)(), tool.source.omissions)
        }
    }

    fn generate(
        &mut self,
        input: MakeSchema,
        output: MakeSchema,
        error: Option<MakeSchema>,
        omissions: &[&str],
    ) -> Schemas {
        let input = self.inputs.generate(input);
        untrusted::WAS_DESCRIBED.set(false);
        let (output, error) =
            (self.outputs.generate(output), error.map(|it| self.outputs.generate(it)));
        let (untrusted, omissions) = (untrusted::WAS_DESCRIBED.get(), omissions.concat());
        Schemas { input, output, error, untrusted, omissions, ..Schemas::default() }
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
