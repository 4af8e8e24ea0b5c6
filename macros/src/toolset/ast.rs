//! A toolset as it was written.

use proc_macro2::{Span, TokenStream};
use quote::ToTokens;
use syn::parse::{Parse, ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, ExprPath, Ident, Path, Token, Type, Visibility, braced};

use crate::errors::Errors;
use crate::options;

syn::custom_keyword!(with);

const FORM: &str = "write `toolset!(pub Name: State with Provided { tool, Self::method })`, where \
    `: State` and `with Provided` are optional";

const KNOWN: &[&str] = &[
    "max_input_bytes",
    "max_depth",
    "max_result_bytes",
    "ignore_keys",
    "checkpoint",
    "server_only",
    "crate",
];

pub(super) struct Toolset {
    pub(super) attributes: Vec<Attribute>,
    pub(super) settings: Settings,
    pub(super) visibility: Visibility,
    pub(super) name: Ident,
    pub(super) state: Option<Type>,
    pub(super) provided: Vec<Type>,
    pub(super) entries: Vec<Entry>,
}

#[derive(Default)]
pub(super) struct Settings {
    pub(super) max_input_bytes: Option<Expr>,
    pub(super) max_depth: Option<Expr>,
    pub(super) max_result_bytes: Option<Expr>,
    pub(super) ignore_keys: Vec<Expr>,
    pub(super) hides_state: bool,
    pub(super) server_only: bool,
    pub(super) runtime: Option<Path>,
}

pub(super) struct Entry {
    pub(super) cfgs: Vec<Attribute>,
    /// It is `..Toolset`, and not a function.
    pub(super) is_included: bool,
    pub(super) path: ExprPath,
}

impl Toolset {
    pub(super) fn parse(input: TokenStream, errors: &mut Errors) -> Option<Self> {
        let parsed = Self::parse_form
            .parse2(input)
            .map_err(|error| syn::Error::new(error.span(), format!("{error}; {FORM}")));
        let mut toolset = errors.keep(parsed)?;
        toolset.take_settings(errors);
        Some(toolset)
    }

    fn parse_form(input: ParseStream<'_>) -> syn::Result<Self> {
        let (attributes, visibility, name) =
            (Attribute::parse_outer(input)?, input.parse()?, input.parse()?);
        let state = input.parse::<Option<Token![:]>>()?.map(|_| input.parse()).transpose()?;
        let provided = match input.parse::<Option<with>>()? {
            Some(_) => {
                Vec::from_iter(Punctuated::<Type, Token![,]>::parse_separated_nonempty(input)?)
            }
            None => Vec::new(),
        };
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
        let given = options::take(&mut self.attributes, errors);
        let it = &mut self.settings;
        options::parse_each(given, KNOWN, errors, |name, option| {
            match name {
                "max_input_bytes" => it.max_input_bytes = Some(option.expression("4 << 20")?),
                "max_depth" => it.max_depth = Some(option.expression("64")?),
                "max_result_bytes" => it.max_result_bytes = Some(option.expression("3 << 20")?),
                "ignore_keys" => it.ignore_keys = option.array("\"sessionId\"")?,
                "checkpoint" => it.hides_state = !option.flag()?.value,
                "server_only" => it.server_only = option.flag()?.value,
                _ => it.runtime = Some(option.path("path::to::webmcp_tool")?),
            }
            Ok(())
        });
    }
}

impl Parse for Entry {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let cfgs = Attribute::parse_outer(input)?;
        let is_included = input.parse::<Option<Token![..]>>()?.is_some();
        Ok(Self { cfgs, is_included, path: input.parse()? })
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
