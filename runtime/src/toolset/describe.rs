//! Runs a toolset's schema generators, and puts its constants into the form of [`webmcp_tool_core::description`].

use schemars::generate::SchemaSettings;
use serde_json::Value;

use crate::api::untrusted;
use crate::call::{ErasedTool, ErasedToolset, MakeSchema, Text, ToolFacts, ToolsetFacts};
use webmcp_tool_core::description::{
    Location, STATE_INDEX, Schemas, StateDescription, ToolDescription, ToolsetDescription, Verdict,
};
use webmcp_tool_core::json::{Document, OWN_DEPTH};

/// Sections of a doc comment that speak to Rust programmers alone.
const RUSTDOC_HEADINGS: [&str; 4] = ["# Example", "# Examples", "# Panics", "# Safety"];

impl ErasedToolset {
    fn facts(&self) -> &'static ToolsetFacts {
        self.facts.expect("this module is only compiled where facts are kept")
    }

    pub(crate) fn describe(&self) -> ToolsetDescription {
        let facts = self.facts();
        ToolsetDescription {
            name: self.name.to_owned(),
            docs: facts.docs.tidy(),
            module: facts.module.to_owned(),
            location: location(facts.location),
            max_input_bytes: self.limits.max_input_bytes,
            max_depth: self.limits.max_depth,
            provided: facts.provided.map(str::to_owned),
            state: self.state.map(|state| state()).map(|state| StateDescription {
                rust_type: (facts.state_name)().to_owned(),
                has_default: state.default.is_some(),
                checkpointed: state.checkpoint.is_some(),
                has_schemas: state.checkpoint.is_some() && (facts.state_schema)().is_some(),
            }),
            tools: self.tools.iter().map(ErasedTool::describe).collect(),
        }
    }

    /// For the tool at `index`, or the state.
    pub(crate) fn schemas(&self, index: u32) -> Schemas {
        let (input, output, counterparts) = if index == STATE_INDEX {
            let schema = (self.facts().state_schema)().unwrap_or(|_| true.into());
            (schema, schema, Vec::new())
        } else {
            let facts = self.tools[index as usize].facts();
            (facts.input, facts.output, (facts.counterparts)())
        };
        let input = generate(input, SchemaSettings::draft2020_12().for_deserialize());
        untrusted::WAS_DESCRIBED.set(false);
        let output = generate(output, SchemaSettings::draft2020_12().for_serialize());
        Schemas { input, output, untrusted: untrusted::WAS_DESCRIBED.get(), counterparts }
    }
}

impl ErasedTool {
    fn facts(&self) -> &'static ToolFacts {
        self.facts.expect("this module is only compiled where facts are kept")
    }

    fn describe(&self) -> ToolDescription {
        let facts = self.facts();
        ToolDescription {
            name: self.name.to_owned(),
            key: facts.key.to_owned(),
            title: facts.title.map(str::to_owned),
            description: facts.description.tidy(),
            hints: facts.hints,
            confirm: facts.confirm,
            timeout_ms: facts.timeout_ms,
            is_async: facts.is_async,
            needs_handler: facts.needs_handler,
            allow: facts.allow.iter().map(|&lint| lint.to_owned()).collect(),
            location: location(facts.location),
        }
    }

    /// What serde alone makes of `sample`. Text that is not JSON is tried as null.
    pub(crate) fn probe(&self, sample: &str) -> Verdict {
        if let Some(output) = sample.strip_prefix('[').and_then(|it| it.strip_suffix(']')) {
            let written = (self.facts().rewrite_output)(output);
            return Verdict {
                written: written.and_then(|it| it.parse().ok()),
                ..Verdict::default()
            };
        }
        let parse = |json| Document::parse(json, OWN_DEPTH).ok();
        let Some(document) = parse(sample).or_else(|| parse("null")) else {
            return Verdict::default();
        };
        let (document, refusal, dropped) = crate::call::rehearsal(self, document);
        Verdict {
            refusal: refusal.map(|error| error.locate(&document)),
            dropped: dropped.into_iter().map(|error| error.locate(&document)).collect(),
            written: None,
        }
    }
}

pub(crate) fn generate(make: MakeSchema, settings: SchemaSettings) -> Value {
    let mut generator = settings.into_generator();
    let mut schema = make(&mut generator);
    let definitions = generator.take_definitions(false);
    if !definitions.is_empty() {
        schema.insert("$defs".to_owned(), definitions.into());
    }
    schema.to_value()
}

fn location((file, line): (&str, u32)) -> Location {
    Location { file: file.to_owned(), line }
}

impl Text {
    fn tidy(self) -> String {
        let docs = match self {
            // An included file has the line ends and byte order mark that it was saved with.
            Self::Given(text) => return text.trim_start_matches('\u{feff}').replace("\r\n", "\n"),
            Self::Docs(docs) => docs.trim_start_matches('\u{feff}'),
        };
        let (mut in_code, mut in_rustdoc_section) = (false, false);
        let mut text = String::new();
        for line in docs.lines().map(|line| line.strip_prefix(' ').unwrap_or(line).trim_end()) {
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
}
