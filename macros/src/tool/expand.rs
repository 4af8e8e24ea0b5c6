//! Writes the function back, and beside it the constant that defines the tool.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote, quote_spanned};
use syn::Type;
use syn::spanned::Spanned;

use super::ast::{Function, Tool, mentions};
use super::parameter::{Argument, Parameter, Role, option_of};
use super::{arguments, describer, run};
use crate::{names, omissions, runtime_path};

pub(super) fn function(tool: &Tool) -> Option<TokenStream> {
    let Function { attributes, visibility, signature, body } = &tool.function;
    let body = body.as_ref()?;
    // A tool's parameters and docs are written for agents, which these lints do not know.
    Some(quote! {
        #[allow(
            clippy::fn_params_excessive_bools,
            clippy::missing_errors_doc,
            clippy::must_use_candidate,
            clippy::needless_pass_by_value,
            clippy::option_option,
            clippy::too_many_arguments
        )]
        #(#attributes)*
        #visibility #signature #body
    })
}

pub(super) fn stand_in(tool: &Tool) -> TokenStream {
    let unique_name = format!("({})", tool.function.signature.ident);
    constant(
        tool,
        None,
        names::type_list([].into_iter()),
        &quote!(__webmcp::Tool::broken(#unique_name)),
    )
}

pub(super) fn definition(tool: &Tool) -> TokenStream {
    let name = tool.name();
    let arguments = arguments::declare(tool);
    let written = arguments::as_written(tool);
    let (omissions, needs) = omissions::of_tool(
        tool.function.signature.ident.span(),
        written.as_ref(),
        arguments::are_validated(tool),
        &tool
            .settings
            .output_schema
            .as_ref()
            .map_or_else(|| tool.output(), |it| syn::parse_quote!(#it)),
    );
    let describer = describer::expression(tool, arguments.is_some(), &omissions);
    let assertions = assertions(tool);
    let is_send = run::sendness(tool)
        .map_or(quote!(true), |sendness| quote!(__webmcp::is_send(|| #sendness)));
    let run = run::closure(tool, arguments.is_some(), !needs.audit());
    let key = names::key(&tool.function.signature.ident);
    let (access, choices, extras) = (access(tool), choices(tool), needs.extras());
    let free =
        (!tool.is_associated() && tool.function.body.is_some()).then(|| quote!(.called_as_free()));
    let value = quote! {
        use __webmcp::fallbacks::*;
        #arguments
        #assertions
        __webmcp::Tool::new([#name, #key], &const { #describer }, #access, #choices, #is_send, #extras, #run) #free
    };
    constant(tool, tool.state(), names::type_list(tool.provided()), &value)
}

fn access(tool: &Tool) -> TokenStream {
    let borrow = tool.find(Role::borrows_state).map(|parameter| &parameter.role);
    match borrow {
        Some(Role::Mutable(_)) => quote!(__webmcp::Access::Mutable),
        Some(_) if tool.is_async() => quote!(__webmcp::Access::Lent),
        Some(_) => quote!(__webmcp::Access::Borrowed),
        None if tool.state().is_some() => quote!(__webmcp::Access::Shared),
        None => quote!(__webmcp::Access::None),
    }
}

fn choices(tool: &Tool) -> TokenStream {
    let rule = tool.settings.rename_all.as_ref().map(syn::LitStr::value);
    let [lister, source] = ["lister", "source"].map(run::local);
    let chosen = tool.parameters.iter().filter_map(|parameter| {
        let Parameter { role: Role::Argument(argument), choices: Some(list), cfgs, .. } = parameter
        else {
            return None;
        };
        let key = omissions::key_of(&argument.name, &parameter.field_attributes, rule.as_deref());
        let has_default = parameter.field_attributes.iter().any(|it| mentions(it.to_token_stream(), "default"));
        let is_optional = !has_default && option_of(&argument.owned).is_some_and(|it| option_of(it).is_none());
        let listed = quote_spanned!(list.span()=> __webmcp::Strings::into_strings(#list(#source)));
        Some(quote!(#(#cfgs)* __webmcp::Chosen { key: #key, is_optional: #is_optional, list: |#lister| #lister.list(|#source| #listed) }))
    });
    let chosen: Vec<_> = chosen.collect();
    describer::optional(
        (!chosen.is_empty()).then(|| quote!(&const { __webmcp::Choices::new(&[#(#chosen),*]) })),
    )
}

fn constant(
    tool: &Tool,
    state: Option<&Type>,
    provided: TokenStream,
    value: &TokenStream,
) -> TokenStream {
    let runtime = runtime_path::resolve(tool.settings.runtime.as_ref());
    let state = state.map_or_else(|| quote!(#runtime::__private::NoState), Type::to_token_stream);
    let visibility = &tool.function.visibility;
    let name = names::definition(&tool.function.signature.ident);
    quote! {
        #[doc(hidden)]
        #[allow(deprecated, non_snake_case, non_upper_case_globals, private_interfaces, unreachable_code)]
        #[allow(unused_imports, unused_qualifications, clippy::all, clippy::nursery, clippy::pedantic)]
        #visibility const #name: #runtime::__private::Tool<#state, #provided> = {
            use #runtime::__private as __webmcp;
            #value
        };
    }
}

/// For the options that are constant expressions, and for types, which only rustc can evaluate.
fn assertions(tool: &Tool) -> TokenStream {
    let description = tool.settings.description.iter().map(|text| {
        let message = "agents choose a tool by its description; write one that is not empty";
        quote_spanned!(text.span()=> ::core::assert!(!__webmcp::is_blank(#text), #message);)
    });
    let timeout = tool.settings.timeout_ms.iter().map(|ms| {
        let message =
            "write a `timeout_ms` from 1 to 2147483647, the longest that a browser's timer runs";
        quote_spanned!(ms.span()=> ::core::assert!(__webmcp::is_timeout(#ms), #message);)
    });
    let arguments = tool.parameters.iter().filter_map(arguments::assertion);
    let extractors = tool.arguments().filter_map(|(Parameter { cfgs, .. }, Argument { owned, .. })| {
        let message = "rmcp fills this from the request; write `Parameters<T>` under that name, or \
            take `Call` or `Provided<T>`";
        (!arguments::is_built_in(owned)).then(|| {
            quote_spanned! {owned.span()=>
                #(#cfgs)* if __webmcp::IsExtractor::<#owned>::ANSWER { ::core::panic!(#message) }
            }
        })
    });
    let scopes = tool.settings.scopes.iter().flatten().map(|scope| {
        let message = "write a scope of printable ASCII with no space, quote or backslash";
        quote_spanned!(scope.span()=> ::core::assert!(__webmcp::is_scope(#scope), #message);)
    });
    quote!(#(#description)* #(#timeout)* #(#arguments)* #(#extractors)* #(#scopes)*)
}
