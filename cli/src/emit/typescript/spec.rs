//! A toolset's declarations: the interface of its tools and state, and its constant.

use webmcp_tool_core::description::ToolDescription;
use webmcp_tool_core::schema::View;

use super::print::{Printer, block};
use super::read::Reader;
use super::syntax::{Alias, Type, User};
use super::text::{comment, key, literal, pascal_case, prose};
use crate::model::{Tool, Toolset};

pub struct Spec<'a> {
    toolset: &'a Toolset,
    /// Each tool's input and output.
    signatures: Vec<[Type; 2]>,
    state: Type,
    initial: Type,
}

impl<'a> Spec<'a> {
    pub fn read(toolset: &'a Toolset, aliases: &mut Vec<Alias>) -> Self {
        let mut reader = Reader::new(&toolset.types, aliases);
        let user = |member: &str| User {
            toolset: pascal_case(&toolset.description.name),
            member: pascal_case(member),
        };
        let signature = |Tool { description, definition, .. }: &Tool| {
            let user = user(&description.key);
            let input = reader.arguments(&definition.input, &user);
            [input, reader.root(&definition.output, View::Output, &user)]
        };
        let signatures = toolset.tools.iter().map(signature).collect();
        let checkpointed = toolset.description.state.as_ref().is_some_and(|it| it.checkpointed);
        let (state, initial) = match &toolset.state {
            _ if !checkpointed => (Type::Keyword("undefined"), Type::NEVER),
            Some(shapes) => (
                reader.root(&shapes.output, View::Output, &user("state")),
                reader.root(&shapes.input, View::Input, &user("state")),
            ),
            None => (Type::UNKNOWN, Type::UNKNOWN),
        };
        Self { toolset, signatures, state, initial }
    }

    pub fn name(&self) -> String {
        format!("{}Spec", self.toolset.description.name)
    }

    pub fn types(&mut self) -> impl Iterator<Item = &mut Type> {
        self.signatures.iter_mut().flatten().chain([&mut self.state, &mut self.initial])
    }

    pub fn print(&self, names: &[String], promise: &str, native: bool) -> String {
        let Toolset { description, tools, types, .. } = self.toolset;
        let [input, output] = [true, false].map(|is_input| Printer { names, is_input });
        let method = |(tool, [takes, gives]): (&Tool, &[Type; 2])| {
            let arguments = types.resolve(&tool.definition.input).as_object();
            let requires_any =
                arguments.is_some_and(|it| it.properties.iter().any(|it| it.required));
            let mark = if requires_any { "" } else { "?" };
            format!(
                "{}{}(input{mark}: {}, options?: webmcp.CallOptions): {promise}<{}>",
                comment(&prose(&tool.description.description)),
                key(&tool.description.key),
                input.inline(takes),
                output.inline(gives),
            )
        };
        let methods: Vec<String> = tools.iter().zip(&self.signatures).map(method).collect();
        let keys = |is_wanted: fn(&ToolDescription) -> bool| {
            let wanted = tools.iter().map(|it| &it.description).filter(|it| is_wanted(it));
            output.assigned(&Type::any_of(
                wanted.map(|it| Type::Literal(literal(&it.key.as_ref().into()))),
            ))
        };
        let members = [
            format!("tools: {}", block(&methods)),
            format!("handlers:{}", keys(|it| it.needs_handler)),
            format!("readOnly:{}", keys(|it| it.hints.read_only == Some(true))),
            format!("state:{}", output.assigned(&self.state)),
            format!("initial:{}", input.assigned(&self.initial)),
            format!("hasDefault: {}", description.state.as_ref().is_none_or(|it| it.has_default)),
        ];

        let (name, spec) = (&description.name, self.name());
        let kind = match self.toolset.class() {
            _ if !self.toolset.runs_in_page(native) => format!("RemoteToolset<{spec}>"),
            Some(class) => {
                format!("ClassToolset<{spec}, {}>", literal(&class.name.as_ref().into()))
            }
            None => format!("Toolset<{spec}>"),
        };
        let docs = comment(&prose(&description.docs));
        // A name in lower case may be a reserved word, which only `export { .. as .. }` allows.
        let constant = match name.starts_with(|c: char| c.is_ascii_lowercase()) {
            true => {
                format!("declare const ${name}: webmcp.{kind};\nexport {{ ${name} as {name} }};")
            }
            false => format!("export declare const {name}: webmcp.{kind};"),
        };
        format!("export interface {spec} {}\n\n{docs}{constant}\n", block(&members))
    }
}
