//! Finds out which of a tool's errors its author worded, so that a server can hide the others.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Attribute, Data, DeriveInput, Fields, Ident, Type};

use crate::omissions;
use crate::source::{Source, Ty};

/// Errors are followed through this many wrappers, in case they form a cycle.
const DEEPEST: usize = 8;

/// An `Authorship`. `at` is where the return type was written.
pub(super) fn expression(at: Span, output: &Type) -> TokenStream {
    let found = omissions::with_source(|(source, _)| {
        let scope = source.scope_at(at);
        let output = source.resolve(output, scope, &[]);
        let error = output.arguments.get(1).filter(|_| output.name == "Result");
        let transparent = error.map(|error| transparent(source, error, DEEPEST));
        (source.authors_crates().to_vec(), transparent.unwrap_or_default())
    });
    let (crates, transparent) = found.unwrap_or_default();
    quote!(__webmcp::Authorship { crates: &[#(#crates),*], transparent: &[#(#transparent),*] })
}

fn pointee(ty: &Ty) -> &Ty {
    let is_pointer = matches!(&*ty.name, "Box" | "Arc" | "Rc");
    ty.arguments.first().filter(|_| is_pointer).map_or(ty, pointee)
}

/// How the derived `Debug` form begins, for each variant that only shows another library's error.
fn transparent(source: &mut Source, error: &Ty, depth: usize) -> Vec<String> {
    let mut found = Vec::new();
    for &item in &pointee(error).items {
        let Some(declaration) = source.parse::<DeriveInput>(item) else { continue };
        let variants: Vec<(&[Attribute], &Ident, &Fields)> = match &declaration.data {
            Data::Enum(data) => {
                data.variants.iter().map(|it| (&*it.attrs, &it.ident, &it.fields)).collect()
            }
            Data::Struct(data) => vec![(&declaration.attrs, &declaration.ident, &data.fields)],
            Data::Union(_) => continue,
        };
        for (attributes, name, fields) in variants {
            let is_transparent = |it: &Attribute| {
                it.meta.to_token_stream().to_string().replace(' ', "") == "error(transparent)"
            };
            let Some(field) = fields.iter().find(|_| attributes.iter().any(is_transparent)) else {
                continue;
            };
            let opening = match &field.ident {
                Some(field) => format!("{} {{ {}: ", name.unraw(), field.unraw()),
                None => format!("{}(", name.unraw()),
            };
            let bound = pointee(error).bind(&declaration.generics);
            let inner = source.resolve(&field.ty, source.scope_of(item), &bound);
            if depth > 0 && pointee(&inner).items.iter().any(|&it| source.is_the_authors(it)) {
                let deeper = transparent(source, &inner, depth - 1);
                found.extend(deeper.into_iter().map(|rest| format!("{opening}{rest}")));
            } else {
                found.push(opening);
            }
        }
    }
    found
}
