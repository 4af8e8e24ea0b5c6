//! `#[webmcp_tools]`: expands each tool in an `impl`, and lists them as `toolset!` would.

mod class;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Ident, ImplItem, ItemImpl, Meta, Visibility};

use self::class::Class;
use crate::errors::Errors;
use crate::tool::{self, Expansion, mentions};
use crate::toolset;

const FORM: &str = "name the toolset, as in `#[webmcp_tools(pub Book)]`";

pub(crate) fn expand(name: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let Ok(mut block) = syn::parse2::<ItemImpl>(item.clone()) else {
        errors
            .add(&name, "#[webmcp_tools] goes on an `impl` block; list functions with `toolset!`");
        return quote!(#errors #item);
    };
    let head = errors.keep(parse_head.parse2(name).map_err(|it| syn::Error::new(it.span(), FORM)));
    if block.trait_.is_some() || !block.generics.params.is_empty() {
        errors.add(
            &block.self_ty,
            "the block cannot be generic, or of a trait; put the tools in a plain `impl`",
        );
        return quote!(#errors #item);
    }
    let class = Class::of(&block);
    let settings: Vec<_> = block.attrs.extract_if(.., |it| it.path().is_ident("webmcp")).collect();
    let (mut beside, mut entries, mut imports) = (Vec::new(), Vec::new(), Vec::new());
    for item in &mut block.items {
        let Some(Method { marker, cfgs, name, mut tokens }) = Method::of(item, &mut errors) else {
            continue;
        };
        let is_for_serde = class.is_some() && !class::can_export(item);
        if is_for_serde {
            tokens = class::without_its_attributes(tokens);
        }
        let options = marker.meta.require_list().map(|it| it.tokens.clone()).unwrap_or_default();
        let Expansion { mut function, definition } =
            tool::expand_parts(options, tokens, true, &mut errors);
        let moved = function.take_if(|_| is_for_serde);
        beside.push(quote!(#moved #(#cfgs)* #definition));
        entries.push(quote!(#(#cfgs)* Self::#name));
        imports.push(marker.path().clone());
        *item = ImplItem::Verbatim(function.unwrap_or_default());
    }
    let (state, is_empty) = (&block.self_ty, entries.is_empty());
    if is_empty && errors.is_empty() {
        errors.add(state, "this block has no tools; put #[webmcp_tool] on one of its methods");
    }
    let only = |name| block.attrs.iter().filter(move |it| it.path().is_ident(name));
    let (docs, cfgs) = (only("doc"), Vec::from_iter(only("cfg")));
    let listed = head.filter(|_| !is_empty).map(|(head, provided)| {
        let list =
            quote!(#(#docs)* #(#cfgs)* #(#settings)* #head: #state #provided { #(#entries),* });
        toolset::expand(list, class.map(|class| class.description()))
    });
    // The attributes are gone, and rustc would call their import unused.
    quote! {
        #errors
        #block
        #(#cfgs)* impl #state { #(#beside)* }
        #[allow(unused_imports)]
        const _: () = { #(use #imports as _;)* };
        #listed
    }
}

/// The visibility and the name, and then any `with Provided`.
fn parse_head(input: ParseStream<'_>) -> syn::Result<(TokenStream, TokenStream)> {
    let (visibility, name): (Visibility, Ident) = (input.parse()?, input.parse()?);
    Ok((quote!(#visibility #name), input.parse()?))
}

/// A function that has `#[webmcp_tool]`.
struct Method {
    marker: Attribute,
    cfgs: Vec<Attribute>,
    name: Ident,
    /// Without the marker.
    tokens: TokenStream,
}

impl Method {
    /// It goes by tokens, since a handler's function has no body for syn to parse.
    fn of(item: &ImplItem, errors: &mut Errors) -> Option<Self> {
        let (mut attributes, rest) = split_attributes.parse2(item.to_token_stream()).ok()?;
        let is_hidden = |it: &&Attribute| matches!(&it.meta, Meta::List(list) if list.path.is_ident("cfg_attr") && mentions(list.tokens.clone(), "webmcp_tool"));
        if let Some(hidden) = attributes.iter().find(is_hidden) {
            errors.add(hidden, "write #[webmcp_tool] as it is, and put `#[cfg]` on the method");
        }
        let marker =
            attributes.remove(attributes.iter().position(|it| last_word(it) == "webmcp_tool")?);
        let mut words = rest.clone().into_iter().skip_while(|it| it.to_string() != "fn");
        let Some(name) = words.nth(1).and_then(|it| syn::parse2(it.into()).ok()) else {
            errors.add(&marker, "#[webmcp_tool] goes on a function or a method");
            return None;
        };
        let cfgs = attributes.iter().filter(|it| it.path().is_ident("cfg")).cloned().collect();
        Some(Self { marker, cfgs, name, tokens: quote!(#(#attributes)* #rest) })
    }
}

fn split_attributes(input: ParseStream<'_>) -> syn::Result<(Vec<Attribute>, TokenStream)> {
    Ok((Attribute::parse_outer(input)?, input.parse()?))
}

fn last_word(attribute: &Attribute) -> String {
    attribute.path().segments.last().map(|it| it.ident.to_string()).unwrap_or_default()
}
