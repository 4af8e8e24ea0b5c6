//! Tells the runtime what a tool's types say in their source and schemars leaves out of their
//! schemas: limits that it drops, the tag of a struct, the fields of a flattened `Option`.

mod attributes;
mod flatten;
mod limits;
mod line;
mod needs;
mod rules;
mod types;
mod values;
mod walk;

use std::collections::{BTreeSet, HashMap};
use std::sync::{LazyLock, Mutex, PoisonError};

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Attribute, DeriveInput, Ident, Type};

use self::line::Flag;
use self::needs::Needs;
use self::walk::{Place, Walker};
use crate::source::{ItemId, Source, Ty};

/// What one type's declaration gave.
#[derive(Default)]
pub(crate) struct Found {
    /// Each with the `cfg` predicates under which it holds.
    lines: Vec<(Vec<String>, String)>,
    /// The declarations that it leads to.
    mentions: Vec<ItemId>,
    needs: Needs,
    /// How its id ends, if another type's id may be the same.
    doubtful_ids: Vec<String>,
}

/// The same for all that some types lead to.
#[derive(Default)]
struct Gathered {
    lines: BTreeSet<(Vec<String>, String)>,
    doubtful_ids: BTreeSet<String>,
}

type Known = (Source, HashMap<ItemId, Found>);

pub(crate) fn with_source<T>(work: impl FnOnce(&mut Known) -> T) -> Option<T> {
    static KNOWN: LazyLock<Option<Mutex<Known>>> =
        LazyLock::new(|| Some(Mutex::new((Source::new()?, HashMap::new()))));
    Some(work(&mut KNOWN.as_ref()?.lock().unwrap_or_else(PoisonError::into_inner)))
}

/// A `FromSource`, and what the arguments need of the call path. `at` is where the types were
/// written, and `validates` says that the tool sees to the rules of garde and validator.
pub(crate) fn of_tool(
    at: Span,
    arguments: Option<&DeriveInput>,
    validates: bool,
    output: &Type,
) -> (TokenStream, Needs) {
    let mut all = Gathered::default();
    let needs = collect(at, &mut all, |walker, place| {
        let place = &place.owned_by("(input)");
        arguments.iter().for_each(|it| walker.declaration(it, None, place));
        if validates {
            walker.flag(place, Flag::Validates);
        }
    });
    collect(at, &mut all, |walker, place| {
        let output = walker.resolve(output, place);
        let inside = |ty: &Ty, name, at| ty.arguments.get(at).filter(|_| ty.name == name).cloned();
        let value = inside(&output, "Result", 0).unwrap_or_else(|| output.clone());
        // rmcp's `Json` is sent as what it holds.
        let sent = inside(&value, "Json", 0).filter(|_| value.items.is_empty());
        walker.ty(&sent.unwrap_or(value), &place.owned_by("(output)"));
        inside(&output, "Result", 1).inspect(|error| walker.ty(error, &place.owned_by("(error)")));
    });
    (expression(all), needs)
}

pub(crate) fn of_state(at: Span, state: &Type) -> TokenStream {
    let mut all = Gathered::default();
    collect(at, &mut all, |walker, place| {
        // The app gives its own state, and can validate it.
        walker.flag(&place.owned_by("(input)"), Flag::Validates);
        let state = walker.resolve(state, place);
        ["(input)", "(output)"].iter().for_each(|owner| walker.ty(&state, &place.owned_by(owner)));
    });
    expression(all)
}

/// What callers name an argument. `rule` is the tool's `rename_all`.
pub(crate) fn key_of(argument: &Ident, attributes: &[Attribute], rule: Option<&str>) -> String {
    attributes::Attributes::of(attributes).field_key(argument, rule)
}

/// Whether a type is an `Option<Option<_>>`, behind aliases too. `None` in an editor.
pub(crate) fn is_patch(at: Span, ty: &Type) -> Option<bool> {
    with_source(|(source, _)| {
        let scope = source.scope_at(at);
        source.resolve(ty, scope, &[]).is_patch()
    })
}

pub(crate) fn is_one_flattened_struct(at: Span, arguments: &DeriveInput) -> bool {
    with_source(|(source, _)| {
        let place = Place::new(source.scope_at(at));
        Walker::new(source).is_one_flattened_struct(arguments, &place)
    }) == Some(true)
}

fn collect(
    at: Span,
    into: &mut Gathered,
    walk_roots: impl FnOnce(&mut Walker<'_>, &Place),
) -> Needs {
    let needs = with_source(|(source, known)| {
        let place = Place::new(source.scope_at(at));
        let mut walker = Walker::new(source);
        walk_roots(&mut walker, &place);
        let (mut seen, mut all) = (BTreeSet::new(), walker.found);
        while let Some(item) = all.mentions.pop() {
            if seen.insert(item) {
                let found =
                    known.entry(item).or_insert_with(|| Walker::new(source).named_type(item));
                all.lines.extend(found.lines.iter().cloned());
                all.mentions.extend(&found.mentions);
                all.needs.add(found.needs);
                into.doubtful_ids.extend(found.doubtful_ids.iter().cloned());
            }
        }
        into.lines.extend(all.lines);
        all.needs
    });
    needs.unwrap_or(Needs { is_unsure: true, ..Needs::default() })
}

fn expression(Gathered { lines, doubtful_ids }: Gathered) -> TokenStream {
    let (always, conditional): (Vec<_>, Vec<_>) =
        lines.into_iter().partition(|(cfgs, _)| cfgs.is_empty());
    let always: String = always.into_iter().map(|(_, line)| line).collect();
    let conditional = conditional.into_iter().map(|(cfgs, line)| {
        let cfgs = cfgs.iter().filter_map(|cfg| cfg.parse::<TokenStream>().ok());
        quote!(#[cfg(all(#(#cfgs),*))] #line)
    });
    quote!(__webmcp::FromSource { omissions: &[#always #(, #conditional)*], doubtful_ids: &[#(#doubtful_ids),*] })
}
