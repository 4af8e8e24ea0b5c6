//! Doc comments as one constant string.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, Expr, ExprLit, Lit, Meta};

fn lines(attributes: &[Attribute]) -> impl Iterator<Item = &Expr> {
    attributes.iter().filter_map(|attribute| match &attribute.meta {
        Meta::NameValue(doc) if doc.path.is_ident("doc") => Some(&doc.value),
        _ => None,
    })
}

pub(crate) fn are_blank(attributes: &[Attribute]) -> bool {
    lines(attributes).all(|line| {
        matches!(line, Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) if text.value().trim().is_empty())
    })
}

/// `concat!` lets a line be `include_str!(..)` or any other macro.
pub(crate) fn concatenate(attributes: &[Attribute]) -> TokenStream {
    let lines = lines(attributes);
    quote!(::core::concat!(#(#lines, "\n"),*))
}
