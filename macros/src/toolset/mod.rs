//! `toolset!`.

mod ast;
mod expand;
mod valid;

use proc_macro2::TokenStream;
use quote::quote;

use crate::errors::Errors;

/// `class` is an expression that describes the state, if that is a `#[wasm_bindgen]` class.
pub(crate) fn expand(input: TokenStream, class: Option<TokenStream>) -> TokenStream {
    let mut errors = Errors::default();
    let mut toolset = ast::Toolset::parse(input, &mut errors);
    toolset.iter_mut().for_each(|toolset| valid::drop_bad_entries(toolset, &mut errors));
    let items = toolset.as_ref().map(|toolset| expand::toolset(toolset, class));
    quote!(#errors #items)
}
