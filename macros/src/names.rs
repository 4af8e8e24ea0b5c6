//! The names that are derived from a function's own, and where it stands.

use proc_macro2::TokenStream;
use quote::{format_ident, quote_spanned};
use syn::ext::IdentExt;
use syn::{Ident, Type};

/// The constant beside a tool's function, through which `toolset!` finds its definition. The
/// name is worded for rustc's "cannot find value" error.
pub(crate) fn definition(function: &Ident) -> Ident {
    format_ident!("__webmcp_tool_attribute_on_{}", function.unraw(), span = function.span())
}

/// The tool's key in TypeScript.
pub(crate) fn key(function: &Ident) -> String {
    let name = function.unraw().to_string();
    let mut words = name.split('_').filter(|word| !word.is_empty());
    let mut key = words.next().unwrap_or(&name).to_owned();
    for word in words {
        let mut letters = word.chars();
        key.extend(letters.next().into_iter().flat_map(char::to_uppercase).chain(letters));
    }
    key
}

/// `(A, (B, ()))`, which a trait can search.
pub(crate) fn type_list<'t>(types: impl DoubleEndedIterator<Item = &'t Type>) -> TokenStream {
    types.rfold(quote::quote!(()), |rest, first| quote::quote!((#first, #rest)))
}

pub(crate) fn location(name: &Ident) -> TokenStream {
    let (file, line) = (
        quote_spanned!(name.span()=> ::core::file!()),
        quote_spanned!(name.span()=> ::core::line!()),
    );
    quote::quote!(__webmcp::Location { file: __webmcp::Cow::Borrowed(#file), line: #line })
}
