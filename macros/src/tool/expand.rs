//! Writes the function back, and beside it the constant that defines the tool.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::spanned::Spanned;
use syn::visit_mut::VisitMut;
use syn::{Ident, Lifetime, ReturnType, Type, parse_quote};

use super::arguments;
use super::ast::{Function, Tool, mentions};
use super::parameter::{Argument, Parameter, Passing, Role};
use crate::options::Flag;
use crate::{docs, names, omissions, runtime_path};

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
    constant(tool, None, None, &quote!(__webmcp::Tool::broken(#unique_name)))
}

pub(super) fn definition(tool: &Tool) -> TokenStream {
    let name = tool.name();
    let arguments = arguments::declare(tool);
    let written = arguments::as_written(tool);
    let (omissions, is_plain) = omissions::of_tool(
        tool.function.signature.ident.span(),
        written.as_ref(),
        &output_type(tool),
    );
    let describer = describer(tool, arguments.is_some(), &omissions);
    let assertions = assertions(tool);
    let is_send =
        sendness(tool).map_or(quote!(true), |sendness| quote!(__webmcp::is_send(|| #sendness)));
    let run = run(tool, arguments.is_some(), is_plain);
    let free =
        (!tool.is_associated() && tool.function.body.is_some()).then(|| quote!(.called_as_free()));
    let value = quote! {
        use __webmcp::{FutureIsLocal as _, FutureIsSend as _, NotAPatch as _, ReturnsValue as _};
        #arguments
        #assertions
        __webmcp::Tool::new(#name, &const { #describer }, #is_send, #run) #free
    };
    constant(tool, tool.state(), tool.provided(), &value)
}

fn constant(
    tool: &Tool,
    state: Option<&Type>,
    provided: Option<&Type>,
    value: &TokenStream,
) -> TokenStream {
    let runtime = runtime_path::resolve(tool.settings.runtime.as_ref());
    let state = state.map_or_else(|| quote!(#runtime::__private::NoState), Type::to_token_stream);
    let provided = provided
        .map_or_else(|| quote!(#runtime::__private::NothingProvided), Type::to_token_stream);
    let visibility = &tool.function.visibility;
    let name = names::definition(&tool.function.signature.ident);
    quote! {
        #[doc(hidden)]
        #[allow(deprecated, non_snake_case, non_upper_case_globals, private_interfaces, unreachable_code)]
        #[allow(unused_qualifications, clippy::all, clippy::nursery, clippy::pedantic)]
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
    quote!(#(#description)* #(#timeout)* #(#arguments)*)
}

fn optional(value: Option<impl ToTokens>) -> TokenStream {
    value.map_or_else(
        || quote!(::core::option::Option::None),
        |it| quote!(::core::option::Option::Some(#it)),
    )
}

fn describer(tool: &Tool, has_arguments: bool, omissions: &TokenStream) -> TokenStream {
    let (settings, ident) = (&tool.settings, &tool.function.signature.ident);
    let (name, key) = (tool.name(), names::key(ident));
    let title =
        optional(settings.title.as_ref().map(|title| quote!(__webmcp::Cow::Borrowed(#title))));
    let has_doc_comments = settings.description.is_none();
    let description = match &settings.description {
        Some(given) => given.to_token_stream(),
        None => docs::concatenate(&tool.function.attributes),
    };
    let hint = |flag: &Option<Flag>| optional(flag.as_ref().map(|flag| flag.value));
    let (read_only, idempotent) = (optional(tool.read_only()), hint(&settings.idempotent));
    let (destructive, open_world) = (hint(&settings.destructive), hint(&settings.open_world));
    let (consequential, debugging) = (hint(&settings.consequential), hint(&settings.debugging));
    let (confirm, allow) = (settings.confirm, &settings.allow);
    let timeout_ms = optional(settings.timeout_ms.as_ref());
    let (is_async, needs_handler) = (tool.is_async(), tool.function.body.is_none());
    let location = names::location(ident);
    let input = if has_arguments {
        quote!(<__Arguments as __webmcp::schemars::JsonSchema>::json_schema)
    } else {
        quote!(__webmcp::no_arguments)
    };
    let (output, generator) = (output_type(tool), local("generator"));
    let output =
        quote_spanned!(output.span()=> __webmcp::Returns::<#output>::NEW.kind().schema(#generator));
    let counterparts = counterparts(tool);
    quote! {
        __webmcp::ToolDescriber {
            description: __webmcp::ToolDescription {
                name: __webmcp::Cow::Borrowed(#name),
                key: __webmcp::Cow::Borrowed(#key),
                title: #title,
                description: __webmcp::Cow::Borrowed(#description),
                hints: __webmcp::Hints {
                    read_only: #read_only,
                    idempotent: #idempotent,
                    destructive: #destructive,
                    open_world: #open_world,
                    consequential: #consequential,
                    debugging: #debugging,
                },
                confirm: #confirm,
                timeout_ms: #timeout_ms,
                is_async: #is_async,
                needs_handler: #needs_handler,
                allow: __webmcp::Cow::Borrowed(&[#(__webmcp::Cow::Borrowed(#allow)),*]),
                location: #location,
            },
            has_doc_comments: #has_doc_comments,
            omissions: #omissions,
            input: #input,
            output: |#generator| #output,
            counterparts: #counterparts,
        }
    }
}

/// Hands the signature's types to the feature `ts-rs`. Without it they expand to nothing.
fn counterparts(tool: &Tool) -> TokenStream {
    let parameters = tool.parameters.iter().filter_map(|Parameter { role, cfgs, .. }| {
        let Role::Argument(Argument { name, owned, .. }) = role else { return None };
        let name = name.to_string();
        Some(quote!(#(#cfgs)* #name: #owned))
    });
    let output = output_type(tool);
    quote!(__webmcp::counterparts!(#output #(, #parameters)*))
}

/// The return type, in a form that is valid outside the function.
fn output_type(tool: &Tool) -> Type {
    struct ElideLifetimes;
    impl VisitMut for ElideLifetimes {
        fn visit_lifetime_mut(&mut self, lifetime: &mut Lifetime) {
            if lifetime.ident != "static" {
                *lifetime = parse_quote!('_);
            }
        }
    }
    let ReturnType::Type(_, output) = &tool.function.signature.output else {
        return parse_quote!(());
    };
    let mut output = (**output).clone();
    ElideLifetimes.visit_type_mut(&mut output);
    output
}

/// A variable that cannot clash with the user's names.
fn local(name: &str) -> Ident {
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
fn sendness(tool: &Tool) -> Option<TokenStream> {
    let call = call(tool, std::iter::repeat(quote!(__webmcp::unreachable())));
    tool.is_async().then(|| quote!((&__webmcp::FutureOf::new(|| #call)).sendness()))
}

fn run(tool: &Tool, has_arguments: bool, is_plain: bool) -> TokenStream {
    let (invocation, arguments, output) =
        (local("invocation"), local("arguments"), local("output"));
    let decode = if has_arguments {
        let audit = if is_plain { quote!(AUDIT_PLAIN) } else { quote!(AUDIT) };
        quote!(let #arguments: __Arguments = #invocation.arguments(__webmcp::#audit)?;)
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
    let (span, schema) = (output_type(tool).span(), local("schema"));
    let (encode, located) =
        (Ident::new("encode", span), Ident::new("__output", output.span().located_at(span)));
    let readable = readable_error(tool, &output);
    let encode =
        quote!(#readable __webmcp::Returns::of(&#output).kind().#encode(#located, &#schema));
    let started = match sendness(tool) {
        Some(sendness) => {
            quote!(#sendness.start(async move { let #output = #call.await; #encode }))
        }
        None => quote!({ let #output = #call; __webmcp::Started::Done({ #encode }) }),
    };
    quote!(|#invocation| {
        #decode
        let #schema = #invocation.output();
        #(#injections)*
        ::core::option::Option::Some(#started)
    })
}

/// A class's methods fail with a `JsError` or a `JsValue`, and only JavaScript can word those.
fn readable_error(tool: &Tool, output: &Ident) -> Option<TokenStream> {
    const NAMES: [&str; 3] = ["JsError", "JsValue", "js_sys"];
    let written = output_type(tool);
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
    let (invocation, state, provided) = (local("invocation"), tool.state(), tool.provided());
    let may_change = tool.read_only() != Some(true);
    let statement = match parameter.role {
        Role::ReadOnly(_) => quote!(let #name = #invocation.borrow::<#state>(false)?;),
        Role::Borrowed(_) => quote!(let #name = #invocation.borrow::<#state>(#may_change)?;),
        Role::Mutable(_) => quote!(let mut #name = #invocation.borrow_mut::<#state>()?;),
        Role::Shared(_) => quote!(let #name = #invocation.shared::<#state>()?;),
        Role::Provided(_) => quote!(let #name = #invocation.provided::<#provided>()?;),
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
            match argument.passing {
                Passing::Value => quote!(#source.#name),
                Passing::Reference => quote!(&#source.#name),
                Passing::OptionalReference => quote!(#source.#name.as_deref()),
            }
        }
        _ if parameter.is_lent => quote!(&#source),
        _ => quote!(#source),
    }
}
