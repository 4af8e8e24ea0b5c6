//! Writes the closure that decodes a tool's arguments, calls its function and sends the result.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::Ident;
use syn::spanned::Spanned;

use super::ast::{Tool, mentions};
use super::parameter::{Parameter, Passing, Role};
use super::{arguments, authorship};
use crate::omissions;

/// A variable that cannot clash with the user's names.
pub(super) fn local(name: &str) -> Ident {
    format_ident!("__{name}", span = Span::mixed_site())
}

fn call(tool: &Tool, arguments: impl Iterator<Item = TokenStream>) -> TokenStream {
    let ident = &tool.function.signature.ident;
    let owner = tool.is_associated().then(|| quote!(Self::));
    let arguments = tool
        .parameters
        .iter()
        .zip(arguments)
        .map(|(Parameter { cfgs, .. }, it)| quote!(#(#cfgs)* #it));
    quote!(#owner #ident(#(#arguments),*))
}

/// An expression whose type says whether the function's future is `Send`.
pub(super) fn sendness(tool: &Tool) -> Option<TokenStream> {
    let call = call(tool, std::iter::repeat(quote!(__webmcp::unreachable())));
    tool.is_async().then(|| quote!((&__webmcp::FutureOf::new(|| #call)).sendness()))
}

pub(super) fn closure(tool: &Tool, has_arguments: bool, is_plain: bool) -> TokenStream {
    let (invocation, arguments, output) =
        (local("invocation"), local("arguments"), local("output"));
    let decode = if has_arguments {
        let audit = if is_plain { quote!(__webmcp::AUDIT_PLAIN) } else { quote!(__webmcp::AUDIT) };
        let read = arguments::read(tool, &invocation, &audit);
        quote!(let #arguments: __Arguments = #read?;)
    } else {
        quote!(#invocation.no_arguments()?;)
    };
    if tool.function.body.is_none() {
        let fields = tool.parameters.iter().map(|it| {
            let (cfgs, field) = (&it.cfgs, pass(it, &arguments));
            quote!(#(#cfgs)* ::core::mem::drop(#field);)
        });
        return quote!(|#invocation| { #decode #(#fields)* ::core::option::Option::None });
    }

    let locals: Vec<Ident> =
        (0..tool.parameters.len()).map(|index| local(&format!("parameter{index}"))).collect();
    let injections = tool.parameters.iter().zip(&locals).map(|(it, name)| inject(tool, it, name));
    let passed =
        tool.parameters.iter().zip(&locals).map(|(parameter, name)| match parameter.role {
            Role::Argument(_) => pass(parameter, &arguments),
            _ => pass(parameter, name),
        });
    let call = call(tool, passed);
    let (schema, answer) = (local("schema"), answer(tool, &output));
    let started = match sendness(tool) {
        Some(sendness) => {
            let loans = tool.parameters.iter().zip(&locals).map(|(it, name)| lend(tool, it, name));
            let future = quote!(async move { #(#loans)* let #output = #call.await; #answer });
            quote!({ let #schema = *#invocation.output(); #sendness.start(#future) })
        }
        None => quote!({
            let #output = #call;
            let #schema = #invocation.output();
            __webmcp::Started::Done({ #answer })
        }),
    };
    quote!(|#invocation| {
        #decode
        #(#injections)*
        ::core::option::Option::Some(#started)
    })
}

/// Turns the variable `output` into an `Outcome`. A missing trait is blamed on the return type.
fn answer(tool: &Tool, output: &Ident) -> TokenStream {
    let at = tool.output().span();
    let [kind, value, error] = ["__kind", "__value", "__error"].map(|name| Ident::new(name, at));
    let schema = local("schema");
    let readable = readable_error(tool, output);
    let authorship = authorship::expression(tool.function.signature.ident.span(), &tool.output());
    let sent = sent(tool, &kind);
    let encoded = quote_spanned!(at=> #sent.encode(#value, &#schema));
    let worded = quote_spanned!(at=> #kind.error().worded(&#error));
    quote! {
        #readable
        let #kind = __webmcp::Returns::of(&#output).kind();
        match #kind.split(#output) {
            ::core::result::Result::Ok(#value) => #encoded,
            ::core::result::Result::Err(#error) => ::core::result::Result::Err(
                #kind.error().classify(&#error, #worded, &#schema, #authorship),
            ),
        }
    }
}

/// How the value in the return type `kind` is sent.
pub(super) fn sent(tool: &Tool, kind: &impl ToTokens) -> TokenStream {
    let sent = quote_spanned!(tool.output().span()=> #kind.value().sent());
    match &tool.settings.output_schema {
        Some(declared) => {
            quote_spanned!(declared.span()=> __webmcp::Declares::<#declared>::declare(#sent))
        }
        None => sent,
    }
}

/// An `async fn` borrows the state only once its future runs.
fn lend(
    tool: &Tool,
    Parameter { role, cfgs, .. }: &Parameter,
    name: &Ident,
) -> Option<TokenStream> {
    let may_change = tool.read_only() != Some(true) && !matches!(role, Role::ReadOnly(_));
    role.borrows_state()
        .then(|| quote!(#(#cfgs)* let #name = __webmcp::lend(#name, #may_change).await?;))
}

/// A class's methods fail with a `JsError` or a `JsValue`, and only JavaScript can word those.
fn readable_error(tool: &Tool, output: &Ident) -> Option<TokenStream> {
    const NAMES: [&str; 3] = ["JsError", "JsValue", "js_sys"];
    let written = tool.output();
    let is_written = NAMES.iter().any(|name| mentions(written.to_token_stream(), name));
    let behind_alias = omissions::with_source(|(source, _)| {
        let scope = source.scope_at(tool.function.signature.ident.span());
        source
            .resolve(&written, scope, &[])
            .arguments
            .get(1)
            .is_some_and(|it| NAMES.contains(&&*it.name))
    });
    (is_written || behind_alias == Some(true)).then(|| {
        quote! {
            #[::wasm_bindgen::prelude::wasm_bindgen]
            extern "C" {
                #[wasm_bindgen(js_name = String)]
                fn __text_of(error: &::wasm_bindgen::JsValue) -> ::std::string::String;
            }
            let #output = #output.map_err(|error| {
                let text = __text_of(&error.into());
                ::std::string::String::from(text.strip_prefix("Error: ").unwrap_or(&text))
            });
        }
    })
}

/// Every state parameter is fetched as the first one's type, so rustc points at any that differs.
fn inject(tool: &Tool, parameter: &Parameter, name: &Ident) -> Option<TokenStream> {
    let (invocation, state) = (local("invocation"), tool.state());
    let may_change = tool.read_only() != Some(true);
    let statement = match &parameter.role {
        role if role.borrows_state() && tool.is_async() => {
            quote!(let #name = #invocation.lender::<#state>()?;)
        }
        Role::ReadOnly(_) => quote!(let #name = #invocation.borrow::<#state>(false)?;),
        Role::Borrowed(_) => quote!(let #name = #invocation.borrow::<#state>(#may_change)?;),
        Role::Mutable(_) => quote!(let mut #name = #invocation.borrow_mut::<#state>()?;),
        Role::Shared(_) => quote!(let #name = #invocation.shared::<#state>()?;),
        Role::Provided(provided) => quote!(let #name = #invocation.provided::<#provided>()?;),
        Role::Call => quote!(let #name = #invocation.call()?;),
        Role::Argument(_) => return None,
    };
    let cfgs = &parameter.cfgs;
    Some(quote!(#(#cfgs)* #statement))
}

/// `source` is the variable that holds the parameter, or the struct that holds an argument.
fn pass(parameter: &Parameter, source: &Ident) -> TokenStream {
    let source =
        Ident::new(&source.to_string(), source.span().located_at(parameter.written.span()));
    match &parameter.role {
        Role::ReadOnly(_) => quote!(__webmcp::ReadOnly::new(&*#source)),
        Role::Borrowed(_) => quote!(&*#source),
        Role::Mutable(_) => quote!(&mut *#source),
        Role::Argument(argument) => {
            let name = &argument.name;
            match &argument.passing {
                Passing::Value => quote!(#source.#name),
                Passing::Reference => quote!(&#source.#name),
                Passing::OptionalReference => quote!(#source.#name.as_deref()),
                Passing::Parameters(path) => quote!(#path(#source.#name)),
            }
        }
        _ if parameter.is_lent => quote!(&#source),
        _ => quote!(#source),
    }
}
