//! `toolset!`.

mod ast;
mod expand;

use proc_macro2::TokenStream;
use quote::quote;

use crate::errors::Errors;

pub(crate) fn expand(input: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let toolset = ast::Toolset::parse(input, &mut errors);
    let items = toolset.as_ref().map(expand::toolset);
    quote!(#errors #items)
}
