//! A `cfg` can move a field within its type's schema, or rename the type. Only rustc knows which
//! predicates hold, so such a declaration is walked once for each way in which they may fall.

use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, FieldsUnnamed};

use super::attributes::{Attributes, word};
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
        let Some(mut written) = self.declaration_at(item, ty) else { return Vec::new() };
        let mut survey = Configure::default();
        if self.source.tokens(item).any(|it| it.starts_with("cfg")) {
            survey.visit_derive_input_mut(&mut written.input);
        }
        // Without its derives, it would not be in a tool.
        let derives = written.attributes.entries.iter();
        let derives = derives.filter(|it| matches!(&*word(&it.meta), "JsonSchema" | "Deserialize"));
        let mut settled = Vec::from_iter(derives.flat_map(|it| it.cfgs.clone()));
        let mut readings = vec![written];
        for predicate in survey.deciding {
            if settled.contains(&predicate) || readings.len() >> MOST_PREDICATES > 0 {
                continue;
            }
            for at in 0..readings.len() {
                let Declaration { input, inside, .. } = &mut readings[at];
                let (mut input, off) = (input.clone(), vec![predicate.clone()]);
                let without = self.under(inside, &[format!("not({predicate})")]);
                // Another crate's feature is taken to be on, but no limit may depend on that.
                let without = without.extra_if(without.cfgs == inside.cfgs);
                *inside = self.under(inside, &off);
                Configure { off, ..Configure::default() }.visit_derive_input_mut(&mut input);
                let attributes = Attributes::of(&input.attrs);
                readings.push(Declaration { item, input, attributes, inside: without });
            }
            settled.push(predicate);
        }
        readings
    }
}
