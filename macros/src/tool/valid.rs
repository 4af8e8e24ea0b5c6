//! The mistakes that can be seen in a tool's tokens. Those in its types are left to rustc.

use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{GenericParam, ReturnType, Safety, Type};

use super::ast::{Tool, mentions};
use super::parameter::Role;
use crate::docs;
use crate::errors::Errors;

const MAX_NAME_LENGTH: usize = 128;

/// Some hosts keep tools in a plain object, and take these for tools that exist already.
const OBJECT_PROTOTYPE: [&str; 12] = [
    "constructor",
    "hasOwnProperty",
    "isPrototypeOf",
    "propertyIsEnumerable",
    "toLocaleString",
    "toString",
    "valueOf",
    "__proto__",
    "__defineGetter__",
    "__defineSetter__",
    "__lookupGetter__",
    "__lookupSetter__",
];

const RENAME_RULES: [&str; 8] = [
    "lowercase",
    "UPPERCASE",
    "PascalCase",
    "camelCase",
    "snake_case",
    "SCREAMING_SNAKE_CASE",
    "kebab-case",
    "SCREAMING-KEBAB-CASE",
];

pub(super) fn check(tool: &Tool, errors: &mut Errors) {
    check_words(tool, errors);
    check_signature(tool, errors);
    check_parameters(tool, errors);
    check_hints(tool, errors);
}

fn check_words(tool: &Tool, errors: &mut Errors) {
    let ident = &tool.function.signature.ident;
    if tool.settings.description.is_none() && docs::are_blank(&tool.function.attributes) {
        let message = "agents choose a tool by its description; write a doc comment, or `description = \"..\"`";
        errors.add(ident, message);
    }

    let name = tool.name();
    let written =
        tool.settings.name.as_ref().map_or(ident.to_token_stream(), ToTokens::to_token_stream);
    let is_allowed = |letter: char| letter.is_ascii_alphanumeric() || "_-.".contains(letter);
    if name.is_empty() || name.len() > MAX_NAME_LENGTH || !name.chars().all(is_allowed) {
        let rule = format!("1 to {MAX_NAME_LENGTH} ASCII letters, digits, `_`, `-` or `.`");
        errors.add(
            written,
            format!("{name:?} is not a tool's name; write `name = \"..\"` with {rule}"),
        );
    } else if OBJECT_PROTOTYPE.contains(&name.as_str()) {
        let message = format!(
            "every JavaScript object has a `{name}`, so hosts refuse it; write another `name = \"..\"`"
        );
        errors.add(written, message);
    }

    if let Some(rule) = &tool.settings.rename_all
        && !RENAME_RULES.contains(&rule.value().as_str())
    {
        errors.add(rule, format!("unknown rule; write one of \"{}\"", RENAME_RULES.join("\", \"")));
    }
}

fn check_signature(tool: &Tool, errors: &mut Errors) {
    let signature = &tool.function.signature;
    if signature.generics.params.iter().any(|it| !matches!(it, GenericParam::Lifetime(_))) {
        errors.add(
            &signature.generics,
            "a tool has one schema, so it cannot be generic; write concrete types",
        );
    }
    if let Safety::Unsafe(keyword) = &signature.safety {
        errors.add(keyword, "an agent cannot keep a safety contract; remove `unsafe`");
    }
    if let ReturnType::Type(_, output) = &signature.output
        && mentions(output.to_token_stream(), "impl")
    {
        errors.add(output, "the output's schema comes from its type; name the type, and write `async fn` for a future");
    }
}

fn check_parameters(tool: &Tool, errors: &mut Errors) {
    let mut is_borrowed = false;
    for parameter in &tool.parameters {
        let written = &parameter.written;
        if let Some(choices) = &parameter.choices
            && !matches!(parameter.role, Role::Argument(_))
        {
            errors.add(
                choices,
                "this parameter is not an argument, so it has no choices; remove the attribute",
            );
        }
        let mut refuse = |message: &str| errors.add(written, message);
        match &parameter.role {
            _ if mentions(written.clone(), "impl") => {
                refuse("a tool has one schema, so it cannot be generic; write a concrete type");
            }
            Role::Argument(argument) if borrows(&argument.owned) => refuse(
                "only `&str`, `&[T]` and an `Option` of them can be borrowed; write owned types inside, such as `String`",
            ),
            Role::Argument(_) if mentions(written.clone(), "Self") => {
                refuse("an argument cannot mention `Self`; write the type's name");
            }
            Role::Argument(_) if mentions(written.clone(), "RoleServer") => refuse(
                "rmcp fills this from the request; take `Call` for progress and cancellation, and \
                 `Provided<T>` for anything else",
            ),
            Role::Argument(_)
                if written.to_string() == "JsonObject" && parameter.field_attributes.is_empty() =>
            {
                refuse(
                    "in rmcp this is all the arguments; write `#[serde(flatten)]` before it, or a doc \
                 comment if it is one argument",
                )
            }
            Role::Argument(_) => {}
            _ if tool.function.body.is_none() => {
                refuse(
                    "a tool without a body runs in the page's handler, which gets only arguments; remove this or write a body",
                );
            }
            Role::Mutable(_) if tool.is_async() => refuse(
                "an `async fn` would hold the state while it waits, and block every other call; take `Shared<S>`, \
                 and use its `read` and `write`",
            ),
            Role::Shared(_) if tool.is_async() && tool.find(Role::borrows_state).is_some() => {
                refuse(
                    "a write through this would wait for ever on the tool's own borrow of the state; take only `Shared<S>`",
                )
            }
            role if role.borrows_state() && std::mem::replace(&mut is_borrowed, true) => refuse(
                "a reference is the toolset's state, which this tool borrows already; take an argument by value",
            ),
            _ => {
                for attribute in
                    parameter.field_attributes.iter().filter(|it| !it.path().is_ident("doc"))
                {
                    errors.add(attribute, "this parameter is not an argument, so it has no schema; remove the attribute");
                }
            }
        }
    }
}

fn check_hints(tool: &Tool, errors: &mut Errors) {
    if let Some(flag) = &tool.settings.read_only
        && tool.implied_read_only() == Some(!flag.value)
    {
        let message = if flag.value {
            "this tool takes the state by `&mut`, so it is not read-only; remove `read_only`, or take `ReadOnly<S>`"
        } else {
            "`ReadOnly<S>` promises that nothing changes; remove this option, or take `&S`"
        };
        errors.add(&flag.name, message);
    } else if let Some(flag) = &tool.settings.destructive
        && flag.value
        && tool.read_only() == Some(true)
    {
        errors.add(&flag.name, "a read-only tool cannot be destructive; remove `destructive`, or the read-only promise");
    }
}

fn borrows(ty: &Type) -> bool {
    struct Finder(bool);
    impl VisitMut for Finder {
        fn visit_type_mut(&mut self, ty: &mut Type) {
            self.0 |= matches!(ty, Type::Reference(_));
            visit_mut::visit_type_mut(self, ty);
        }

        fn visit_lifetime_mut(&mut self, lifetime: &mut syn::Lifetime) {
            self.0 |= lifetime.ident != "static";
        }
    }
    let mut finder = Finder(false);
    finder.visit_type_mut(&mut ty.clone());
    finder.0
}
