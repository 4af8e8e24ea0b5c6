//! Options of the form `flag`, `name = expression` and `name(a, b)`, which both macros take.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, ExprArray, Ident, Lit, LitStr, Path, Token, parenthesized, token};

use crate::errors::Errors;

pub(crate) struct Setting {
    pub(crate) name: Ident,
    value: Option<Expr>,
    list: Option<Punctuated<Ident, Token![,]>>,
}

/// A boolean option, and where it was written.
pub(crate) struct Flag {
    pub(crate) name: Ident,
    pub(crate) value: bool,
}

impl Parse for Setting {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let mut setting = Self { name: Ident::parse_any(input)?, value: None, list: None };
        if input.parse::<Option<Token![=]>>()?.is_some() {
            setting.value = Some(input.parse()?);
        } else if input.peek(token::Paren) {
            let list;
            parenthesized!(list in input);
            setting.list = Some(Punctuated::parse_terminated(&list)?);
        }
        Ok(setting)
    }
}

/// Removes each `#[webmcp(..)]`, and gives their options.
pub(crate) fn take(attributes: &mut Vec<Attribute>, errors: &mut Errors) -> TokenStream {
    let own: Vec<_> = attributes.extract_if(.., |it| it.path().is_ident("webmcp")).collect();
    let lists =
        own.iter().filter_map(|it| errors.keep(it.meta.require_list())).map(|it| &it.tokens);
    quote!(#(#lists),*)
}

/// Hands each option to `apply`, after refusing those that are unknown or repeated.
pub(crate) fn parse_each(
    tokens: TokenStream,
    known: &[&str],
    errors: &mut Errors,
    mut apply: impl FnMut(&str, Setting) -> syn::Result<()>,
) {
    let parsed = Punctuated::<Setting, Token![,]>::parse_terminated.parse2(tokens);
    let mut seen = Vec::new();
    for setting in errors.keep(parsed).unwrap_or_default() {
        let name = setting.name.to_string();
        if !known.contains(&name.as_str()) {
            let message = format!("unknown option `{name}`; write one of `{}`", known.join("`, `"));
            errors.add(&setting.name, message);
        } else if seen.contains(&name) {
            errors.add(&setting.name, format!("`{name}` is given twice; remove one"));
        } else {
            errors.keep(apply(&name, setting));
            seen.push(name);
        }
    }
}

impl Setting {
    fn expected(&self, form: &str) -> syn::Error {
        let culprit =
            self.value.as_ref().map_or(self.name.to_token_stream(), Expr::to_token_stream);
        syn::Error::new_spanned(culprit, format!("write `{}{form}`", self.name))
    }

    /// A value that came through `macro_rules!` is wrapped in an invisible group.
    fn parse_value<T: Parse>(&self) -> Option<T> {
        syn::parse2(self.value.as_ref()?.to_token_stream()).ok()
    }

    pub(crate) fn flag(self) -> syn::Result<Flag> {
        match self.parse_value() {
            Some(Lit::Bool(literal)) => Ok(Flag { name: self.name, value: literal.value }),
            None if self.value.is_none() && self.list.is_none() => {
                Ok(Flag { name: self.name, value: true })
            }
            _ => Err(self.expected(&format!("` or `{} = false", self.name))),
        }
    }

    pub(crate) fn string(self, example: &str) -> syn::Result<LitStr> {
        self.parse_value().ok_or_else(|| self.expected(&format!(" = {example:?}")))
    }

    pub(crate) fn path(self, example: &str) -> syn::Result<Path> {
        self.parse_value().ok_or_else(|| self.expected(&format!(" = {example}")))
    }

    pub(crate) fn expression(self, example: &str) -> syn::Result<Expr> {
        self.value.clone().ok_or_else(|| self.expected(&format!(" = {example}")))
    }

    pub(crate) fn array(self, example: &str) -> syn::Result<Vec<Expr>> {
        let array: Option<ExprArray> = self.parse_value();
        Ok(array
            .ok_or_else(|| self.expected(&format!(" = [{example}]")))?
            .elems
            .into_iter()
            .collect())
    }

    pub(crate) fn names(self, example: &str) -> syn::Result<Vec<String>> {
        let list = self.list.as_ref().ok_or_else(|| self.expected(&format!("({example})")))?;
        Ok(list.iter().map(Ident::to_string).collect())
    }
}
