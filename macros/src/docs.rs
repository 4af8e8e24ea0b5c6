//! Doc comments as one constant string.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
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
    let lines = lines(attributes).map(|line| match line {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => {
            without_margin(&text.value()).into_token_stream()
        }
        other => other.to_token_stream(),
    });
    quote!(::core::concat!(#(#lines, "\n"),*))
}

/// Drops the column of stars down the side of a `/** .. */` comment, as rustdoc does.
fn without_margin(comment: &str) -> String {
    let Some((first, rest)) = comment.trim_end().split_once('\n') else {
        return comment.to_owned();
    };
    let unstarred = rest.lines().map(|line| line.trim_start().strip_prefix('*'));
    match unstarred.collect::<Option<Vec<_>>>() {
        Some(lines) => format!("{first}\n{}", lines.join("\n")),
        None => comment.to_owned(),
    }
}
