//! Writes the toolset's struct, its table of tools, and the checks that rustc runs on that table.

use std::collections::BTreeSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro2::TokenStream;
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::ext::IdentExt;
use syn::spanned::Spanned;
use syn::{Expr, Type};

use super::ast::{Entry, Toolset};
use crate::{docs, names, omissions, runtime_path};

pub(super) fn toolset(toolset: &Toolset, class: Option<TokenStream>) -> TokenStream {
    let Toolset { attributes, visibility, name, .. } = toolset;
    let runtime = runtime_path::resolve(toolset.settings.runtime.as_ref());
    let cfgs = attributes.iter().filter(|it| it.path().is_ident("cfg"));
    let default_docs = docs::are_blank(attributes).then(|| quote!(#[doc = "A set of tools."]));
    let (state, provided) = (or_unit(toolset.state.as_ref()), provided(toolset));
    let (included, limits) = (included(toolset), limits(toolset));
    let constructors = constructors(toolset);
    let tools = toolset.entries.iter().map(|entry| listed(toolset, entry));
    let (checks, servable) = (checks(toolset, class.is_some()), servable(toolset));
    let erased = erased(toolset, class);
    let export = export(toolset);
    quote! {
        #default_docs
        #(#attributes)*
        #[derive(::core::clone::Clone)]
        #visibility struct #name(#runtime::Shared<#state>);

        #(#cfgs)*
        #[allow(dead_code, non_camel_case_types, private_bounds, private_interfaces, unused_qualifications)]
        #[allow(clippy::all, clippy::nursery, clippy::pedantic)]
        const _: () = {
            use #runtime as __runtime;
            use __runtime::__private::{self as __webmcp, Lacks as _};

            #constructors

            const __LIMITS: __webmcp::Limits = #limits;
            const __ENTRIES: &[&[__webmcp::Listed]] = &[#(#tools),*];
            const __TOOLS: &[__webmcp::Listed] =
                &__webmcp::flatten::<{ __webmcp::count(__ENTRIES) }>(__ENTRIES);
            static __ERASED: __webmcp::ErasedToolset = #erased;

            impl __runtime::Toolset for #name {
                type Provided = #provided;

                #[cfg(target_family = "wasm")]
                type Sendness = __webmcp::Sendness<false>;
                #[cfg(not(target_family = "wasm"))]
                type Sendness = __webmcp::Sendness<{ __webmcp::can_be_served(__TOOLS) }>;

                const ERASED: &'static __webmcp::ErasedToolset = &__ERASED;

                fn erased_state(&self) -> &dyn __webmcp::AnyState {
                    &self.0
                }
            }

            impl ::core::fmt::Debug for #name {
                fn fmt(&self, formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    formatter.write_str(const { __ERASED.name })
                }
            }

            #included
            #servable
            #export
            #checks
        };
    }
}

fn or_unit(ty: Option<&Type>) -> TokenStream {
    ty.map_or_else(|| quote!(()), Type::to_token_stream)
}

/// One type, or a tuple of none or several.
fn provided(toolset: &Toolset) -> TokenStream {
    match &toolset.provided[..] {
        [only] => only.to_token_stream(),
        types => quote!((#(#types),*)),
    }
}

/// What `..` takes from this toolset.
fn included(Toolset { visibility, name, state, provided, settings, .. }: &Toolset) -> TokenStream {
    let state = state.as_ref().map_or(quote!(__webmcp::NoState), Type::to_token_stream);
    let (provided, server_only) = (names::type_list(provided.iter()), settings.server_only);
    quote! {
        impl #name {
            #[doc(hidden)]
            #visibility const __WEBMCP_TOOLSET: __webmcp::Included<#state, #provided> = __webmcp::Included {
                tools: __TOOLS,
                limits: __LIMITS,
                server_only: #server_only,
                takes: ::core::marker::PhantomData,
            };
        }
    }
}

/// `for<'a>` turns a bound that may be false from an error into a condition.
fn constructors(Toolset { visibility, name, state, .. }: &Toolset) -> TokenStream {
    let with_state = state.as_ref().map(|state| {
        quote! {
            /// The toolset, with this state.
            #[must_use]
            #visibility fn with_state(state: #state) -> Self {
                Self(__runtime::Shared::new(state))
            }

            /// The toolset, on a state that other toolsets or your own code also hold.
            #[must_use]
            #visibility fn sharing(state: __runtime::Shared<#state>) -> Self {
                Self(state)
            }

            /// The state that the tools act on.
            #[must_use]
            #visibility fn state(&self) -> &__runtime::Shared<#state> {
                &self.0
            }
        }
    });
    let state = or_unit(state.as_ref());
    quote! {
        impl #name {
            /// The toolset, with its state's default.
            #[must_use]
            #visibility fn new() -> Self
            where
                for<'a> #state: __webmcp::DefaultState,
            {
                Self(__runtime::Shared::new(<#state as __webmcp::DefaultState>::default_state()))
            }

            #with_state
        }

        impl ::core::default::Default for #name
        where
            for<'a> #state: __webmcp::DefaultState,
        {
            fn default() -> Self {
                Self::new()
            }
        }
    }
}

