//! schemars gives every type with one id the schema of the first that it meets.

use std::collections::{HashMap, HashSet};

use super::Found;
use super::instances::is_in_id;
use super::place::Place;
use super::walk::Walker;
use crate::source::{ItemId, Ty};

impl Walker<'_> {
    /// The input surely has those of `seen` that are `certain`, and may have the others.
    pub fn refuse_shared_ids(
        &mut self,
        known: &HashMap<ItemId, Found>,
        seen: &HashSet<ItemId>,
        certain: &HashSet<ItemId>,
        place: &Place,
    ) {
        if self.found.doubtful_ids.is_empty() {
            return;
        }
        let ids = seen
            .iter()
            .flat_map(|&item| known[&item].ids.iter().map(move |(id, cfgs)| (id, cfgs, item)));
        let mut ids = Vec::from_iter(ids);
        ids.sort_unstable();
        for same in ids.chunk_by(|a, b| a.0 == b.0) {
            for (at, &(id, cfgs, item)) in same.iter().enumerate() {
                for &(_, other_cfgs, other) in &same[..at] {
                    if (certain.contains(&item) || certain.contains(&other))
                        && self.are_different(item, other)
                        && self.may_have_same_arguments(item, other)
                    {
                        let message = format!("schemars takes two different types for one, `{id}`");
                        let fix =
                            "give one of them another name with `#[schemars(rename = \"..\")]`";
                        let cfgs = [&cfgs[..], other_cfgs].concat();
                        self.refuse(&Place { cfgs, ..place.clone() }, &message, fix);
                    }
                }
            }
        }
    }

    /// Types that are declared with one name are in different files, of which a `cfg` picks one.
    fn are_different(&self, a: ItemId, b: ItemId) -> bool {
        let words = |item| {
            let tokens = self.source.tokens(item);
            tokens.skip_while(|it| !matches!(*it, "struct" | "enum")).skip(1)
        };
        words(a).next() != words(b).next() && words(a).skip(1).ne(words(b).skip(1))
    }

    /// An id has its type's arguments in it. Only a lone one is compared, since it may leave some out.
    fn may_have_same_arguments(&self, a: ItemId, b: ItemId) -> bool {
        let names = |item| {
            let uses = self.found.uses.iter().filter(|it| it.items.contains(&item));
            let shown = |ty: &Ty| match &ty.arguments[..] {
                [only] => self.name_in_id(item, ty, only.bare()),
                _ => None,
            };
            uses.map(shown).collect::<Option<HashSet<_>>>().filter(|it| !it.is_empty())
        };
        names(a).zip(names(b)).is_none_or(|(a, b)| !a.is_disjoint(&b))
    }

    /// `None` if a type of another name may give the same id.
    fn name_in_id(&self, item: ItemId, ty: &Ty, argument: &Ty) -> Option<String> {
        let generic = self.declaration_at(item, ty)?;
        let is_plain = argument.is_built_in() && argument.arguments.is_empty()
            || self.declaration_of(argument).is_some_and(|it| {
                it.attributes.derives("JsonSchema")
                    && !it.attributes.has_any(&["rename", "remote", "transparent", "with"])
            });
        let name = if argument.is("str") { "String" } else { &argument.name };
        (is_plain && is_in_id(&generic.inside.bound.first()?.0, &generic)).then(|| name.to_owned())
    }
}
