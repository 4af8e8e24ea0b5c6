//! Writes the constant that describes a tool: its words, its hints and the way to its schemas.

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;

use super::ast::Tool;
use super::parameter::{Argument, Parameter};
use super::run;
use crate::options::Flag;
use crate::{docs, names};

pub(super) fn expression(tool: &Tool, has_arguments: bool, omissions: &TokenStream) -> TokenStream {
    let (description, has_doc_comments) = (description(tool), tool.settings.description.is_none());
    let input = if has_arguments {
        quote!(<__Arguments as __webmcp::schemars::JsonSchema>::json_schema)
    } else {
        quote!(__webmcp::no_arguments)
    };
    let output = tool.output();
    let kind = quote_spanned!(output.span()=> __webmcp::Returns::<#output>::NEW.kind());
    let sent = run::sent(tool, &kind);
    let output = quote_spanned!(output.span()=> #sent.schema());
    let (add_view, counterparts) = (optional(add_view(tool)), counterparts(tool));
    quote! {
        __webmcp::ToolDescriber {
            description: #description,
            has_doc_comments: #has_doc_comments,
            add_view: #add_view,
            source: #omissions,
            input: #input,
            output: || #output,
            error: || #kind.error().schema(),
            counterparts: #counterparts,
        }
    }
}

fn description(tool: &Tool) -> TokenStream {
    let (settings, ident) = (&tool.settings, &tool.function.signature.ident);
    let hint = |flag: &Option<Flag>| flag.as_ref().map(|flag| some(flag.value));
    let hints = given([
        ("read_only", tool.read_only().map(some)),
        ("idempotent", hint(&settings.idempotent)),
        ("destructive", hint(&settings.destructive)),
        ("open_world", hint(&settings.open_world)),
        ("consequential", hint(&settings.consequential)),
        ("debugging", hint(&settings.debugging)),
    ]);
    let description = match &settings.description {
        Some(given) => given.to_token_stream(),
        None => docs::concatenate(&tool.function.attributes),
    };
    let flag = |is_set: bool| is_set.then(|| quote!(true));
    let fields = given([
        ("name", Some(borrowed(tool.name()))),
        ("key", Some(borrowed(names::key(ident)))),
        ("title", settings.title.as_ref().map(borrowed).map(some)),
        ("description", Some(borrowed(description))),
        ("hints", Some(quote!(__webmcp::Hints { #hints ..__webmcp::Hints::NONE }))),
        ("icon", settings.icon.as_ref().map(borrowed).map(some)),
        ("meta", settings.meta.as_ref().map(borrowed).map(some)),
        ("scopes", settings.scopes.as_deref().map(borrowed_list).map(some)),
        ("confirm", flag(settings.confirm)),
        ("timeout_ms", settings.timeout_ms.as_ref().map(some)),
        ("is_async", flag(tool.is_async())),
        ("needs_handler", flag(tool.function.body.is_none())),
        ("allow", (!settings.allow.is_empty()).then(|| borrowed_list(&settings.allow))),
        ("location", Some(names::location(ident))),
    ]);
    quote!(__webmcp::ToolDescription { #fields ..__webmcp::ToolDescription::BLANK })
}

fn add_view(tool: &Tool) -> Option<TokenStream> {
    let (view, described) = (tool.settings.view.as_ref(), run::local("described"));
    let uri = view.map(|_| format!(r#""resourceUri":"ui://{}/view.html""#, tool.name()));
    let visibility = tool.settings.view_only.then(|| r#""visibility":["app"]"#.to_owned());
    let keys = Vec::from_iter(uri.into_iter().chain(visibility));
    let ui = (!keys.is_empty()).then(|| format!("{{{}}}", keys.join(",")))?;
    let view =
        view.map(|it| quote!(__webmcp::add_view(#described, const { __webmcp::if_served(#it) });));
    Some(quote!(|#described| { __webmcp::add_ui(#described, #ui); #view }))
}

/// Hands the signature's types to the feature `ts-rs`. Without it they expand to nothing.
fn counterparts(tool: &Tool) -> TokenStream {
    let parameters =
        tool.arguments().map(|(Parameter { cfgs, .. }, Argument { name, owned, .. })| {
            let name = name.to_string();
            quote!(#(#cfgs)* #name: #owned)
        });
    let output = tool.output();
    quote!(__webmcp::counterparts!(#output #(, #parameters)*))
}

pub(super) fn optional(value: Option<impl ToTokens>) -> TokenStream {
    value.map_or_else(|| quote!(::core::option::Option::None), some)
}

/// The fields that have a value. rustc is quicker to take the others from a constant.
fn given<const COUNT: usize>(fields: [(&str, Option<TokenStream>); COUNT]) -> TokenStream {
    let field = |(name, value): (&str, Option<TokenStream>)| {
        let name = format_ident!("{name}");
        value.map(|value| quote!(#name: #value,))
    };
    fields.into_iter().filter_map(field).collect()
}

fn some(value: impl ToTokens) -> TokenStream {
    quote!(::core::option::Option::Some(#value))
}

fn borrowed(value: impl ToTokens) -> TokenStream {
    quote!(__webmcp::Cow::Borrowed(#value))
}

fn borrowed_list(items: &[impl ToTokens]) -> TokenStream {
    let items = items.iter().map(borrowed);
    borrowed(quote!(&[#(#items),*]))
}
