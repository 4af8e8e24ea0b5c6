//! `#[webmcp_tool]`.

mod arguments;
mod ast;
mod expand;
mod parameter;
mod settings;
mod valid;

use proc_macro2::TokenStream;
use quote::quote;

use crate::errors::Errors;

/// After a mistake the function is still emitted, with a stand-in definition, so that one mistake
/// gives one message.
pub(crate) fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let settings = settings::Settings::parse(options, &mut errors);
    let Some(function) = errors.keep(syn::parse2::<ast::Function>(item.clone())) else {
        return quote!(#errors #item);
    };
    let tool = ast::Tool::new(function, settings, &mut errors);
    valid::check(&tool, &mut errors);
    let function = expand::function(&tool);
    let definition =
        if errors.is_empty() { expand::definition(&tool) } else { expand::stand_in(&tool) };
    quote!(#errors #function #definition)
}
