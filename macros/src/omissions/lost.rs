//! Where the walk cannot follow a type, it says so, and lists what may have been dropped there.
//! The runtime stops if any of that would change the schema.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use super::attributes::Attributes;
use super::line::Omitted;
use super::place::Place;
use super::types::declared_fields;
use super::walk::Walker;
use crate::source::Ty;

/// How the owner begins of what a type omits when it is written at a place that is not known.
pub(super) const UNPLACED: &str = "(unplaced)";

impl Walker<'_> {
    pub fn note_if_lost(&mut self, ty: &Ty, place: &Place) {
        if !ty.arguments.is_empty() && !self.has_known_layout(ty) {
            // A container can hold only what its own arguments omit.
            let hash = BuildHasherDefault::<DefaultHasher>::new().hash_one(&ty.arguments);
            let suspects = &format!("{UNPLACED}{hash:016x}");
            let unplaced =
                Place { cfgs: place.cfgs.clone(), ..Place::default().owned_by(suspects) };
            ty.arguments.iter().for_each(|it| self.ty(it, &unplaced));
            self.note(place, Omitted::Lost { suspects, is_inline: false });
        }
        if ty.is_unknown {
            self.note(place, Omitted::Lost { suspects: UNPLACED, is_inline: place.is_inline });
        }
        // A key's schema does not show its type, so any limited newtype could be the one.
        let is_bound = place.bound.iter().all(|it| it.1 != Ty::default());
        if place.is_key
            && ty.is_unknown
            && ty.name.is_empty()
            && is_bound
            && self.has_limited_newtype()
        {
            let message = "schemars drops the limits of a map's key, and this key's type cannot be \
                           found in the source";
            let map = Place { is_extra: false, ..place.clone() };
            self.refuse(&map, message, "write the key type's own name");
        }
    }

    fn has_known_layout(&self, ty: &Ty) -> bool {
        let is_derived = |&item: &_| {
            self.source.is_in_macro(item) || self.source.tokens(item).any(|it| it == "JsonSchema")
        };
        match &ty.items[..] {
            [] => ty.is_standard() || ty.is_map() || ty.is_set(),
            items => items.iter().all(is_derived),
        }
    }

    fn has_limited_newtype(&mut self) -> bool {
        let items = Vec::from_iter(self.source.types_with_omissions());
        items.into_iter().filter_map(|it| self.declaration_at(it, &Ty::default())).any(|it| {
            let [field] = Vec::from_iter(declared_fields(&it.input))[..] else { return false };
            (field.ident.is_none() || it.attributes.has("transparent"))
                && self.has_binding_limit(&Attributes::of(&field.attrs), &it.inside)
        })
    }
}