fn listed(toolset: &Toolset, entry: &Entry) -> TokenStream {
    let (state, cfgs) = (or_unit(toolset.state.as_ref()), &entry.cfgs);
    let provided = match &toolset.provided[..] {
        [] => quote!(((), ())),
        types => names::type_list(types.iter()),
    };
    if entry.is_included {
        let (path, server_only) = (&entry.path, toolset.settings.server_only);
        return quote_spanned! {entry.span()=>
            #(#cfgs)* __webmcp::include::<#state, #provided, _, _, _, _>(#path::__WEBMCP_TOOLSET, __LIMITS, #server_only)
        };
    }
    let definition = names::definition(entry.function());
    let path = if entry.is_method() {
        quote_spanned!(entry.span()=> <#state>::#definition)
    } else {
        let mut path = entry.path.clone();
        path.path
            .segments
            .iter_mut()
            .next_back()
            .into_iter()
            .for_each(|last| last.ident = definition.clone());
        path.into_token_stream()
    };
    let associated = entry.is_in_a_type().then(|| quote_spanned!(entry.span()=> .associated()));
    quote_spanned!(entry.span()=> #(#cfgs)* &[__webmcp::list::<#state, #provided, _, _, _, _>(#path #associated)])
}

fn limits(Toolset { settings, .. }: &Toolset) -> TokenStream {
    let limit =
        |given: &Option<Expr>, field: TokenStream, highest: TokenStream, message: &str| match given
        {
            Some(value) => quote_spanned!(value.span()=> #field: {
                ::core::assert!(::core::matches!(#value, 1..=__webmcp::Limits::#highest), #message);
                #value
            }),
            None => quote!(#field: __webmcp::Limits::DEFAULT.#field),
        };
    let bytes = "write a `max_input_bytes` from 1 to 512 MiB";
    let bytes = limit(
        &settings.max_input_bytes,
        quote!(max_input_bytes),
        quote!(HIGHEST_INPUT_BYTES),
        bytes,
    );
    let depth = "write a `max_depth` from 1 to 120";
    let depth = limit(&settings.max_depth, quote!(max_depth), quote!(HIGHEST_DEPTH), depth);
    quote!(__webmcp::Limits { #bytes, #depth })
}

fn provided_part(toolset: &Toolset) -> TokenStream {
    if toolset.provided.len() < 2 {
        return quote!(::core::option::Option::None);
    }
    let whole = provided(toolset);
    let parts = toolset.provided.iter().enumerate().map(|(index, ty)| {
        let index = syn::Index::from(index);
        quote!(__webmcp::provided_part::<#ty>(&__whole.#index, __wanted))
    });
    quote!(::core::option::Option::Some(|__whole, __wanted| {
        let __whole = __whole.downcast_ref::<__runtime::Provided<#whole>>()?;
        ::core::option::Option::None #(.or_else(|| #parts))*
    }))
}

fn erased(toolset: &Toolset, class: Option<TokenStream>) -> TokenStream {
    let Toolset { settings, name, provided: provided_types, .. } = toolset;
    let (provided_part, ignored_keys) = (provided_part(toolset), &settings.ignore_keys);
    let max_result_bytes = settings.max_result_bytes.as_ref().map_or(
        quote!(__webmcp::ToolsetDescriber::DEFAULT_RESULT_BYTES),
        |value| {
            let message = "write a `max_result_bytes` of 1024 or more";
            quote_spanned!(value.span()=> { ::core::assert!(::core::matches!(#value, 1024..), #message); #value })
        },
    );
    let none = quote!(::core::option::Option::None);
    let state = or_unit(toolset.state.as_ref());
    let traits = quote!(__webmcp::StateTraits::<#state>::NEW);
    let json = if settings.hides_state { none.clone() } else { quote!(#traits.json_form()) };
    let (join, class) = match class {
        Some(class) => {
            (quote!(__runtime::__join_class!(#state)), quote!(::core::option::Option::Some(#class)))
        }
        None => (none.clone(), none.clone()),
    };
    let erased_state = toolset.state.as_ref().map_or(none.clone(), |_| {
        quote!(::core::option::Option::Some(|| __webmcp::ErasedState {
            type_id: #traits.shared_type(),
            default: #traits.default_state(),
            json: #json,
            join: #join,
        }))
    });
    let provided = match &provided_types[..] {
        [] => none,
        types => quote!(::core::option::Option::Some(::core::stringify!(#(#types),*))),
    };
    let (text, docs) = (name.unraw().to_string(), docs::concatenate(&toolset.attributes));
    let location = names::location(name);
    let omissions = toolset
        .state
        .as_ref()
        .map_or(quote!(__webmcp::FromSource::NOTHING), |it| omissions::of_state(name.span(), it));
    let twins = omissions::with_source(|(source, _)| source.twins()).unwrap_or_default();
    quote! {
        __webmcp::ErasedToolset {
            name: #text,
            tools: &const { __webmcp::erase::<{ __TOOLS.len() }>(__TOOLS) },
            limits: __LIMITS,
            state: #erased_state,
            provided_part: #provided_part,
            describer: __webmcp::ToolsetDescriber::if_described(&const {
                __webmcp::ToolsetDescriber {
                    docs: #docs,
                    module: ::core::module_path!(),
                    version: ::core::option_env!("CARGO_PKG_VERSION"),
                    location: #location,
                    provided: #provided,
                    supplies: |id| {
                        id == ::core::any::TypeId::of::<#state>()
                            #(|| id == ::core::any::TypeId::of::<#provided_types>())*
                    },
                    max_result_bytes: #max_result_bytes,
                    ignored_keys: &[#(#ignored_keys),*],
                    state_name: ::core::any::type_name::<#state>,
                    state_schema: || #traits.schema(),
                    class: #class,
                    source: #omissions,
                    twins: &[#(#twins),*],
                }
            }),
        }
    }
}

/// A tool may be defined in another crate, so only a constant can compare it with the others.
fn checks(toolset: &Toolset, is_class: bool) -> TokenStream {
    let (server_only, is_provided) = (toolset.settings.server_only, !toolset.provided.is_empty());
    let checks = toolset.entries.iter().map(|entry| {
        let (cfgs, written) = (&entry.cfgs, entry.written());
        let tool = if entry.is_included { format!("a tool of `{written}`") } else { format!("`{written}`") };
        let [same_name, same_key, no_scopes, lent] = [
            "has the same name as an earlier tool; list it once, or give it another `name = \"..\"`",
            "has the same name in TypeScript as an earlier tool; rename its function",
            "has no `scopes`, and others here do; write those that it needs, or `scopes = []` to let anyone call it",
            "borrows the state while it waits, so in a page nothing could write meanwhile; take `Shared<Self>`, and use its `read`",
        ]
        .map(|mistake| format!("{tool} {mistake}"))
        .map(|message| quote_spanned!(entry.span()=> ::core::panic!("{}", #message)));
        quote! {
            #(#cfgs)* {
                list.advance();
                if list.repeats_name() { #same_name }
                if list.repeats_key() { #same_key }
                if list.forgets_scopes() { #no_scopes }
                if !#server_only && list.cannot_lend(#is_class, #is_provided) { #lent }
            }
        }
    });
    quote! {
        #[allow(unused_mut, unused_variables)]
        let mut list = __webmcp::ToolList::<{ 2 * __TOOLS.len() + 1 }>::new(__ENTRIES, __TOOLS);
        #(#checks;)*
    }
}

/// One condition per tool, so that the error for a tool that cannot be served names it.
fn servable(toolset: &Toolset) -> TokenStream {
    let name = &toolset.name;
    let functions: BTreeSet<_> = toolset.entries.iter().map(Entry::function).collect();
    let searches = toolset.entries.iter().enumerate().map(|(index, Entry { cfgs, .. })| {
        quote!(#(#cfgs)* { list.advance(); if !list.can_be_served() { break 'search #index; } })
    });
    let conditions = toolset.entries.iter().enumerate().map(|(index, entry)| {
        let function = entry.function();
        quote!(for<'a> __webmcp::Served<{ __FIRST_UNSERVABLE != #index }>: __webmcp::CanBeServed<tool::#function>)
    });
    quote! {
        #[cfg(not(target_family = "wasm"))]
        const _: () = {
            mod tool {
                #(pub struct #functions;)*
            }

            #[allow(unused_labels, unused_mut, unused_variables)]
            const __FIRST_UNSERVABLE: usize = 'search: {
                let mut list = __webmcp::ToolList::<0>::new(__ENTRIES, &[]);
                #(#searches)*
                usize::MAX
            };

            impl __webmcp::AllToolsAreSend for #name where #(#conditions),* {}
        };
    }
}

/// The hash keeps two toolsets of one name apart until the CLI can say where each is.
fn export(toolset: &Toolset) -> Option<TokenStream> {
    let Toolset { name, entries, settings, .. } = toolset;
    let (mut hasher, at) = (DefaultHasher::new(), name.span().unwrap());
    let file = at.local_file().and_then(|path| Some(path.file_name()?.to_owned()));
    let tools: Vec<String> = entries.iter().map(Entry::written).collect();
    (std::env::var_os("CARGO_CRATE_NAME"), file, at.line(), at.column(), tools).hash(&mut hasher);
    let ascii_name: String = name.unraw().to_string().chars().filter(char::is_ascii).collect();
    let symbol = format_ident!("__webmcp_toolset_{ascii_name}_{:08x}", hasher.finish() as u32);
    (!settings.server_only).then(|| quote!(__runtime::__export_toolset!(#symbol, #name);))
}
