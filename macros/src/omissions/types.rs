//! What the declaration of a type says about it.

use syn::{Data, DeriveInput, Field};

use super::attributes::Attributes;
use super::place::Place;
use super::walk::Walker;
use crate::source::{ItemId, Ty};

/// These have the schema of what they hold, or that and null.
const WRAPPERS: &str =
    "Option Box Rc Arc Weak Cow Cell RefCell Mutex RwLock Reverse Wrapping Untrusted";

impl Ty {
    pub(super) fn wrapped(&self) -> Option<&Self> {
        let [inner] = &self.arguments[..] else { return None };
        WRAPPERS.split(' ').any(|it| self.is(it)).then_some(inner)
    }

    pub(super) fn bare(&self) -> &Self {
        self.wrapped().map_or(self, Self::bare)
    }

    /// Whether serde reads it in just one way, though its source is not read.
    pub(super) fn is_standard(&self) -> bool {
        let others = ["(", "AsString"];
        self.has_built_in_name()
            || self.is_list()
            || WRAPPERS.split(' ').chain(others).any(|it| it == self.name)
    }

    pub(super) fn is_number(&self) -> bool {
        self.is_built_in() && self.name.starts_with(['u', 'i', 'f'])
    }

    pub(super) fn is_patch(&self) -> bool {
        self.is("Option") && self.arguments.iter().any(|it| it.is("Option"))
    }

    /// It holds one of the wrappers of the crates secrecy, redact or zeroize.
    pub(super) fn is_secret(&self) -> bool {
        ["Secret", "SecretString", "SecretBox", "SecretSlice", "SecretVec", "Zeroizing"]
            .contains(&&*self.name)
            || self.arguments.iter().any(Self::is_secret)
    }

    pub(super) fn is_map(&self) -> bool {
        self.items.is_empty() && self.name.ends_with("Map")
    }

    pub(super) fn is_set(&self) -> bool {
        self.name.ends_with("Set")
    }

    pub(super) fn is_list(&self) -> bool {
        self.is("Vec") || matches!(&*self.name, "[" | "VecDeque" | "LinkedList" | "BinaryHeap")
    }
}

/// A type's declaration, with the place from which to resolve its fields.
#[derive(Clone)]
pub(super) struct Declaration {
    pub item: ItemId,
    pub input: DeriveInput,
    pub attributes: Attributes,
    pub inside: Place,
}

impl Walker<'_> {
    /// `None` also where `cfg` chooses among several.
    pub fn declaration_of(&self, ty: &Ty) -> Option<Declaration> {
        let [item] = ty.items[..] else { return None };
        self.declaration_at(item, ty)
    }

    /// `ty` gives it its type arguments.
    pub fn declaration_at(&self, item: ItemId, ty: &Ty) -> Option<Declaration> {
        let input: DeriveInput = self.source.parse(item)?;
        let inside =
            Place { bound: ty.bind(&input.generics), ..Place::new(self.source.scope_of(item)) };
        Some(Declaration { item, attributes: Attributes::of(&input.attrs), input, inside })
    }

    /// A macro may add the derives to the items that it is given.
    pub fn derives(&self, attributes: &Attributes, item: ItemId, name: &str) -> bool {
        let is_added = self.source.is_in_macro(item) && !attributes.derives("JsonSchema");
        attributes.derives(name)
            || is_added && matches!(name, "JsonSchema" | "Deserialize" | "Serialize")
    }

    /// Unless serde reads it through code of the type's own.
    pub fn plain_declaration_of(&self, ty: &Ty) -> Option<Declaration> {
        let is_derived = |it: &Declaration| self.derives(&it.attributes, it.item, "Deserialize");
        self.declaration_of(ty)
            .filter(|it| is_derived(it) && !it.attributes.has_any(&["from", "try_from", "with"]))
    }

    /// Whether different JSON always gives different values.
    pub fn is_read_as_written(&mut self, ty: &Ty, open: &mut Vec<ItemId>) -> bool {
        let ty = ty.bare();
        if ty.items.is_empty() {
            let is_plain = ty.is_built_in()
                || ty.is_list()
                || ty.name == "("
                || ty.name.starts_with("NonZero");
            return is_plain && ty.arguments.iter().all(|it| self.is_read_as_written(it, open));
        }
        let Some(Declaration { item, input, attributes, inside }) = self.plain_declaration_of(ty)
        else {
            return false;
        };
        if open.contains(&item) {
            return true;
        }
        open.push(item);
        attributes.derives("PartialEq")
            && declared_fields(&input).all(|field| {
                let ty = self.resolve(&field.ty, &inside);
                !Attributes::of(&field.attrs).has_any(&["with", "deserialize_with"])
                    && self.is_read_as_written(&ty, open)
            })
    }

    /// The keys of a map whose key is a `bool` or an enum of unit variants.
    pub fn listed_keys(&self, key: &Ty) -> Option<Vec<String>> {
        if key.name == "bool" {
            return Some(vec!["true".into(), "false".into()]);
        }
        let Declaration { input, attributes: outer, .. } = self.plain_declaration_of(key)?;
        let Data::Enum(data) = &input.data else { return None };
        let mut keys = Vec::new();
        for variant in &data.variants {
            let attributes = Attributes::of(&variant.attrs);
            let is_a_name = variant.fields.is_empty()
                && !attributes.has_any(&["other", "untagged"])
                && attributes.cfgs.is_empty();
            (is_a_name && !outer.has_any(&["tag", "untagged"])).then_some(())?;
            let name = attributes.variant_name(&variant.ident, &outer);
            keys.extend((!attributes.is_skipped()).then_some(name));
        }
        Some(keys)
    }
}

pub(super) fn declared_fields(declared: &DeriveInput) -> Box<dyn Iterator<Item = &Field> + '_> {
    match &declared.data {
        Data::Struct(data) => Box::new(data.fields.iter()),
        Data::Enum(data) => Box::new(data.variants.iter().flat_map(|it| &it.fields)),
        Data::Union(data) => Box::new(data.fields.named.iter()),
    }
}
