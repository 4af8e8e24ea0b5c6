//! The struct that holds a tool's arguments. serde and schemars derive from the same fields, which
//! is why they agree.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::{Attribute, Type};

use super::ast::{Tool, mentions};
use super::parameter::{Argument, Parameter, Role, option_of};

/// `None` for a tool without arguments.
pub(super) fn declare(tool: &Tool) -> Option<TokenStream> {
    let fields: Vec<TokenStream> = tool.parameters.iter().filter_map(field).collect();
    let rename_all = tool.settings.rename_all.iter();
    // The checker refuses unknown keys anyway, and serde could not do it beside a flattened field.
    let closed = tool.settings.deny_unknown_fields.then(|| quote!(, deny_unknown_fields));
    (closed.is_some() || !fields.is_empty()).then(|| {
        quote! {
            #[derive(__webmcp::serde::Deserialize, __webmcp::schemars::JsonSchema)]
            #[serde(crate = "__webmcp::serde" #(, rename_all = #rename_all)*, expecting = "arguments")]
            #[schemars(crate = "__webmcp::schemars" #closed)]
            struct __Arguments { #(#fields,)* }
        }
    })
}

fn field(parameter: &Parameter) -> Option<TokenStream> {
    let Parameter {
        role: Role::Argument(Argument { name, owned, .. }),
        cfgs,
        field_attributes,
        ..
    } = parameter
    else {
        return None;
    };
    let says = |word| {
        let mut serde = field_attributes.iter().filter(|it| it.path().is_ident("serde"));
        serde.any(|it| mentions(it.to_token_stream(), word))
    };
    // Left alone, serde reads null and absence alike, and the inner `Option` could never be `None`.
    let keep_null = option_of(owned).and_then(option_of).map(|_| {
        let default = (!says("default")).then(|| quote!(#[serde(default)]));
        let present = (!says("with") && !says("deserialize_with"))
            .then(|| quote!(#[serde(deserialize_with = "__webmcp::present")]));
        quote!(#default #present #[schemars(transform = __webmcp::keep_null)])
    });
    let is_plain = !["with", "deserialize_with", "schema_with", "skip", "skip_deserializing"]
        .iter()
        .any(|word| field_attributes.iter().any(|it| mentions(it.to_token_stream(), word)));
    let ty = if is_plain && !is_built_in(owned) { checked(owned) } else { quote!(#owned) };
    let limits = (is_plain && !says("flatten")).then(|| keep_limits(field_attributes, owned));
    Some(quote!(#(#cfgs)* #(#field_attributes)* #keep_null #limits #name: #ty))
}

/// schemars drops a limit without a word unless it sees the type that the limit is for. So the
/// type's schema is written in place, and a limit that still does not apply is reported.
fn keep_limits(attributes: &[Attribute], ty: &Type) -> TokenStream {
    const LIMITS: [&str; 6] = ["length", "range", "pattern", "regex", "contains", "inner"];
    let lists = attributes.iter().filter(|it| !it.path().is_ident("serde"));
    let words = lists.filter_map(|it| it.meta.require_list().ok()).flat_map(|it| it.tokens.clone());
    let limits: Vec<String> =
        words.map(|word| word.to_string()).filter(|word| LIMITS.contains(&word.as_str())).collect();
    let inlined = quote!(__webmcp::Inlined<#ty>).to_string();
    let inlined =
        (!limits.is_empty() && !is_built_in(ty)).then(|| quote!(#[schemars(with = #inlined)]));
    quote!(#inlined #(#[schemars(transform = __webmcp::Limit(#limits))])*)
}

/// The same type, through a constant that fails once if a trait is missing. The derives would each
/// complain of it several times.
fn checked(ty: &Type) -> TokenStream {
    quote_spanned!(ty.span()=> __webmcp::Checked<#ty, { __webmcp::is_argument::<#ty>() }>)
}

/// Saves rustc that constant for the commonest arguments.
fn is_built_in(ty: &Type) -> bool {
    const NAMES: [&str; 9] =
        ["std", "string", "String", "Option", "Vec", "bool", "f64", "u32", "i32"];
    ty.to_token_stream().into_iter().all(|token| match token {
        TokenTree::Ident(ident) => NAMES.iter().any(|name| ident == name),
        token => matches!(token, TokenTree::Punct(_)),
    })
}
