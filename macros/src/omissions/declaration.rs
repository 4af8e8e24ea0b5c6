//! Walks the variants and fields of one declaration.

use syn::{Data, DataEnum, DeriveInput, Fields, Ident};

use super::attributes::Attributes;
use super::flatten::Claims;
use super::line::{Flag, Omitted, Step};
use super::lost::UNPLACED;
use super::place::Place;
use super::types::declared_fields;
use super::values::Inherited;
use super::walk::Walker;
use crate::source::{ItemId, Ty};

/// The attributes under which serde may have a choice, or a schema may take keys that it does not name.
const AUDITED: [&str; 7] =
    ["untagged", "flatten", "with", "deserialize_with", "schema_with", "extend", "transform"];

impl Walker<'_> {
    /// Without an `item` it is the struct of a tool's arguments.
    pub fn declaration(&mut self, declared: &DeriveInput, item: Option<ItemId>, place: &Place) {
        let attributes = Attributes::of(&declared.attrs);
        let is_converted = place.is_converted || attributes.has_any(&["try_from", "remote"]);
        let place = self.under(place, &attributes.cfgs);
        let place = &Place { is_parameter: item.is_none(), is_converted, ..place };
        let [has_schema, is_read, is_written] = ["JsonSchema", "Deserialize", "Serialize"]
            .map(|name| item.is_none_or(|item| self.derives(&attributes, item, name)));
        // The derive may have been imported under another name.
        let has_limits = declared_fields(declared)
            .any(|it| it.attrs.iter().any(|it| it.path().is_ident("schemars")));
        let is_direct = item.is_none() && self.is_one_flattened_struct(declared, place);
        self.found.needs.is_unsure |=
            may_swallow(declared) && !is_direct || !has_schema || !is_read;
        self.found.needs.buffers |= attributes.has("tag") && !attributes.has("content");
        self.found.needs.validates |= attributes.has("try_from");
        self.found.needs.has_forms |= matches!(declared.data, Data::Enum(_));
        attributes.text("rename").inspect(|name| self.found.needs.add_name(name));
        if let Data::Enum(data) = &declared.data
            && attributes.derives("JsonSchema_repr")
        {
            self.numbered(data, place);
        }
        if !(has_schema || has_limits) || attributes.has("schema_with") {
            for field in declared_fields(declared) {
                self.resolve_and_mention(&field.ty, place);
                self.unenforced(&Attributes::of(&field.attrs), place);
            }
            let name = declared.ident.to_string();
            let method = item.and_then(|it| self.method(&name, "json_schema", it));
            return self.own_schema(method, &attributes, place);
        }
        if !is_read {
            self.flag(place, Flag::OwnReader);
        }
        if let (Data::Struct(_), Some(key)) = (&declared.data, attributes.text("tag")) {
            let renamed = attributes.for_serde().text_for("rename", "serialize");
            let name = renamed.unwrap_or_else(|| declared.ident.to_string());
            self.note(place, Omitted::StructTag(&key, &name));
        }
        self.limits(&attributes, &Ty::default(), place);
        attributes.ty("into").iter().for_each(|into| _ = self.resolve_and_mention(into, place));
        if let Some(read) = ["with", "from", "try_from"].iter().find_map(|name| attributes.ty(name))
        {
            let read = self.resolve(&read, place);
            self.ty(&read, &place.inline());
            let is_also_written = is_written && !attributes.has_any(&["into", "with"]);
            return self.converted_fields(declared, &read, is_also_written, place);
        }
        match &declared.data {
            Data::Struct(data) => {
                let defaults = &item
                    .map_or(Inherited::Nothing, |it| self.inherited(declared, it, &attributes));
                self.fields(&data.fields, &attributes, "rename_all", defaults, place);
            }
            Data::Enum(data) => self.variants(data, &attributes, place),
            Data::Union(_) => {}
        }
    }

    /// A function that writes a schema may hand the job to any type that it names.
    fn own_schema(&mut self, method: Option<ItemId>, attributes: &Attributes, place: &Place) {
        let path = attributes.text("schema_with");
        let function = path.and_then(|it| self.function(&it, place.scope)).or(method);
        for ty in function.map(|it| self.source.types_in(it)).unwrap_or_default() {
            self.ty(&ty, &place.inline());
        }
        if !place.bound.is_empty() {
            self.note(place, Omitted::Lost { suspects: UNPLACED, is_inline: false });
        }
        self.flag(place, Flag::OwnSchema);
    }

    /// schemars lists an enum's numbers in order, without the variants that a `cfg` leaves out.
    fn numbered(&mut self, data: &DataEnum, place: &Place) {
        for with_conditional in [true, false] {
            let names = data.variants.iter().filter_map(|variant| {
                let (Attributes { docs, cfgs, .. }, name) =
                    (Attributes::of(&variant.attrs), &variant.ident);
                let text =
                    if docs.is_empty() { name.to_string() } else { format!("{name}. {docs}") };
                (with_conditional || cfgs.is_empty()).then_some(text)
            });
            self.note(place, Omitted::Numbered(names.collect()));
        }
    }

    fn aliases(&mut self, name: &str, attributes: &Attributes, place: &Place) {
        self.found.needs.add_name(name);
        for alias in attributes.aliases() {
            self.found.needs.has_forms = true;
            self.note(&self.under(place, &attributes.cfgs), Omitted::Alias(name, &alias));
        }
    }

    fn variants(&mut self, data: &DataEnum, outer: &Attributes, place: &Place) {
        for variant in &data.variants {
            let attributes = Attributes::of(&variant.attrs);
            let name = attributes.variant_name(&variant.ident, outer);
            let tagged = |key: &str| place.at(Step::Tag(key.to_owned(), name.clone()));
            let is_untagged = outer.has("untagged") || attributes.has("untagged");
            if !is_untagged {
                let tag = outer.text("tag").map(|key| tagged(&key).at_field(&key));
                self.aliases(&name, &attributes, tag.as_ref().unwrap_or(place));
            }
            let inner = match (outer.text("tag"), outer.text("content")) {
                _ if is_untagged => place.at(Step::Untagged(name.clone())),
                (Some(key), Some(content)) => tagged(&key).at_field(&content),
                (Some(key), None) => tagged(&key).flattened(),
                (None, _) => place.at_field(&name),
            };
            let inner = self.under(&inner, &attributes.cfgs);
            if let Some(with) = attributes.ty("with") {
                self.written_type(&with, &inner);
            } else if attributes.has("schema_with") {
                self.own_schema(None, &attributes, &inner);
            } else {
                let (renamer, rule) = match attributes.has("rename_all") {
                    true => (&attributes, "rename_all"),
                    false => (outer, "rename_all_fields"),
                };
                self.fields(&variant.fields, renamer, rule, &Inherited::Nothing, &inner);
            }
        }
    }

    /// `rule` names the attribute of `outer` that renames them.
    fn fields(
        &mut self,
        fields: &Fields,
        outer: &Attributes,
        rule: &str,
        defaults: &Inherited,
        place: &Place,
    ) {
        let mut claims = Claims::default();
        for (at, field) in fields.iter().enumerate() {
            let attributes = Attributes::of(&field.attrs);
            let place = &self.under(place, &attributes.cfgs);
            let declared = self.resolve_and_mention(&field.ty, place);
            let ty = attributes
                .ty("with")
                .map_or_else(|| declared.clone(), |with| self.resolve(&with, place));
            let inner = match &field.ident {
                _ if attributes.has("skip") => continue,
                _ if outer.has("transparent") || field.ident.is_none() && fields.len() == 1 => {
                    place.clone()
                }
                None => place.at(index(fields, at)),
                Some(_) if attributes.has("flatten") => {
                    self.flattened(&ty, &attributes, outer, &mut claims, place);
                    self.ty(&ty, &place.flattened());
                    continue;
                }
                Some(ident) => {
                    let key = self.key(ident, &attributes, outer, rule, place);
                    self.aliases(&key, &attributes, place);
                    self.default((ident, &key), &declared, &attributes, defaults, place);
                    if attributes.cfgs.is_empty() && !attributes.is_skipped() {
                        self.claim(&mut claims, &key, place);
                    }
                    place.at_field(&key)
                }
            };
            self.reading(&declared, &attributes, &inner);
            self.field(&ty, &attributes, &inner);
        }
    }

    /// Refuses a field whose key in the schema is not one that serde reads.
    fn key(
        &mut self,
        ident: &Ident,
        field: &Attributes,
        outer: &Attributes,
        rule: &str,
        place: &Place,
    ) -> String {
        let key = field.field_key(ident, outer.rule(rule));
        let read = field.for_serde().field_key(ident, outer.for_serde().rule(rule));
        if key != read && field.aliases().all(|it| it != key) && !field.is_skipped() {
            let fix = "give it the same name for serde and for schemars";
            self.refuse(&place.at_field(&key), &format!("serde reads this field as `{read}`"), fix);
        }
        key
    }

    /// What a field's Rust type and reader say, whatever schema it is given.
    fn reading(&mut self, declared: &Ty, attributes: &Attributes, place: &Place) {
        self.found.needs.may_have_secrets |=
            attributes.has("skip_serializing") || declared.is_secret();
        let has_reader = attributes.for_serde().has_any(&["with", "deserialize_with"]);
        for (holds, flag) in [
            (has_reader || attributes.is_adapted(), Flag::FieldReader),
            (declared.is_patch(), Flag::Patch),
            (declared.is_secret(), Flag::Secret),
        ] {
            if holds {
                self.flag(place, flag);
            }
        }
        if attributes.foreign.contains("DisplayFromStr")
            && !attributes.foreign.contains("PickFirst")
        {
            self.quoted_number(declared, place);
        }
    }

    fn field(&mut self, ty: &Ty, attributes: &Attributes, place: &Place) {
        if attributes.is_adapted() {
            if attributes.foreign.contains("DefaultOn") && self.has_binding_limit(attributes, place)
            {
                let message = "serde_with may give this field a default that breaks its limits";
                self.refuse(place, message, "take an `Option`, or check the rule in the tool");
            }
            self.flag(place, Flag::Attempts);
            // Whatever it is sent as, a `range` on it is about a number.
            let limited = if ty.bare().is_list() { ty } else { &Ty::named("f64") };
            return self.limits(attributes, limited, &place.dropped());
        }
        if attributes.has("schema_with") {
            self.own_schema(None, attributes, place);
            return self.limits(attributes, &Ty::default(), place);
        }
        if place.is_flattened && ty.name == "Value" {
            self.flag(place, Flag::AnyKeys);
        } else {
            self.ty(ty, &if attributes.has("required") { place.inline() } else { place.clone() });
        }
        self.limits(attributes, ty, place);
    }
}

/// A tuple has no item for a field in the direction in which serde skips it.
fn index(fields: &Fields, at: usize) -> Step {
    Step::Index(["skip_deserializing", "skip_serializing"].map(|skip| {
        let is_there = |it: &syn::Field| !Attributes::of(&it.attrs).has_any(&["skip", skip]);
        let items = Vec::from_iter(fields.iter().map(is_there));
        items[at].then(|| [&items[..at], &items].map(|it| it.iter().filter(|&&it| it).count()))
    }))
}

fn may_swallow(declared: &DeriveInput) -> bool {
    let variants = if let Data::Enum(data) = &declared.data { Some(&data.variants) } else { None };
    let variants = variants.into_iter().flatten().map(|it| &it.attrs);
    let all =
        declared_fields(declared).map(|it| &it.attrs).chain(variants).chain([&declared.attrs]);
    all.map(|it| Attributes::of(it)).any(|it| it.has_any(&AUDITED) || !it.foreign.is_empty())
}
