//! A `cfg` can move a field within its type's schema, or rename the type. Only rustc knows which
//! predicates hold, so such a declaration is walked once for each way in which they may fall.

use std::collections::HashSet;

use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, DeriveInput, FieldsUnnamed};

use super::attributes::{Attributes, word};
use super::place::Place;
use super::types::Declaration;
use super::walk::Walker;
use crate::source::{ItemId, Ty};

/// The attributes that decide where a field is.
const LAYOUT: &str = "rename rename_all rename_all_fields skip skip_deserializing flatten tag \
    content untagged transparent inline with schema_with from try_from";

/// Each predicate doubles the walks.
const MOST_PREDICATES: usize = 8;

/// Removes what the predicates in `off` guard, and lists those that decide a layout.
#[derive(Default)]
struct Configure {
    off: Vec<String>,
    deciding: Vec<String>,
}

impl Configure {
    fn holds(&self, cfgs: &[String]) -> bool {
        !cfgs.iter().any(|it| self.off.contains(it))
    }
}

impl VisitMut for Configure {
    fn visit_attributes_mut(&mut self, attributes: &mut Vec<Attribute>) {
        attributes.retain(|attribute| {
            let entries = Attributes::of(std::slice::from_ref(attribute)).entries;
            let is_layout = |name: String| LAYOUT.split(' ').any(|it| it == name);
            let deciding = entries.iter().filter(|it| is_layout(word(&it.meta)));
            self.deciding.extend(deciding.flat_map(|it| it.cfgs.clone()));
            entries.iter().all(|it| self.holds(&it.cfgs))
        });
    }

    fn visit_fields_unnamed_mut(&mut self, fields: &mut FieldsUnnamed) {
        for field in std::mem::take(&mut fields.unnamed) {
            let cfgs = Attributes::of(&field.attrs).cfgs;
            fields.unnamed.extend(self.holds(&cfgs).then_some(field));
            self.deciding.extend(cfgs);
        }
        visit_mut::visit_fields_unnamed_mut(self, fields);
    }
}

impl Walker<'_> {
    /// Each has its predicates in its place. There is none if the item cannot be read.
    pub fn readings(&self, item: ItemId, ty: &Ty) -> Vec<Declaration> {
        let Some(written) = self.declaration_at(item, ty) else { return Vec::new() };
        if !self.source.tokens(item).any(|it| it.starts_with("cfg")) {
            return vec![written];
        }
        let declared = |(input, inside): (DeriveInput, _)| Declaration {
            item,
            attributes: Attributes::of(&input.attrs),
            input,
            inside,
        };
        self.configured(written.input, &written.inside).into_iter().map(declared).collect()
    }

    pub fn configured(&self, mut input: DeriveInput, place: &Place) -> Vec<(DeriveInput, Place)> {
        let mut survey = Configure::default();
        survey.visit_derive_input_mut(&mut input);
        // Without its derives, it would not be in a tool.
        let derives = Attributes::of(&input.attrs).entries.into_iter();
        let derives = derives.filter(|it| matches!(&*word(&it.meta), "JsonSchema" | "Deserialize"));
        let mut settled = HashSet::<_>::from_iter(derives.flat_map(|it| it.cfgs));
        let mut predicates = survey.deciding;
        predicates.retain(|it| settled.insert(it.clone()));
        let is_settled = predicates.len() <= MOST_PREDICATES;
        let mut readings =
            vec![(input, if is_settled { place.clone() } else { place.unsettled() })];
        for predicate in predicates.into_iter().take(MOST_PREDICATES) {
            for at in 0..readings.len() {
                let (input, inside) = &mut readings[at];
                let (mut input, off) = (input.clone(), vec![predicate.clone()]);
                let without = self.under(inside, &[format!("not({predicate})")]);
                // Another crate's feature is taken to be on, but no limit may depend on that.
                let without = without.extra_if(without.cfgs == inside.cfgs);
                *inside = self.under(inside, &off);
                Configure { off, ..Configure::default() }.visit_derive_input_mut(&mut input);
                readings.push((input, without));
            }
        }
        readings
    }
}
