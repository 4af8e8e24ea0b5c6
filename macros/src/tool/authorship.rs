//! Finds out which of a tool's errors its author worded, so that a server can hide the others.

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Attribute, Data, DeriveInput, Fields, Ident, Type};

use crate::omissions;
use crate::source::{ItemId, Source, Ty};

/// An `Authorship`. `at` is where the return type was written.
pub(super) fn expression(at: Span, output: &Type) -> TokenStream {
    let found = omissions::with_source(|(source, _)| {
        let scope = source.scope_at(at);
        let output = source.resolve(output, scope, &[]);
        let error = output.arguments.get(1).filter(|_| output.name == "Result")?;
        let crates = pointee(error).items.iter().filter_map(|&it| source.authors_crate(it));
        let crates: Vec<String> = crates.map(str::to_owned).collect();
        Some((crates, wrappers(source, error, &[])))
    });
    let (crates, wrappers) = found.flatten().unwrap_or_default();
    let wrappers = wrappers.iter().map(|Wrapper { form, causes }| quote!((#form, #causes)));
    quote!(__webmcp::Authorship { crates: &[#(#crates),*], wrappers: &[#(#wrappers),*] })
}

/// One way in which the author's error holds another library's. See the runtime's `Authorship`.
struct Wrapper {
    form: String,
    causes: usize,
}

fn pointee(ty: &Ty) -> &Ty {
    let is_pointer = matches!(&*ty.name, "Box" | "Arc" | "Rc");
    ty.arguments.first().filter(|_| is_pointer).map_or(ty, pointee)
}

/// `around` are the errors that hold this one. Where they form a cycle, it counts as another library's.
fn wrappers(source: &mut Source, error: &Ty, around: &[ItemId]) -> Vec<Wrapper> {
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
        let outer = texts(&declaration.attrs);
        let derives_debug = outer.iter().any(|it| it.contains("derive(") && it.contains("Debug"));
        let is_struct = matches!(declaration.data, Data::Struct(_));
        let is_outermost = around.is_empty() && std::ptr::eq(error, pointee(error));
        let can_count = is_outermost && is_numbered_in_order(&declaration.data);
        let around = [around, &[item]].concat();
        let bound = pointee(error).bind(&declaration.generics);
        for (index, (attributes, name, fields)) in variants.into_iter().enumerate() {
            // A backtrace may stand beside the error.
            let mut fields = fields.iter().filter(|it| !text(&it.ty).contains("Backtrace"));
            let (Some(field), None) = (fields.next(), fields.next()) else { continue };
            let inner = source.resolve(&field.ty, source.scope_of(item), &bound);
            let own = texts(attributes);
            let wording = if own.iter().any(|it| words(it)) { &own } else { &outer };
            let causes = usize::from(!is_transparent(
                wording,
                &inner,
                is_struct && is_any_error(&field.ty, &inner),
            ));
            let is_own = |it: &ItemId| source.authors_crate(*it).is_some() && !around.contains(it);
            let deeper = match pointee(&inner).items.iter().any(is_own) {
                true => wrappers(source, &inner, &around),
                false if inner.is_built_in() && causes > 0 => continue,
                false => vec![Wrapper { form: String::new(), causes: 0 }],
            };
            found.extend(deeper.into_iter().map(|Wrapper { form: rest, causes: more }| {
                let name = name.unraw();
                let form = match &field.ident {
                    _ if is_struct && rest.is_empty() => rest,
                    Some(field) if derives_debug => format!("{name} {{ {}: {rest}", field.unraw()),
                    None if derives_debug => format!("{name}({rest}"),
                    _ if can_count => format!("Discriminant({index})"),
                    _ => String::new(),
                };
                Wrapper { form, causes: causes + more }
            }));
        }
    }
    found
}

fn is_numbered_in_order(data: &Data) -> bool {
    let Data::Enum(data) = data else { return false };
    let has_cfg = |attributes: &[Attribute]| attributes.iter().any(|it| it.path().is_ident("cfg"));
    data.variants.iter().all(|it| it.discriminant.is_none() && !has_cfg(&it.attrs))
}

/// Whether a type may hold every error. Behind an import or an alias, an `Error` may be anyhow's.
fn is_any_error(written: &Type, resolved: &Ty) -> bool {
    let (written, error) = (text(written), pointee(resolved));
    let is_anothers = written.trim_end_matches('>').strip_suffix("::Error").is_some_and(|path| {
        !["anyhow", "crate", "self", "super"].iter().any(|it| path.contains(it))
    });
    match &*error.name {
        "" | "Report" => true,
        "Error" => error.items.is_empty() && !is_anothers,
        _ => false,
    }
}

fn text(tokens: &impl ToTokens) -> String {
    tokens.to_token_stream().to_string().replace(' ', "")
}

fn texts(attributes: &[Attribute]) -> Vec<String> {
    attributes.iter().filter(|it| !it.path().is_ident("doc")).map(|it| text(&it.meta)).collect()
}

/// Whether an attribute gives an error its text, as those of thiserror, snafu and derive_more do.
fn words(attribute: &str) -> bool {
    ["error(", "snafu(", "display("].iter().any(|name| attribute.contains(name))
}

/// Whether a wrapper has its field's text, and perhaps not the field as its source.
fn is_transparent(attributes: &[String], field: &Ty, is_catch_all: bool) -> bool {
    let says = |what: &str| attributes.iter().any(|it| words(it) && it.contains(what));
    // `Box<dyn Error>` resolves to a box of something without a name.
    let name = &pointee(field).name;
    let is_error =
        name.is_empty() || ["Error", "Err", "Report"].iter().any(|it| name.ends_with(it));
    let only_quotes = says(r#"("{0}")"#) || says(r#"("{_0}")"#);
    says("(transparent")
        || is_error && only_quotes
        || is_catch_all && !attributes.iter().any(|it| words(it))
}
