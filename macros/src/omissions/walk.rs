//! Walks a declaration as schemars lays it out, and notes each omission with its place there.

use syn::{Data, DataEnum, DeriveInput, Field, Fields, Type};

use super::Found;
use super::attributes::Attributes;
use super::flatten::Claims;
use super::line::{Flag, Omitted, Step, line};
use super::types::Declaration;
use super::values::Inherited;
use crate::source::{ItemId, ScopeId, Source, Ty};

/// The attributes under which serde may have a choice, or a schema may take keys that it does not name.
const AUDITED: [&str; 7] =
    ["untagged", "flatten", "with", "deserialize_with", "schema_with", "extend", "transform"];

pub(super) struct Walker<'s> {
    pub source: &'s mut Source,
    pub found: Found,
    /// The declarations being walked, none of which is entered again.
    open: Vec<ItemId>,
}

/// Where the walk is, in the schema and in the source.
#[derive(Clone, Default)]
pub(super) struct Place {
    owner: String,
    route: Vec<Step>,
    cfgs: Vec<String>,
    pub scope: ScopeId,
    /// The arguments of the generic type being walked.
    pub bound: Vec<(String, Ty)>,
    /// schemars writes the next named type here, and not under its name.
    is_inline: bool,
    is_flattened: bool,
    pub is_key: bool,
    /// A limit on the use of the type being walked may have overwritten the type's own.
    pub is_shared: bool,
    /// schemars does not see the limits that are written here.
    pub is_dropped: bool,
    pub is_parameter: bool,
    /// The author's own code gets the value as it is read, and can validate it.
    pub is_converted: bool,
}

impl Place {
    pub fn new(scope: ScopeId) -> Self {
        Self { scope, ..Self::default() }
    }

    pub fn owned_by(&self, owner: &str) -> Self {
        Self { owner: owner.to_owned(), ..self.clone() }
    }

    fn at(&self, step: Step) -> Self {
        let route = [&self.route[..], &[step]].concat();
        Self { route, is_inline: false, is_flattened: false, is_shared: false, ..self.clone() }
    }

    pub fn at_field(&self, key: &str) -> Self {
        self.at(Step::Field(key.to_owned()))
    }

    pub fn dropped(&self) -> Self {
        Self { is_dropped: true, ..self.clone() }
    }

    fn inline(&self) -> Self {
        Self { is_inline: true, ..self.clone() }
    }
}

impl<'s> Walker<'s> {
    pub fn new(source: &'s mut Source) -> Self {
        Self { source, found: Found::default(), open: Vec::new() }
    }

    pub fn named_type(mut self, item: ItemId) -> Found {
        // A macro that was not expanded may add anything to what it is given.
        if self.source.is_in_macro(item) {
            self.mention_unread();
        }
        if let Some(declared) = self.source.parse::<DeriveInput>(item) {
            let owner = self.owner(item, &declared);
            // schemars leaves a type argument out of the id if only a function reads it.
            let is_generic = declared.generics.params.len() > declared.generics.lifetimes().count();
            if is_generic || Attributes::of(&declared.attrs).has_any(&["rename", "remote"]) {
                self.found
                    .doubtful_ids
                    .extend(owner.rsplit("::").next().map(|name| format!("::{name}")));
            }
            self.enter(item, &declared, &Ty::default(), &Place::default().owned_by(&owner));
        } else {
            self.mention_unread();
        }
        self.found
    }

    /// The type's path, as schemars has it in the type's id.
    fn owner(&self, item: ItemId, declared: &DeriveInput) -> String {
        let attributes = Attributes::of(&declared.attrs);
        let remote =
            attributes.text("remote").and_then(|it| Some(it.rsplit("::").next()?.to_owned()));
        let name =
            attributes.text("rename").or(remote).unwrap_or_else(|| declared.ident.to_string());
        format!("{}::{name}", self.source.module_path(item))
    }

