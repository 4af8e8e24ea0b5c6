//! Walks a type as schemars lays it out, and notes each omission with its place there.

use std::collections::{HashMap, HashSet};

use syn::Type;

use super::Found;
use super::line::{Flag, Omitted, Step, line};
use super::lost::UNPLACED;
use super::place::Place;
use super::types::Declaration;
use crate::source::{ItemId, Source, Ty};

/// With these, schemars may write a type in place and not under its name.
const IN_PLACE: [&str; 3] = ["inline", "transparent", "with"];

pub(super) struct Walker<'s> {
    pub source: &'s mut Source,
    pub found: Found,
    /// The declarations being walked, none of which is entered again.
    pub open: Vec<ItemId>,
    /// The uses of generic types that have been walked.
    pub instances: Vec<Ty>,
}

impl<'s> Walker<'s> {
    pub fn new(source: &'s mut Source) -> Self {
        Self { source, found: Found::default(), open: Vec::new(), instances: Vec::new() }
    }

    /// Adds what the named types give that were met, and those that they lead to. Each is walked
    /// once in a compilation, and is then `known`.
    pub fn follow_exact_mentions(
        &mut self,
        known: &mut HashMap<ItemId, Found>,
        seen: &mut HashSet<ItemId>,
    ) {
        while let Some(item) = self.found.mentions.pop() {
            if seen.insert(item) {
                let walk = || Walker::new(self.source).named_type(item);
                self.found.add(known.entry(item).or_insert_with(walk));
            }
        }
    }

    /// Also adds every type that one which cannot be read may lead to.
    pub fn follow_mentions(
        &mut self,
        known: &mut HashMap<ItemId, Found>,
        seen: &mut HashSet<ItemId>,
    ) {
        loop {
            self.follow_exact_mentions(known, seen);
            if !std::mem::take(&mut self.found.has_unread) {
                return;
            }
            // A type that cannot be read may lead to any other. The runtime knows each type's path,
            // and takes only the omissions that are its own.
            self.found.needs.is_unsure = true;
            self.found.mentions.extend(self.source.types_with_omissions());
            for field in self.source.limited_in_macros.clone() {
                self.note(&Place::default().owned_by("(any)"), Omitted::UnreadLimit(&field));
            }
        }
    }

    fn named_type(mut self, item: ItemId) -> Found {
        let readings = self.readings(item, &Ty::default());
        // A macro that was not expanded may add anything to what it is given.
        self.found.has_unread = readings.is_empty() || self.source.is_in_macro(item);
        for declared in readings {
            let (owner, generics) = (self.owner(&declared), &declared.input.generics);
            // schemars leaves a type argument out of the id if only a function reads it.
            let is_generic = generics.params.len() > generics.lifetimes().count();
            if is_generic || declared.attributes.has_any(&["rename", "remote"]) {
                self.found.doubtful_ids.extend(owner.rfind("::").map(|at| owner[at..].to_owned()));
            }
            let attributes = &declared.attributes;
            let has_own_schema = attributes.derives("JsonSchema")
                && !(attributes.has_any(&IN_PLACE) || attributes.has_any(&["from", "try_from"]));
            if has_own_schema && !self.source.is_in_macro(item) {
                let cfgs = self.under(&declared.inside, &attributes.cfgs).cfgs;
                self.found.ids.push((owner.clone(), cfgs));
            }
            if attributes.has_any(&IN_PLACE) {
                self.enter(declared.clone(), &Place::default().owned_by(UNPLACED));
            }
            self.enter(declared, &Place::default().owned_by(&owner));
        }
        self.found
    }

    /// The type's path, as schemars has it in the type's id.
    pub fn owner(&self, Declaration { item, input, attributes, .. }: &Declaration) -> String {
        let remote =
            attributes.text("remote").and_then(|it| Some(it.rsplit("::").next()?.to_owned()));
        let name = attributes.text("rename").or(remote).unwrap_or_else(|| input.ident.to_string());
        format!("{}::{name}", self.source.module_path(*item))
    }

