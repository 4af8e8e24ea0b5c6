//! The struct that holds a tool's arguments. The same fields are decoded and described, which is
//! why serde and the schema agree.

use proc_macro2::{TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{DeriveInput, Ident, Type};

use super::ast::{Tool, mentions};
use super::parameter::{Argument, Parameter, Role, option_of};
use super::run::local;
use crate::omissions;

/// `None` for a tool without arguments.
pub(super) fn declare(tool: &Tool) -> Option<TokenStream> {
    let fields: Vec<TokenStream> = tool.parameters.iter().filter_map(field).collect();
    let rename_all = tool.settings.rename_all.iter();
    // The checker refuses unknown keys anyway, and serde could not do it beside a flattened field.
    let closed = tool.settings.deny_unknown_fields.then(|| quote!(, deny_unknown_fields));
    let direct = direct_reader(tool);
    let derived =
        (direct.is_none() && !are_plain(tool)).then(|| quote!(__webmcp::serde::Deserialize,));
    (closed.is_some() || !fields.is_empty()).then(|| {
        quote! {
            #direct
            #[derive(#derived __webmcp::schemars::JsonSchema)]
            #[serde(crate = "__webmcp::serde" #(, rename_all = #rename_all)*, expecting = "arguments")]
            #[schemars(crate = "__webmcp::schemars" #closed)]
            struct __Arguments { #(#fields,)* }
        }
    })
}

/// Decodes the struct, in the closure that runs the tool.
pub(super) fn read(tool: &Tool, invocation: &Ident, audit: &TokenStream) -> TokenStream {
    if !are_plain(tool) {
        return quote!(#invocation.arguments(#audit));
    }
    let each = local("parameters");
    let (keys, fields): (Vec<_>, Vec<_>) = tool
        .arguments()
        .map(|(Parameter { cfgs, .. }, Argument { name, .. })| {
            let key = name.unraw().to_string();
            (quote!(#(#cfgs)* #key), quote!(#(#cfgs)* #name: #each.read()?))
        })
        .unzip();
    quote!(#invocation.parameters(#audit, [#(#keys),*], |#each| {
        ::core::option::Option::Some(__Arguments { #(#fields),* })
    }))
}

/// Whether nothing tells serde how to read them, so that the runtime can do without its derive.
fn are_plain(tool: &Tool) -> bool {
    tool.settings.rename_all.is_none()
        && tool.arguments().all(|(parameter, argument)| {
            !has_any(parameter, &["serde"]) && is_patch(argument) != Some(true)
        })
}

/// serde buffers a flattened struct, which loses the paths of its errors. One that is all of the
/// arguments needs no buffer.
fn direct_reader(tool: &Tool) -> Option<TokenStream> {
    let (_, Argument { name, .. }) = tool.arguments().next()?;
    let at = tool.function.signature.ident.span();
    omissions::is_one_flattened_struct(at, &as_written(tool)?).then(|| {
        quote! {
            impl<'de> __webmcp::serde::Deserialize<'de> for __Arguments {
                fn deserialize<__D: __webmcp::serde::Deserializer<'de>>(
                    __json: __D,
                ) -> ::core::result::Result<Self, __D::Error> {
                    __webmcp::serde::Deserialize::deserialize(__json).map(|__it| Self { #name: __it })
                }
            }
        }
    })
}

/// Whether the tool answers for the rules of garde and validator that no schema can hold.
pub(super) fn are_validated(tool: &Tool) -> bool {
    let calls = |word| tool.function.body.clone().is_some_and(|body| mentions(body, word));
    ["validate", "validate_with", "validate_with_args"].into_iter().any(calls)
        || tool.settings.allow.iter().any(|it| it == "unenforced_rule")
}

fn field(parameter: &Parameter) -> Option<TokenStream> {
    let Parameter {
        role: Role::Argument(argument @ Argument { name, owned, .. }),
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
    let keep_null = (is_patch(argument) == Some(true)).then(|| {
        let default = (!says("default")).then(|| quote!(#[serde(default)]));
        let present = (!says("with") && !says("deserialize_with"))
            .then(|| quote!(#[serde(deserialize_with = "__webmcp::present")]));
        quote!(#default #present #[schemars(transform = __webmcp::keep_null)])
    });
    let is_plain = !has_any(
        parameter,
        &["with", "deserialize_with", "schema_with", "skip", "skip_deserializing"],
    );
    let ty = if is_plain && !is_built_in(owned) { checked(owned) } else { quote!(#owned) };
    Some(quote!(#(#cfgs)* #(#field_attributes)* #keep_null #name: #ty))
}

/// `None` if it may be one behind an alias, and the source cannot be read.
fn is_patch(Argument { name, owned, .. }: &Argument) -> Option<bool> {
    match option_of(owned).and_then(option_of) {
        None if !is_built_in(owned) => omissions::is_patch(name.span(), owned),
        inner => Some(inner.is_some()),
    }
}

/// Has rustc refuse an `Option<Option<T>>` that was not recognised as one.
pub(super) fn assertion(parameter: &Parameter) -> Option<TokenStream> {
    let Parameter { role: Role::Argument(argument), cfgs, .. } = parameter else { return None };
    let owned = &argument.owned;
    let is_unsure = !is_built_in(owned) && is_patch(argument) == Some(false);
    let message = "write this type as `Option<Option<T>>`, so that null can be told from absence";
    (is_unsure && !has_any(parameter, &["with", "deserialize_with"])).then(|| {
        quote_spanned! {owned.span()=>
            #(#cfgs)* if __webmcp::IsPatch::<#owned>::ANSWER { ::core::panic!(#message) }
        }
    })
}

fn has_any(parameter: &Parameter, words: &[&str]) -> bool {
    let attributes = || parameter.field_attributes.iter().map(ToTokens::to_token_stream);
    words.iter().any(|word| attributes().any(|it| mentions(it, word)))
}

/// The arguments as their author wrote them.
pub(super) fn as_written(tool: &Tool) -> Option<DeriveInput> {
    let fields = tool.arguments().map(
        |(Parameter { cfgs, field_attributes, .. }, Argument { name, owned, .. })| {
            quote!(#(#cfgs)* #(#field_attributes)* #name: #owned)
        },
    );
    let rename_all = tool.settings.rename_all.iter();
    syn::parse2(quote!(#(#[serde(rename_all = #rename_all)])* struct Arguments { #(#fields,)* }))
        .ok()
}

/// The same type, through a constant that fails once if a trait is missing. The derives would each
/// complain of it several times.
fn checked(ty: &Type) -> TokenStream {
    quote_spanned!(ty.span()=> __webmcp::Checked<#ty, { __webmcp::is_argument::<#ty>() }>)
}

/// Saves rustc that constant for the commonest arguments.
pub(super) fn is_built_in(ty: &Type) -> bool {
    const NAMES: [&str; 9] =
        ["std", "string", "String", "Option", "Vec", "bool", "f64", "u32", "i32"];
    ty.to_token_stream().into_iter().all(|token| match token {
        TokenTree::Ident(ident) => NAMES.iter().any(|name| ident == name),
        token => matches!(token, TokenTree::Punct(_)),
    })
}
