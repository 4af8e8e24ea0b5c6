//! schemars may write a type argument into the generic type's own schema. So what that argument
//! omits is noted for this use of the generic type, as `Page<Filter,`.

use quote::ToTokens;

use super::attributes::Attributes;
use super::place::Place;
use super::types::{Declaration, declared_fields};
use super::walk::Walker;
use crate::source::Ty;

/// With these on a field, the id may leave out a parameter that only that field uses.
const UNDESCRIBED: [&str; 5] =
    ["skip", "skip_serializing", "skip_deserializing", "with", "schema_with"];

impl Ty {
    fn holds_declared(&self) -> bool {
        let mut inner = self.arguments.iter().chain(&self.namesakes);
        inner.any(|it| !it.items.is_empty() || it.is_unknown || it.holds_declared())
    }
}

impl Walker<'_> {
    pub fn instance(&mut self, ty: &Ty) {
        if !ty.items.is_empty() && !ty.arguments.is_empty() && !self.found.uses.contains(ty) {
            self.found.uses.push(ty.clone());
        }
        let is_open = ty.items.iter().any(|it| self.open.contains(it));
        if !ty.holds_declared() || is_open || self.instances.contains(ty) {
            return;
        }
        self.instances.push(ty.clone());
        for generic in ty.items.iter().flat_map(|&it| self.readings(it, ty)).collect::<Vec<_>>() {
            // An id has its arguments in the order of their parameters' names.
            let mut bound = generic.inside.bound.clone();
            bound.sort_by(|a, b| a.0.cmp(&b.0));
            let shown = bound.iter().map(|(name, ty)| is_in_id(name, &generic).then_some(ty));
            let place = self.place_of(&self.owner(&generic), shown);
            let merges = generic.attributes.has("tag")
                || declared_fields(&generic.input)
                    .any(|it| Attributes::of(&it.attrs).has("flatten"));
            self.enter(generic, &place.extra_if(!merges));
        }
        let (name, keys) = match &*ty.name {
            _ if !ty.items.is_empty() => return,
            "Result" => ("Result", ["Ok", "Err"]),
            "Bound" => ("Bound", ["Included", "Excluded"]),
            "Range" | "RangeInclusive" => ("Range", ["start", "end"]),
            _ => return,
        };
        let place = self.place_of(name, ty.arguments.iter().map(Some)).extra_if(true);
        for (key, argument) in keys.iter().zip(ty.arguments.iter().cycle()) {
            self.ty(argument, &place.at_field(key));
        }
    }

    fn place_of<'t>(
        &mut self,
        owner: &str,
        arguments: impl Iterator<Item = Option<&'t Ty>>,
    ) -> Place {
        let paths = arguments.map(|it| it.map(|it| self.paths(it, 0).join("|")));
        let paths: String = paths.map(|it| it.unwrap_or_default() + ",").collect();
        Place::default().owned_by(&format!("{owner}<{paths}"))
    }

    /// One of these is in the type's id. A transparent type may have the id of what it holds.
    fn paths(&mut self, ty: &Ty, depth: usize) -> Vec<String> {
        let (mut paths, mut inner) = (Vec::new(), ty.namesakes.clone());
        inner.extend(ty.arguments.iter().filter(|_| ty.items.is_empty()).cloned());
        for declared in ty.items.iter().flat_map(|&it| self.readings(it, ty)).collect::<Vec<_>>() {
            let Declaration { input, attributes, inside, .. } = &declared;
            paths.push(self.owner(&declared));
            // A hand-written schema's id is mostly its bare name.
            paths.extend((!attributes.derives("JsonSchema")).then(|| input.ident.to_string()));
            let fields = declared_fields(input).filter(|_| attributes.has("transparent"));
            let held = fields.map(|it| it.ty.clone()).chain(attributes.ty("with"));
            inner.extend(held.map(|it| self.resolve(&it, inside)));
        }
        // In case definitions form a cycle.
        for ty in inner.iter().filter(|_| depth < 8) {
            paths.extend(self.paths(ty, depth + 1));
        }
        paths
    }
}

pub(super) fn is_in_id(parameter: &str, generic: &Declaration) -> bool {
    let fields = declared_fields(&generic.input);
    let described = fields.filter(|it| !Attributes::of(&it.attrs).has_any(&UNDESCRIBED));
    let mut types = described.map(|it| it.ty.to_token_stream().to_string());
    types.any(|ty| {
        let mut words = ty.split(|c: char| !c.is_alphanumeric() && c != '_');
        !ty.contains("PhantomData") && words.any(|it| it == parameter)
    })
}