    pub fn note(&mut self, place: &Place, what: Omitted<'_>) {
        let is_limit = matches!(what, Omitted::Limit { .. } | Omitted::Default(..));
        if let Some(start) = place.unsettled.as_deref().filter(|_| is_limit) {
            let message = "too many `cfg`s rename or move this type's fields to tell where its limits and defaults go";
            let fix = "use at most 8 different predicates for that, or move some fields to a type of their own";
            return self.refuse(start, message, fix);
        }
        let is_wanted = match what {
            Omitted::Limit { .. } | Omitted::Lost { .. } => true,
            Omitted::Default(..) | Omitted::Unreadable { .. } | Omitted::Unenforced(_) => {
                !place.is_extra
            }
            _ => !place.is_extra && !place.owner.starts_with(UNPLACED),
        };
        if is_wanted {
            self.found.lines.push((place.cfgs.clone(), line(&place.owner, &place.route, what)));
        }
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

    pub fn resolve_and_mention(&mut self, ty: &Type, place: &Place) -> Ty {
        let ty = self.resolve(ty, place);
        self.mention(&ty);
        ty
    }

    pub fn written_type(&mut self, ty: &Type, place: &Place) {
        let ty = self.resolve(ty, place);
        self.ty(&ty, place);
    }

    pub fn ty(&mut self, ty: &Ty, place: &Place) {
        ty.namesakes.iter().for_each(|it| self.ty(it, &place.extra_if(it.cfgs.is_empty())));
        let place = &self.under(place, &ty.cfgs);
        if let Some(inner) = ty.wrapped() {
            return self.ty(inner, place);
        }
        self.mention(ty);
        self.note_if_lost(ty, place);
        let is_shared = !place.owner.starts_with(UNPLACED) || !place.route.is_empty();
        for &item in &ty.items {
            if place.is_inline || self.source.tokens(item).any(|it| IN_PLACE.contains(&it)) {
                for declared in self.readings(item, ty) {
                    if place.is_inline || declared.attributes.has_any(&IN_PLACE) {
                        self.enter(declared, &Place { is_shared, ..place.clone() });
                    }
                }
            }
        }
        match (&*ty.name, &ty.arguments[..]) {
            _ if !ty.items.is_empty() => {}
            ("(", items) => {
                for (at, item) in items.iter().enumerate() {
                    self.ty(item, &place.at(Step::Index([Some([at, items.len()]); 2])));
                }
            }
            ("AsString", [inner]) if place.is_key => self.ty(inner, place),
            ("Uuid", _) if place.is_key => self.key_format("uuid", place),
            ("NaiveDate", _) if place.is_key => self.key_format("date", place),
            ("DateTime", _) if place.is_key => self.key_format("date-time", place),
            (_, [key, value, ..]) if ty.is_map() => {
                self.collection(key, true, place);
                self.ty(key, &Place { is_key: true, ..place.at(Step::MapKey).inline() });
                self.ty(value, &place.at(Step::MapValue));
            }
            (_, [item, ..]) if ty.is_set() || ty.is_list() => {
                if ty.is_set() {
                    self.collection(item, false, place);
                }
                self.ty(item, &place.at(Step::Item));
            }
            _ => {}
        }
    }

    fn mention(&mut self, ty: &Ty) {
        self.found.mentions.extend(&ty.items);
        self.found.has_unread |= ty.is_unknown && !ty.is_standard() && !ty.is_map() && !ty.is_set();
        self.found.needs.is_unsure |= ty.items.is_empty() && !ty.is_standard();
        self.found.needs.validates |= ty.name == "AsString";
        self.found.needs.has_forms |= ty.name == "AsString";
        self.found.needs.add_name(&ty.name);
        self.instance(ty);
        ty.arguments.iter().chain(&ty.namesakes).for_each(|it| self.mention(it));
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

    pub fn enter(&mut self, Declaration { item, input, inside, .. }: Declaration, place: &Place) {
        if !self.open.contains(&item) {
            let Place { scope, bound, cfgs, is_extra, unsettled, .. } = inside;
            let cfgs = [&place.cfgs[..], &cfgs].concat();
            let place = if unsettled.is_some() { &place.unsettled() } else { place };
            let inside = Place { scope, bound, cfgs, ..place.extra_if(is_extra) };
            self.open.push(item);
            self.declaration(&input, Some(item), &inside);
            self.open.pop();
        }
    }
}
