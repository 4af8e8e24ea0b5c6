//! How serde shares an object's keys among its fields and flattened members.

use syn::{Data, DataStruct, DeriveInput, Fields};

use super::attributes::{Attributes, word};
use super::line::Omitted;
use super::place::Place;
use super::types::declared_fields;
use super::walk::Walker;
use crate::source::Ty;

/// In case definitions form a cycle.
const DEEPEST: usize = 8;

const UNFLATTEN: &str = "remove `#[serde(flatten)]` from one of them, so that it is a named field";

/// What some fields do with the keys.
#[derive(Default)]
pub(super) struct Claims {
    /// Each with whether it may be left out.
    keys: Vec<(String, bool)>,
    /// One takes every key that is left.
    has_map: bool,
    /// One reads its keys and leaves them for the next.
    leaves_keys: bool,
    /// One is a flattened `Option` or enum, which may be absent.
    has_choice: bool,
}

impl Walker<'_> {
    /// serde gives a key to the first field that asks for it.
    pub fn claim(&mut self, earlier: &mut Claims, key: &str, place: &Place) {
        if earlier.keys.iter().any(|known| known.0 == key) {
            let message = "two fields have this key once flattened, and serde fills only the first";
            self.refuse(&place.at_field(key), message, &format!("rename one, or {UNFLATTEN}"));
        }
        earlier.keys.push((key.to_owned(), false));
    }

    pub fn flattened(
        &mut self,
        ty: &Ty,
        field: &Attributes,
        outer: &Attributes,
        earlier: &mut Claims,
        place: &Place,
    ) {
        if self.has_binding_limit(field, place) {
            let fix = "check the rule in the tool, or remove `#[serde(flatten)]`";
            self.refuse(place, "a limit on a flattened field is not enforced", fix);
        }
        self.unenforced(field, place);
        let own = self.claims(ty, DEEPEST);
        if own.leaves_keys && !own.has_map && outer.for_serde().has("deny_unknown_fields") {
            let fix = "remove `#[serde(deny_unknown_fields)]`; unknown keys are refused without it";
            self.refuse(place, "serde takes a flattened member's keys for unknown fields", fix);
        }
        if field.cfgs.is_empty() && !field.is_skipped() {
            if earlier.has_map || earlier.leaves_keys && own.has_map {
                let message = "serde would also put another flattened member's keys in the map";
                self.refuse(place, message, UNFLATTEN);
            }
            (earlier.has_map, earlier.leaves_keys) =
                (own.has_map, earlier.leaves_keys || own.leaves_keys);
            if !own.leaves_keys {
                own.keys.iter().for_each(|(key, _)| self.claim(earlier, key, place));
            }
        }
        if !ty.is("Option") || field.has("required") {
            return;
        }
        if own.has_choice {
            let message = "a flattened `Option` holds a flattened `Option` or enum, and serde does \
                           not say which of them it drops";
            self.refuse(place, message, UNFLATTEN);
        }
        self.note(place, Omitted::Group(&own.keys));
    }

    /// Whether a tool's arguments are the fields of one struct, which serde can read without a buffer.
    pub fn is_one_flattened_struct(&mut self, arguments: &DeriveInput, place: &Place) -> bool {
        let [only] = Vec::from_iter(declared_fields(arguments))[..] else { return false };
        let attributes = Attributes::of(&only.attrs).for_serde();
        let words = Vec::from_iter(attributes.entries.iter().map(|it| word(&it.meta)));
        if words != ["flatten"] || only.attrs.iter().any(|it| word(&it.meta).starts_with("cfg")) {
            return false;
        }
        let ty = self.resolve(&only.ty, place);
        let ty = ty.arguments.first().filter(|_| ty.is("Box")).unwrap_or(&ty);
        self.declaration_of(ty).is_some_and(|it| {
            matches!(it.input.data, Data::Struct(DataStruct { fields: Fields::Named(_), .. }))
                && !it.attributes.has("transparent")
        })
    }

    /// Of a type that is flattened.
    fn claims(&mut self, ty: &Ty, depth: usize) -> Claims {
        let has_map = ty.bare().is_map() || ty.bare().is("Value");
        let mut claims = Claims { has_map, leaves_keys: has_map, ..Claims::default() };
        if let Some(declared) = self.declaration_of(ty.bare()).filter(|_| depth > 0)
            && let Some(read) =
                ["from", "try_from"].iter().find_map(|it| declared.attributes.ty(it))
        {
            let read = self.resolve(&read, &declared.inside);
            return self.claims(&read, depth - 1);
        }
        let Some(declared) = self.plain_declaration_of(ty.bare()).filter(|_| depth > 0) else {
            return claims;
        };
        let outer = &declared.attributes;
        let Data::Struct(data) = &declared.input.data else {
            claims.leaves_keys = outer.has_any(&["tag", "untagged"]) && !outer.has("content");
            return claims;
        };
        for field in &data.fields {
            let attributes = Attributes::of(&field.attrs);
            match &field.ident {
                _ if attributes.is_skipped() => {}
                Some(ident) if !attributes.has("flatten") && !outer.has("transparent") => {
                    let key = attributes.field_key(ident, outer.rule("rename_all"));
                    if claims.keys.iter().all(|known| known.0 != key) {
                        claims.keys.push((key, attributes.has("default") || outer.has("default")));
                    }
                }
                _ => {
                    let ty = self.resolve(&field.ty, &declared.inside);
                    let inner = self.claims(&ty, depth - 1);
                    let is_enum = self
                        .declaration_of(ty.bare())
                        .is_some_and(|it| matches!(it.input.data, Data::Enum(_)));
                    claims.keys.extend(inner.keys);
                    claims.has_choice |= inner.has_choice
                        || attributes.has("flatten") && (is_enum || ty.is("Option"));
                    claims.has_map |= inner.has_map;
                    claims.leaves_keys |= inner.leaves_keys || attributes.has("flatten");
                }
            }
        }
        claims
    }
}
