//! A toolset's declarations: the interface of its tools and state, and its constant.

use webmcp_tool_core::description::ResultForm;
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
    /// With each tool's key.
    errors: Vec<(&'a str, Type)>,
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
        let error = |Tool { description, definition, .. }: &'a Tool| {
            let user = user(&description.key);
            Some((&*description.key, reader.root(definition.error.as_ref()?, View::Output, &user)))
        };
        let errors = toolset.tools.iter().filter_map(error).collect();
        let checkpointed = toolset.description.state.as_ref().is_some_and(|it| it.checkpointed);
        let (state, initial) = match &toolset.state {
            _ if !checkpointed => (Type::Keyword("undefined"), Type::NEVER),
            Some(shapes) => (
                reader.root(&shapes.output, View::Output, &user("state")),
                reader.root(&shapes.input, View::Input, &user("state")),
            ),
            None => (Type::UNKNOWN, Type::UNKNOWN),
        };
        Self { toolset, signatures, errors, state, initial }
    }

    pub fn name(&self) -> String {
        format!("{}Spec", self.toolset.description.name)
    }

    pub fn types(&mut self) -> impl Iterator<Item = &mut Type> {
        let errors = self.errors.iter_mut().map(|(_, error)| error);
        self.signatures
            .iter_mut()
            .flatten()
            .chain(errors)
            .chain([&mut self.state, &mut self.initial])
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
        let keys = |is_wanted: fn(&Tool) -> bool| {
            let wanted = tools.iter().filter(|it| is_wanted(it)).map(|it| &it.description);
            output.assigned(&Type::any_of(
                wanted.map(|it| Type::Literal(literal(&it.key.as_ref().into()))),
            ))
        };
        let mut members = vec![
            format!("tools: {}", block(&methods)),
            format!("handlers:{}", keys(|it| it.description.needs_handler)),
            format!("readOnly:{}", keys(|it| it.description.hints.read_only == Some(true))),
            format!("state:{}", output.assigned(&self.state)),
            format!("initial:{}", input.assigned(&self.initial)),
            format!("hasDefault: {}", description.state.as_ref().is_none_or(|it| it.has_default)),
        ];
        if !self.errors.is_empty() {
            let error =
                |(tool, error): &(&str, Type)| format!("{}:{}", key(tool), output.assigned(error));
            members
                .push(format!("errors: {}", block(&Vec::from_iter(self.errors.iter().map(error)))));
        }
        let gives_text = |tool: &Tool| tool.definition.form == ResultForm::Text;
        if tools.iter().any(gives_text) {
            members.push(format!("texts:{}", keys(gives_text)));
        }
        if tools.iter().any(Tool::has_view) {
            members.push(format!("views:{}", keys(Tool::has_view)));
        }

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
