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
    let (state, provided) = (or_unit(toolset.state.as_ref()), or_unit(toolset.provided.as_ref()));
    let constructors = constructors(toolset);
    let tools = toolset.entries.iter().map(|entry| listed(toolset, entry));
    let (erased, unique_names, servable) =
        (erased(toolset, class), unique_names(toolset), servable(toolset));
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

            const __TOOLS: &[__webmcp::Listed] = &[#(#tools),*];
            static __ERASED: __webmcp::ErasedToolset = #erased;

            impl __runtime::Toolset for #name {
                type Provided = #provided;

                const ERASED: &'static __webmcp::ErasedToolset = &__ERASED;

                fn erased_state(&self) -> &dyn ::core::any::Any {
                    &self.0
                }
            }

            impl ::core::fmt::Debug for #name {
                fn fmt(&self, formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                    formatter.write_str(__ERASED.name)
                }
            }

            #servable
            #export
            #unique_names
        };
    }
}

fn or_unit(ty: Option<&Type>) -> TokenStream {
    ty.map_or_else(|| quote!(()), Type::to_token_stream)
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
    let (state, provided) = (or_unit(toolset.state.as_ref()), or_unit(toolset.provided.as_ref()));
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
    let cfgs = &entry.cfgs;
    let associated = entry.is_in_a_type().then(|| quote_spanned!(entry.span()=> .associated()));
    quote_spanned!(entry.span()=> #(#cfgs)* __webmcp::list::<#state, #provided, _, _, _, _>(#path #associated))
}

fn erased(toolset: &Toolset, class: Option<TokenStream>) -> TokenStream {
    let Toolset { settings, name, .. } = toolset;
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
    let provided = toolset
        .provided
        .as_ref()
        .map_or(none, |it| quote!(::core::option::Option::Some(::core::stringify!(#it))));
    let (text, docs) = (name.unraw().to_string(), docs::concatenate(&toolset.attributes));
    let location = names::location(name);
    let omissions =
        toolset.state.as_ref().map_or(quote!(&[]), |it| omissions::of_state(name.span(), it));
    quote! {
        __webmcp::ErasedToolset {
            name: #text,
            tools: &const { __webmcp::erase::<{ __TOOLS.len() }>(__TOOLS) },
            limits: __webmcp::Limits { #bytes, #depth },
            state: #erased_state,
            describer: __webmcp::ToolsetDescriber::if_described(&const {
                __webmcp::ToolsetDescriber {
                    docs: #docs,
                    module: ::core::module_path!(),
                    version: ::core::option_env!("CARGO_PKG_VERSION"),
                    location: #location,
                    provided: #provided,
                    state_name: ::core::any::type_name::<#state>,
                    state_schema: || #traits.schema(),
                    class: #class,
                    omissions: #omissions,
                }
            }),
        }
    }
}

/// A tool's name may be given in another crate, so only a constant can compare them.
fn unique_names(toolset: &Toolset) -> TokenStream {
    let slots = 2 * toolset.entries.len() + 1;
    let checks = toolset.entries.iter().map(|entry| {
        let (cfgs, written, key) = (&entry.cfgs, entry.written(), names::key(entry.function()));
        let same_name = format!(
            "`{written}` has the same name as an earlier tool; list it once, or give it another `name = \"..\"`"
        );
        let same_key = format!("`{written}` is `{key}` in TypeScript, as an earlier tool is; rename its function");
        let [same_name, same_key] = [same_name, same_key].map(|it| quote_spanned!(entry.span()=> ::core::panic!("{}", #it)));
        quote! {
            #(#cfgs)*
            if list.next_repeats_name() { #same_name } else if list.repeats_key(#key) { #same_key }
        }
    });
    quote! {
        #[allow(unused_mut, unused_variables)]
        let mut list = __webmcp::ToolList::<#slots>::new(__TOOLS);
        #(#checks)*
    }
}

/// One condition per tool, so that the error for a tool that cannot be served names it.
fn servable(toolset: &Toolset) -> TokenStream {
    let name = &toolset.name;
    let functions: BTreeSet<_> = toolset.entries.iter().map(Entry::function).collect();
    let searches = toolset.entries.iter().enumerate().map(|(index, Entry { cfgs, .. })| {
        quote!(#(#cfgs)* if !list.next_can_be_served() { break 'search #index; })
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
                let mut list = __webmcp::ToolList::<0>::new(__TOOLS);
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
