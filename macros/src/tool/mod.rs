//! `#[webmcp_tool]`.

mod arguments;
mod ast;
mod authorship;
mod describer;
mod expand;
mod parameter;
mod run;
mod settings;
mod valid;

use proc_macro2::TokenStream;
use quote::quote;

pub(crate) use self::ast::mentions;
use crate::errors::Errors;

/// What a tool becomes, in parts that may go to different blocks.
pub(crate) struct Expansion {
    pub function: Option<TokenStream>,
    pub definition: TokenStream,
}

pub(crate) fn expand(options: TokenStream, item: TokenStream) -> TokenStream {
    if ast::is_bindgen_export(&item) {
        return item;
    }
    let mut errors = Errors::default();
    let Expansion { function, definition } = expand_parts(options, item, false, &mut errors);
    quote!(#errors #function #definition)
}

/// After a mistake the function is still emitted, with a stand-in definition, so that one mistake
/// gives one message.
pub(crate) fn expand_parts(
    options: TokenStream,
    item: TokenStream,
    is_in_impl: bool,
    errors: &mut Errors,
) -> Expansion {
    let settings = settings::Settings::parse(options, errors);
    let Some(function) = errors.keep(syn::parse2::<ast::Function>(item.clone())) else {
        return Expansion { function: Some(item), definition: TokenStream::new() };
    };
    let tool = ast::Tool::new(function, settings, is_in_impl, errors);
    valid::check(&tool, errors);
    let definition =
        if errors.is_empty() { expand::definition(&tool) } else { expand::stand_in(&tool) };
    Expansion { function: expand::function(&tool), definition }
}