    /// schemars writes a flattened type argument into the generic type's own schema. So what that
    /// argument omits is noted for this use of the generic type, as `Page<Filter,`.
    fn instance(&mut self, ty: &Ty) {
        let Some(Declaration { item, input, attributes, .. }) = self.declaration_of(ty) else {
            return;
        };
        let is_flattened = |field: &Field| Attributes::of(&field.attrs).has("flatten");
        let merges = attributes.has("tag") || declared_fields(&input).any(is_flattened);
        if merges && !self.open.contains(&item) {
            let arguments = ty.arguments.iter().filter_map(|it| self.declaration_of(it.bare()));
            let paths: String = arguments.map(|it| self.owner(it.item, &it.input) + ",").collect();
            let owner = format!("{}<{paths}", self.owner(item, &input));
            self.enter(item, &input, ty, &Place::default().owned_by(&owner));
        }
    }

    pub fn note(&mut self, place: &Place, what: Omitted<'_>) {
        self.found.lines.push((place.cfgs.clone(), line(&place.owner, &place.route, what)));
    }

    pub fn flag(&mut self, place: &Place, flag: Flag) {
        self.note(place, Omitted::Flag(flag));
    }

    pub fn refuse(&mut self, place: &Place, message: &str, fix: &str) {
        self.note(place, Omitted::Unreadable { message, fix });
    }

    /// rustc evaluates the predicates in the tool's crate, where another crate's features mean
    /// nothing. Those are taken to be on.
    pub fn under(&self, place: &Place, cfgs: &[String]) -> Place {
        let is_universal = |cfg: &str| {
            !cfg.replace("target_feature", "").contains("feature")
                && ["debug_assertions", "target_"].iter().any(|it| cfg.contains(it))
        };
        let kept =
            cfgs.iter().filter(|cfg| self.source.is_in_own_crate(place.scope) || is_universal(cfg));
        Place { cfgs: place.cfgs.iter().chain(kept).cloned().collect(), ..place.clone() }
    }

    pub fn resolve(&mut self, ty: &Type, place: &Place) -> Ty {
        self.source.resolve(ty, place.scope, &place.bound)
    }

    pub fn ty(&mut self, ty: &Ty, place: &Place) {
        let ty = ty.bare();
        self.mention(ty);
        for &item in &ty.items {
            let Some(declared) =
                self.source.parse::<DeriveInput>(item).filter(|_| !self.open.contains(&item))
            else {
                continue;
            };
            if place.is_inline
                || Attributes::of(&declared.attrs).has_any(&["inline", "transparent", "with"])
            {
                self.enter(item, &declared, ty, &Place { is_shared: true, ..place.clone() });
            }
        }
        match (&*ty.name, &ty.arguments[..]) {
            _ if !ty.items.is_empty() => {}
            ("(", items) => items
                .iter()
                .enumerate()
                .for_each(|(at, it)| self.ty(it, &place.at(Step::Index(at)))),
            ("AsString", [inner]) if place.is_key => self.ty(inner, place),
            ("Uuid", _) if place.is_key => self.key_format("uuid", place),
            ("NaiveDate", _) if place.is_key => self.key_format("date", place),
            ("DateTime", _) if place.is_key => self.key_format("date-time", place),
            (_, [key, value, ..]) if ty.is_map() => {
                self.collection(key, true, place);
                self.ty(key, &Place { is_key: true, ..place.at(Step::MapKey).inline() });
                self.ty(value, &place.at(Step::MapValue));
            }
            (name, [item, ..]) if name.ends_with("Set") || ty.is_list() => {
                if name.ends_with("Set") {
                    self.collection(item, false, place);
                }
                self.ty(item, &place.at(Step::Item));
            }
            _ => {}
        }
    }

    fn mention(&mut self, ty: &Ty) {
        self.found.mentions.extend(&ty.items);
        if ty.is_unknown && !ty.is_standard() && !ty.is_map() && !ty.name.ends_with("Set") {
            self.mention_unread();
        }
        self.found.needs.is_unsure |= ty.items.is_empty() && !ty.is_standard();
        self.found.needs.validates |= ty.name == "AsString";
        self.found.needs.has_forms |= ty.name == "AsString";
        self.found.needs.add_name(&ty.name);
        if ty.arguments.iter().any(|it| !it.bare().items.is_empty()) {
            self.instance(ty);
        }
        ty.arguments.iter().for_each(|argument| self.mention(argument));
    }

