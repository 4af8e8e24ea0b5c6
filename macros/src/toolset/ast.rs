//! A toolset as it was written.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, ExprPath, Ident, Path, Token, Type, Visibility, braced};

use crate::errors::Errors;
use crate::options;

syn::custom_keyword!(with);

const FORM: &str = "write `toolset!(pub Name: State with Provided { tool, Self::method })`, where \
    `: State` and `with Provided` are optional";

const KNOWN: &[&str] = &["max_input_bytes", "max_depth", "checkpoint", "server_only", "crate"];

pub(super) struct Toolset {
    pub(super) attributes: Vec<Attribute>,
    pub(super) settings: Settings,
    pub(super) visibility: Visibility,
    pub(super) name: Ident,
    pub(super) state: Option<Type>,
    pub(super) provided: Option<Type>,
    pub(super) entries: Vec<Entry>,
}

#[derive(Default)]
pub(super) struct Settings {
    pub(super) max_input_bytes: Option<Expr>,
    pub(super) max_depth: Option<Expr>,
    pub(super) hides_state: bool,
    pub(super) server_only: bool,
    pub(super) runtime: Option<Path>,
}

pub(super) struct Entry {
    pub(super) cfgs: Vec<Attribute>,
    pub(super) path: ExprPath,
}

impl Toolset {
    pub(super) fn parse(input: TokenStream, errors: &mut Errors) -> Option<Self> {
        let parsed = Self::parse_form
            .parse2(input)
            .map_err(|error| syn::Error::new(error.span(), format!("{error}; {FORM}")));
        let mut toolset = errors.keep(parsed)?;
        toolset.take_settings(errors);
        toolset.drop_bad_entries(errors);
        Some(toolset)
    }

    fn parse_form(input: ParseStream<'_>) -> syn::Result<Self> {
        let (attributes, visibility, name) =
            (Attribute::parse_outer(input)?, input.parse()?, input.parse()?);
        let state = input.parse::<Option<Token![:]>>()?.map(|_| input.parse()).transpose()?;
        let provided = input.parse::<Option<with>>()?.map(|_| input.parse()).transpose()?;
        let list;
        braced!(list in input);
        let entries =
            Punctuated::<Entry, Token![,]>::parse_terminated(&list)?.into_iter().collect();
        Ok(Self {
            attributes,
            settings: Settings::default(),
            visibility,
            name,
            state,
            provided,
            entries,
        })
    }

    fn take_settings(&mut self, errors: &mut Errors) {
        let mut lists = Vec::new();
        for attribute in self.attributes.extract_if(.., |it| it.path().is_ident("webmcp")) {
            lists
                .extend(errors.keep(attribute.meta.require_list()).map(|list| list.tokens.clone()));
        }
        let it = &mut self.settings;
        options::parse_each(quote!(#(#lists),*), KNOWN, errors, |name, option| {
            match name {
                "max_input_bytes" => it.max_input_bytes = Some(option.expression("4 << 20")?),
                "max_depth" => it.max_depth = Some(option.expression("64")?),
                "checkpoint" => it.hides_state = !option.flag()?.value,
                "server_only" => it.server_only = option.flag()?.value,
                _ => it.runtime = Some(option.path()?),
            }
            Ok(())
        });
    }

    fn drop_bad_entries(&mut self, errors: &mut Errors) {
        if self.entries.is_empty() {
            errors.add(&self.name, "this toolset is empty; list its tools between the braces");
        }
        self.entries.retain(|entry| {
            if let Some(other) = entry.cfgs.iter().find(|it| !it.path().is_ident("cfg")) {
                errors.add(other, "only `#[cfg]` goes here; write this on the tool's function");
                return false;
            }
            if entry.is_method() && self.state.is_none() {
                let message = format!(
                    "`Self` is the toolset's state; write `{}: YourState {{ .. }}`",
                    self.name
                );
                errors.add(&entry.path, message);
                return false;
            }
            true
        });
    }
}

impl Parse for Entry {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        Ok(Self { cfgs: Attribute::parse_outer(input)?, path: input.parse()? })
    }
}

impl Entry {
    pub(super) fn function(&self) -> &Ident {
        &self.path.path.segments.last().expect("a path has a segment").ident
    }

    pub(super) fn span(&self) -> Span {
        self.function().span()
    }

    pub(super) fn is_method(&self) -> bool {
        let segments = &self.path.path.segments;
        self.path.qself.is_none() && segments.len() == 2 && segments[0].ident == "Self"
    }

    /// Judged by the convention that types start with a capital and modules do not.
    pub(super) fn is_in_a_type(&self) -> bool {
        let parent = self.path.path.segments.iter().nth_back(1);
        self.path.qself.is_some()
            || parent.is_some_and(|it| it.ident.to_string().starts_with(char::is_uppercase))
    }

    pub(super) fn written(&self) -> String {
        self.path.to_token_stream().to_string().replace(' ', "")
    }
}
