//! A tool as it was written.

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::visit_mut::VisitMut;
use syn::{Attribute, Lifetime, ReturnType, Signature, Token, Type, Visibility, parse_quote};

use super::parameter::{Argument, Parameter, Role};
use super::settings::Settings;
use crate::errors::Errors;

pub(super) struct Function {
    pub(super) attributes: Vec<Attribute>,
    pub(super) visibility: Visibility,
    pub(super) signature: Signature,
    /// Left unparsed, so that a slip in it is rustc's to report. `None` for a page's handler.
    pub(super) body: Option<TokenStream>,
}

impl Parse for Function {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let (attributes, visibility) = (Attribute::parse_outer(input)?, input.parse()?);
        if !input.cursor().token_stream().into_iter().take(5).any(|it| is_word(&it, "fn")) {
            return Err(input.error("#[webmcp_tool] goes on a function or a method"));
        }
        let signature = input.parse()?;
        let has_body = input.parse::<Option<Token![;]>>()?.is_none();
        Ok(Self {
            attributes,
            visibility,
            signature,
            body: has_body.then(|| input.parse()).transpose()?,
        })
    }
}

pub(super) struct Tool {
    /// Its parameters have lost the attributes that only the arguments' struct understands.
    pub(super) function: Function,
    pub(super) settings: Settings,
    pub(super) parameters: Vec<Parameter>,
    /// `#[webmcp_tools]` says so.
    is_in_impl: bool,
}

impl Tool {
    pub(super) fn new(
        mut function: Function,
        settings: Settings,
        is_in_impl: bool,
        errors: &mut Errors,
    ) -> Self {
        let inputs = function.signature.inputs.iter_mut();
        let take = |input| {
            let parameter = Parameter::take_from(input, errors);
            errors.keep(parameter)
        };
        let parameters = inputs.filter_map(take).collect();
        Self { function, settings, parameters, is_in_impl }
    }

    pub(super) fn name(&self) -> String {
        match &self.settings.name {
            Some(name) => name.value(),
            None => self.function.signature.ident.unraw().to_string(),
        }
    }

    pub(super) fn is_async(&self) -> bool {
        self.function.signature.asyncness.is_some() && self.function.body.is_some()
    }

    /// An attribute cannot see the `impl` around it, only the signs of one.
    pub(super) fn is_associated(&self) -> bool {
        let Function { signature, body, .. } = &self.function;
        self.is_in_impl
            || signature.receiver().is_some()
            || mentions(signature.to_token_stream(), "Self")
            || body
                .clone()
                .is_some_and(|body| mentions(body.clone(), "Self") && !declares_self(&body))
    }

    pub(super) fn arguments(&self) -> impl Iterator<Item = (&Parameter, &Argument)> {
        self.parameters.iter().filter_map(|parameter| match &parameter.role {
            Role::Argument(argument) => Some((parameter, argument)),
            _ => None,
        })
    }

    pub(super) fn state(&self) -> Option<&Type> {
        self.parameters.iter().find_map(|parameter| parameter.role.state())
    }

    pub(super) fn provided(&self) -> impl DoubleEndedIterator<Item = &Type> {
        self.parameters.iter().filter_map(|parameter| parameter.role.provided())
    }

    /// The return type, in a form that is valid outside the function.
    pub(super) fn output(&self) -> Type {
        struct ElideLifetimes;
        impl VisitMut for ElideLifetimes {
            fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
                if lifetime.ident != "static" {
                    *lifetime = parse_quote!('_);
                }
            }
        }
        let ReturnType::Type(_, output) = &self.function.signature.output else {
            return parse_quote!(());
        };
        let mut output = (**output).clone();
        ElideLifetimes.visit_type_mut(&mut output);
        output
    }

    pub(super) fn find(&self, wanted: impl Fn(&Role) -> bool) -> Option<&Parameter> {
        self.parameters.iter().find(|parameter| wanted(&parameter.role))
    }

    /// What the signature alone says of the read-only hint.
    pub(super) fn implied_read_only(&self) -> Option<bool> {
        if self.find(|role| matches!(role, Role::Mutable(_))).is_some() {
            return Some(false);
        }
        let has_other_ways_to_write =
            self.find(|role| matches!(role, Role::Shared(_) | Role::Provided(_))).is_some();
        let promises = self.find(|role| matches!(role, Role::ReadOnly(_))).is_some();
        (promises && !has_other_ways_to_write).then_some(true)
    }

    pub(super) fn read_only(&self) -> Option<bool> {
        self.settings.read_only.as_ref().map(|flag| flag.value).or_else(|| self.implied_read_only())
    }
}

/// wasm-bindgen copies a method's attributes to the export that it writes for it.
pub(super) fn is_bindgen_export(item: &TokenStream) -> bool {
    item.clone().into_iter().any(|token| {
        matches!(token, TokenTree::Ident(it) if it.to_string().starts_with("__wasm_bindgen_generated"))
    })
}

fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

pub(crate) fn mentions(tokens: TokenStream, word: &str) -> bool {
    tokens.into_iter().any(|token| match token {
        TokenTree::Group(group) => mentions(group.stream(), word),
        token => is_word(&token, word),
    })
}

/// Whether a `Self` in this body may belong to an item inside it.
fn declares_self(body: &TokenStream) -> bool {
    ["impl", "trait", "struct", "enum"].iter().any(|word| mentions(body.clone(), word))
}