    /// A type that cannot be read may lead to any other. The runtime knows each type's path, and
    /// takes only the omissions that are its own.
    fn mention_unread(&mut self) {
        self.found.needs.is_unsure = true;
        self.found.mentions.extend(self.source.types_with_omissions());
        for field in self.source.limited_in_macros.clone() {
            self.note(&Place::default().owned_by("(any)"), Omitted::UnreadLimit(&field));
        }
    }

    fn collection(&mut self, key: &Ty, is_map: bool, place: &Place) {
        let spelling = if self.is_read_as_written(key, &mut Vec::new()) {
            "Exact"
        } else if key.name.is_empty() {
            "Unknown"
        } else {
            "Parsed"
        };
        let (is_flattened, keys) = (place.is_flattened, self.listed_keys(key).filter(|_| is_map));
        self.note(place, Omitted::Collection { spelling, is_flattened, keys });
    }

    fn enter(&mut self, item: ItemId, declared: &DeriveInput, ty: &Ty, place: &Place) {
        let inside = Place {
            scope: self.source.scope_of(item),
            bound: ty.bind(&declared.generics),
            ..place.clone()
        };
        self.open.push(item);
        self.declaration(declared, Some(item), &inside);
        self.open.pop();
    }

    /// Without an `item` it is the struct of a tool's arguments.
    pub fn declaration(&mut self, declared: &DeriveInput, item: Option<ItemId>, place: &Place) {
        let attributes = Attributes::of(&declared.attrs);
        let is_converted = place.is_converted || attributes.has_any(&["try_from", "remote"]);
        let place = self.under(place, &attributes.cfgs);
        let place = &Place { is_parameter: item.is_none(), is_converted, ..place };
        let derives =
            |walker: &Self, name| item.is_none_or(|item| walker.derives(&attributes, item, name));
        // The derive may have been imported under another name.
        let has_limits = declared_fields(declared)
            .any(|it| it.attrs.iter().any(|it| it.path().is_ident("schemars")));
        let is_direct = item.is_none() && self.is_one_flattened_struct(declared, place);
        self.found.needs.is_unsure |= may_swallow(declared) && !is_direct
            || !derives(self, "JsonSchema")
            || !derives(self, "Deserialize");
        self.found.needs.buffers |= attributes.has("tag") && !attributes.has("content");
        self.found.needs.validates |= attributes.has("try_from");
        self.found.needs.has_forms |= matches!(declared.data, Data::Enum(_));
        attributes.text("rename").inspect(|name| self.found.needs.add_name(name));
        if let (Data::Enum(data), true) =
            (&declared.data, attributes.derives("JsonSchema_repr") == Some(true))
        {
            self.numbered(data, place);
        }
        if !(derives(self, "JsonSchema") || has_limits) || attributes.has("schema_with") {
            for field in declared_fields(declared) {
                self.resolve_and_mention(&field.ty, place);
                self.unenforced(&Attributes::of(&field.attrs), place);
            }
            let functions = item.map(|it| {
                self.source.associated(
                    &declared.ident.to_string(),
                    "json_schema",
                    self.source.scope_of(it),
                )
            });
            return self.own_schema(functions.and_then(|mut it| it.pop()), &attributes, place);
        }
        if !derives(self, "Deserialize") {
            self.flag(place, Flag::OwnReader);
        }
        if let (Data::Struct(_), Some(key)) = (&declared.data, attributes.text("tag")) {
            let name = attributes
                .for_serde()
                .text_for("rename", "serialize")
                .unwrap_or_else(|| declared.ident.to_string());
            self.note(place, Omitted::StructTag(&key, &name));
        }
        self.limits(&attributes, &Ty::default(), place);
        attributes.ty("into").iter().for_each(|into| _ = self.resolve_and_mention(into, place));
        if let Some(read) = ["with", "from", "try_from"].iter().find_map(|name| attributes.ty(name))
        {
            let read = self.resolve(&read, place);
            self.ty(&read, &place.inline());
            let is_also_written =
                derives(self, "Serialize") && !attributes.has_any(&["into", "with"]);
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
    fn own_schema(&mut self, function: Option<ItemId>, attributes: &Attributes, place: &Place) {
        let path = attributes.text("schema_with").and_then(|it| syn::parse_str(&it).ok());
        let function = path.and_then(|it| self.source.value(&it, place.scope)).or(function);
        for ty in function.map(|it| self.source.types_in(it)).unwrap_or_default() {
            self.ty(&ty, &place.inline());
        }
        self.flag(place, Flag::OwnSchema);
    }

    pub fn resolve_and_mention(&mut self, ty: &Type, place: &Place) -> Ty {
        let ty = self.resolve(ty, place);
        self.mention(&ty);
        ty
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
            let name = attributes.variant_name(&variant.ident, outer.text("rename_all").as_deref());
            let tagged = |key: &str| place.at(Step::Tag(key.to_owned(), name.clone()));
            let is_untagged = outer.has("untagged") || attributes.has("untagged");
            if !is_untagged {
                let tag = outer.text("tag").map(|key| tagged(&key).at_field(&key));
                self.aliases(&name, &attributes, tag.as_ref().unwrap_or(place));
            }
            let inner = match (outer.text("tag"), outer.text("content")) {
                _ if is_untagged => place.at(Step::Untagged(name.clone())),
                (Some(key), Some(content)) => tagged(&key).at_field(&content),
                (Some(key), None) => Place { is_flattened: true, ..tagged(&key).inline() },
                (None, _) => place.at_field(&name),
            };
            let inner = self.under(&inner, &attributes.cfgs);
            if let Some(with) = attributes.ty("with") {
                let with = self.resolve(&with, place);
                self.ty(&with, &inner);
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
        let (mut claims, mut index) = (Claims::default(), 0);
        for field in fields {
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
                None => place.at(Step::Index(index)),
                Some(_) if attributes.has("flatten") => {
                    self.flattened(&ty, &attributes, outer, &mut claims, place);
                    self.ty(&ty, &Place { is_flattened: true, ..place.inline() });
                    continue;
                }
                Some(ident) => {
                    let key = attributes.field_key(ident, outer.text(rule).as_deref());
                    let read = attributes
                        .for_serde()
                        .field_key(ident, outer.for_serde().text(rule).as_deref());
                    if key != read
                        && attributes.aliases().all(|it| it != key)
                        && !attributes.is_skipped()
                    {
                        self.refuse(
                            &place.at_field(&key),
                            &format!("serde reads this field as `{read}`"),
                            "give it the same name for serde and for schemars",
                        );
                    }
                    self.aliases(&key, &attributes, place);
                    self.default((ident, &key), &declared, &attributes, defaults, place);
                    if attributes.cfgs.is_empty() && !attributes.is_skipped() {
                        self.claim(&mut claims, &key, place);
                    }
                    place.at_field(&key)
                }
            };
            index += 1;
            self.reading(&declared, &attributes, &inner);
            self.field(&ty, &attributes, &inner);
        }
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
            let number = Ty { name: "f64".into(), ..Ty::default() };
            return self.limits(
                attributes,
                if ty.bare().is_list() { ty } else { &number },
                &place.dropped(),
            );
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

fn may_swallow(declared: &DeriveInput) -> bool {
    let variants = if let Data::Enum(data) = &declared.data { Some(&data.variants) } else { None };
    let variants = variants.into_iter().flatten().map(|it| &it.attrs);
    let all =
        declared_fields(declared).map(|it| &it.attrs).chain(variants).chain([&declared.attrs]);
    all.map(|it| Attributes::of(it)).any(|it| it.has_any(&AUDITED) || !it.foreign.is_empty())
}

pub(super) fn declared_fields(declared: &DeriveInput) -> Box<dyn Iterator<Item = &Field> + '_> {
    match &declared.data {
        Data::Struct(data) => Box::new(data.fields.iter()),
        Data::Enum(data) => Box::new(data.variants.iter().flat_map(|it| &it.fields)),
        Data::Union(data) => Box::new(data.fields.named.iter()),
    }
}
