//! The mistakes in a toolset's list that its tokens or the crate's source show.

use proc_macro2::TokenStream;
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Attribute, Type};

use super::ast::{Entry, Toolset};
use crate::errors::Errors;
use crate::omissions;
use crate::source::Source;

/// Attributes that cannot put `#[webmcp_tool]` on a function.
const INERT: [&str; 9] =
    ["doc", "cfg", "allow", "expect", "warn", "inline", "cold", "must_use", "deprecated"];

/// Reports each, and leaves it out so that rustc does not report it again.
pub(super) fn drop_bad_entries(
    Toolset { name, state, entries, .. }: &mut Toolset,
    errors: &mut Errors,
) {
    if entries.is_empty() {
        errors.add(&name, "this toolset is empty; list its tools between the braces");
    }
    entries.retain(|entry| {
        if let Some(other) = entry.cfgs.iter().find(|it| !it.path().is_ident("cfg")) {
            errors.add(other, "only `#[cfg]` goes here; write this on the tool's function");
            return false;
        }
        let mistake = if entry.is_method() && state.is_none() {
            Some(format!("`Self` is the toolset's state; write `{name}: YourState {{ .. }}`"))
        } else if entry.is_included || !entry.cfgs.is_empty() {
            None
        } else {
            omissions::with_source(|(source, _)| lacks_definition(source, entry, state.as_ref()))
                .flatten()
        };
        mistake.map(|message| errors.add(&entry.path, message)).is_none()
    });
}

/// Says why rustc would not find the hidden constant, if the source shows that for certain.
fn lacks_definition(source: &mut Source, entry: &Entry, state: Option<&Type>) -> Option<String> {
    let scope = source.scope_at(entry.span());
    let mut path = entry.path.path.clone();
    if entry.is_method() {
        let Type::Path(state) = state? else { return None };
        path.segments[0].ident = state.path.segments.last()?.ident.clone();
    }
    let item = source.value(&path, scope).filter(|&it| !source.is_in_macro(it))?;
    let (Attributes(attributes), function) = (source.parse(item)?, entry.function());
    if attributes.iter().all(|it| INERT.iter().any(|name| it.path().is_ident(name))) {
        return Some(format!("`{function}` is not a tool; write #[webmcp_tool] on it"));
    }
    let words: Vec<_> = path.segments.iter().map(|it| it.ident.unraw().to_string()).collect();
    let module = source.module_path(item);
    let module = match module.split_once("::") {
        _ if !source.is_in_own_crate(source.scope_of(item)) => module,
        Some((_, inner)) => format!("crate::{inner}"),
        None => "crate".to_owned(),
    };
    source.is_imported_alone(&words, scope).then(|| {
        format!(
            "a `use` of `{function}` alone leaves the tool's definition behind; list it by its \
             module, `{module}`, or import that module's items with `*`"
        )
    })
}

/// Those at the start of an item.
struct Attributes(Vec<Attribute>);

impl Parse for Attributes {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let attributes = Attribute::parse_outer(input)?;
        input.parse::<TokenStream>()?;
        Ok(Self(attributes))
    }
}
