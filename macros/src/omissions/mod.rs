//! Tells the runtime what a tool's types say in their source and schemars leaves out of their
//! schemas: limits that it drops, the tag of a struct, the fields of a flattened `Option`.

mod attributes;
mod conditions;
mod declaration;
mod flatten;
mod ids;
mod instances;
mod limits;
mod line;
mod lost;
mod needs;
mod place;
mod rules;
mod types;
mod values;
mod walk;

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::{LazyLock, Mutex, PoisonError};

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Attribute, DeriveInput, Ident, Type};

use self::line::Flag;
use self::needs::Needs;
use self::place::Place;
use self::walk::Walker;
use crate::source::{ItemId, Source, Ty};

/// What a walk gave.
#[derive(Default)]
pub(crate) struct Found {
    /// Each with the `cfg` predicates under which it holds.
    lines: Vec<(Vec<String>, String)>,
    /// The declarations that it leads to.
    mentions: Vec<ItemId>,
    /// It also leads to a type that cannot be read.
    has_unread: bool,
    needs: Needs,
    /// How its id ends, if another type's id may be the same.
    doubtful_ids: Vec<String>,
    /// Of the one type that was walked, if that has a schema of its own. Each has its predicates.
    ids: Vec<(String, Vec<String>)>,
    /// The uses of generic types.
    uses: Vec<Ty>,
}

impl Found {
    fn add(&mut self, other: &Self) {
        self.lines.extend_from_slice(&other.lines);
        self.mentions.extend_from_slice(&other.mentions);
        self.has_unread |= other.has_unread;
        self.needs.add(other.needs);
        self.doubtful_ids.extend_from_slice(&other.doubtful_ids);
        self.uses.extend_from_slice(&other.uses);
    }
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
    let input = |walker: &mut Walker<'_>, place: &Place| {
        for (arguments, place) in
            arguments.map_or_default(|it| walker.configured(it.clone(), place))
        {
            walker.declaration(&arguments, None, &place);
        }
        if validates {
            walker.flag(place, Flag::Validates);
        }
    };
    gather(at, input, |walker, place| {
        let output = walker.resolve(output, place);
        let inside = |ty: &Ty, name, at| ty.arguments.get(at).filter(|_| ty.name == name).cloned();
        let value = inside(&output, "Result", 0).unwrap_or_else(|| output.clone());
        // rmcp's `Json` is sent as what it holds.
        let sent = inside(&value, "Json", 0).filter(|_| value.items.is_empty());
        walker.ty(&sent.unwrap_or(value), place);
        inside(&output, "Result", 1).inspect(|error| walker.ty(error, &place.owned_by("(error)")));
    })
}

pub(crate) fn of_state(at: Span, state: &Type) -> TokenStream {
    let input = |walker: &mut Walker<'_>, place: &Place| {
        // The app gives its own state, and can validate it.
        walker.flag(place, Flag::Validates);
        walker.written_type(state, place);
    };
    gather(at, input, |walker, place| walker.written_type(state, place)).0
}

/// What callers name an argument. `rule` is the tool's `rename_all`.
pub(crate) fn key_of(argument: &Ident, attributes: &[Attribute], rule: Option<&str>) -> String {
    attributes::Attributes::of(attributes).field_key(argument, attributes::rename_rule(rule))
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

/// Walks an input and an output, and all that they lead to. The needs are those of the input.
fn gather(
    at: Span,
    input: impl FnOnce(&mut Walker<'_>, &Place),
    output: impl FnOnce(&mut Walker<'_>, &Place),
) -> (TokenStream, Needs) {
    let gathered = with_source(|(source, known)| {
        let (place, mut seen) = (Place::new(source.scope_at(at)), HashSet::new());
        let mut walker = Walker::new(source);
        input(&mut walker, &place.owned_by("(input)"));
        walker.follow_exact_mentions(known, &mut seen);
        let certain = seen.clone();
        walker.follow_mentions(known, &mut seen);
        walker.refuse_shared_ids(known, &seen, &certain, &place.owned_by("(input)"));
        let needs = walker.found.needs;
        output(&mut walker, &place.owned_by("(output)"));
        walker.follow_mentions(known, &mut seen);
        (walker.found, needs)
    });
    let (found, needs) =
        gathered.unwrap_or((Found::default(), Needs { is_unsure: true, ..Needs::default() }));
    (expression(found), needs)
}

fn expression(Found { lines, doubtful_ids, .. }: Found) -> TokenStream {
    let (always, conditional): (Vec<_>, Vec<_>) =
        BTreeSet::from_iter(lines).into_iter().partition(|(cfgs, _)| cfgs.is_empty());
    let doubtful_ids = BTreeSet::from_iter(doubtful_ids);
    let always: String = always.into_iter().map(|(_, line)| line).collect();
    let conditional = conditional.into_iter().map(|(cfgs, line)| {
        let cfgs = cfgs.iter().filter_map(|cfg| cfg.parse::<TokenStream>().ok());
        quote!(#[cfg(all(#(#cfgs),*))] #line)
    });
    quote!(__webmcp::FromSource { omissions: &[#always #(, #conditional)*], doubtful_ids: &[#(#doubtful_ids),*] })
}
