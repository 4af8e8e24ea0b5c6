//! The limits that schemars may have dropped. It keeps one only on a type that it applies to.

use syn::{DeriveInput, Expr, ExprLit, Field, Lit, Meta};

use super::attributes::{Attributes, Entry, nested, word};
use super::line::{Omitted, object, quoted};
use super::place::Place;
use super::rules::{Rule, range_keywords};
use super::types::declared_fields;
use super::walk::Walker;
use crate::source::Ty;

const TEXT_LIMITS: [&str; 8] =
    ["pattern", "regex", "contains", "email", "url", "ip", "ipv4", "ipv6"];

pub(super) fn is_limit(name: &str) -> bool {
    matches!(name, "length" | "range" | "inner") || TEXT_LIMITS.contains(&name)
}

fn entries(attributes: &Attributes) -> impl Iterator<Item = &Entry> {
    attributes.entries.iter().filter(|entry| match &*entry.owner {
        "validate" | "garde" => !matches!(Rule::of(&entry.meta), Rule::Harmless),
        owner => owner == "schemars" && is_limit(&word(&entry.meta)),
    })
}

/// A field's `#[validate]` or `#[garde]` may be enforced by that crate, on a type that we cannot.
fn is_binding(entry: &Entry, place: &Place) -> bool {
    entry.owner == "schemars" || place.is_parameter
}

impl Walker<'_> {
    pub fn has_binding_limit(&self, attributes: &Attributes, place: &Place) -> bool {
        entries(attributes).any(|entry| is_binding(entry, place))
    }

    /// `ty` is what they are written on.
    pub fn limits(&mut self, attributes: &Attributes, ty: &Ty, place: &Place) {
        for entry in entries(attributes) {
            self.limit(&entry.meta, 0, entry, ty, &self.under(place, &entry.cfgs));
        }
    }

    /// For a place where no limit reaches the schema.
    pub fn unenforced(&mut self, attributes: &Attributes, place: &Place) {
        for entry in entries(attributes).filter(|it| !is_binding(it, place) && !place.is_converted)
        {
            self.note(&self.under(place, &entry.cfgs), Omitted::Unenforced(&word(&entry.meta)));
        }
    }

    /// A rule that a type has by nature, and that schemars does not write there.
    fn implied(&mut self, name: &str, keywords: String, place: &Place) {
        let keywords = Some(keywords);
        self.note(place, Omitted::Limit { name, keywords, is_binding: false, is_dropped: true });
    }

    /// These types read more spellings than their format has, and schemars gives a key no format.
    pub fn key_format(&mut self, format: &str, place: &Place) {
        self.implied("format", object("format", &quoted(format)), place);
    }

    /// serde_with parses a number from this string, or from each in this list.
    pub fn quoted_number(&mut self, ty: &Ty, place: &Place) {
        let (mut ty, mut name, mut keywords) =
            (ty.bare(), "number".to_owned(), object("x-as-string", "true"));
        while let (true, [item]) = (ty.is_list(), &ty.arguments[..]) {
            (ty, name, keywords) =
                (item.bare(), format!("inner {name}"), object("items", &keywords));
        }
        if ty.is_number() {
            self.implied(&name, keywords, place);
        }
    }

    /// `depth` counts the `inner(..)`s around it.
    fn limit(&mut self, meta: &Meta, depth: usize, entry: &Entry, written: &Ty, place: &Place) {
        let (name, ty, is_binding) = (word(meta), written.bare(), is_binding(entry, place));
        let (own, place) = match Rule::of(meta) {
            Rule::Harmless => return,
            Rule::Known => (None, place),
            Rule::Range => (None, &place.dropped()),
            Rule::Keywords(keywords) => (Some(keywords), &place.dropped()),
            Rule::Unenforceable if is_binding => {
                let message =
                    format!("this `{name}` cannot be put in a schema, so nothing enforces it");
                return self.refuse(place, &message, "remove it, and check the rule in the tool");
            }
            Rule::Unenforceable if place.is_converted => return,
            Rule::Unenforceable => return self.note(place, Omitted::Unenforced(&name)),
        };
        let is_text = matches!(&*ty.name, "String" | "str");
        let is_kept = match &*name {
            "inner" => {
                // For garde, what is inside an `Option` is its value.
                let (depth, item, place) = match written.arguments.first() {
                    Some(value) if entry.owner == "garde" && written.name == "Option" => {
                        (depth, Some(value), &place.dropped())
                    }
                    _ => (depth + 1, ty.arguments.first().filter(|_| ty.is_list()), place),
                };
                let item = item.cloned().unwrap_or_default();
                return nested(meta)
                    .iter()
                    .for_each(|it| self.limit(it, depth, entry, &item, place));
            }
            "length" => (is_text || ty.is_list()) && !place.is_key,
            "range" => ty.is_number() && !place.is_key,
            "pattern" | "regex" | "contains" => is_text,
            _ => is_text && !place.is_key,
        };
        let has_namesakes = !(written.namesakes.is_empty() && ty.namesakes.is_empty());
        if !is_kept || has_namesakes || place.is_dropped || place.is_shared {
            let own = own.or_else(|| self.keywords(meta, ty, place));
            // A second run of schemars keeps the others, and knows which features are on.
            let is_dropped = place.is_dropped || place.is_shared && own.is_some();
            let keywords = own.map(|own| (0..depth).fold(own, |it, _| object("items", &it)));
            let name = &("inner ".repeat(depth) + &name);
            self.note(place, Omitted::Limit { name, keywords, is_binding, is_dropped });
        }
    }

    /// The limit as JSON Schema, if its values are literals.
    fn keywords(&mut self, meta: &Meta, ty: &Ty, place: &Place) -> Option<String> {
        let nouns: &[&str] = match &*word(meta) {
            "length" if ty.is_list() && ty.namesakes.is_empty() => &["Items"],
            "length" => &["Length", "Items", "Properties"],
            "range" => &["imum"],
            "pattern" => {
                let pattern: syn::LitStr = meta.require_list().ok()?.parse_args().ok()?;
                return Some(object("pattern", &quoted(&pattern.value())));
            }
            "regex" | "contains" => return None,
            format => return Some(object("format", &quoted(&format.replace("url", "uri")))),
        };
        // A number that serde_with reads from a string is held to its range too.
        let mut keywords =
            Vec::from_iter(ty.is_number().then(|| r#""x-as-string":true"#.to_owned()));
        for bound in nested(meta) {
            let name = word(&bound);
            for keyword in range_keywords(&name) {
                let value = match &bound.require_name_value().ok()?.value {
                    Expr::Lit(ExprLit { lit: Lit::Str(quoted), .. }) => quoted.parse().ok()?,
                    value => value.clone(),
                };
                let value =
                    self.literal(&value, place.scope, 0).filter(|it| it.parse::<f64>().is_ok())?;
                let names = nouns.iter().map(|noun| keyword.replace("imum", noun));
                keywords.extend(names.map(|name| format!(r#""{name}":{value}"#)));
            }
        }
        Some(format!("{{{}}}", keywords.join(",")))
    }

    /// A type that is read as another has that one's schema, without the limits on its own fields.
    pub fn converted_fields(
        &mut self,
        declared: &DeriveInput,
        read: &Ty,
        is_also_written: bool,
        place: &Place,
    ) {
        let source = self.declaration_of(read);
        for field in declared_fields(declared) {
            let (attributes, ty) =
                (Attributes::of(&field.attrs), self.resolve_and_mention(&field.ty, place));
            let twin = source.as_ref().and_then(|source| {
                let is_alike = |it: &&Field| it.ident.is_some() && it.ident == field.ident;
                let twin = declared_fields(&source.input).find(is_alike)?;
                let rule = source.attributes.rule("rename_all");
                let key = Attributes::of(&twin.attrs).field_key(twin.ident.as_ref()?, rule);
                (self.resolve(&twin.ty, &source.inside) == ty).then(|| place.at_field(&key))
            });
            let is_whole = ty == *read && declared_fields(declared).count() == 1;
            if let Some(place) = twin.or_else(|| is_whole.then(|| place.clone())) {
                self.limits(&attributes, &ty, &place.dropped());
            } else if !is_also_written && self.has_binding_limit(&attributes, place) {
                let message = format!(
                    "this type is read as `{}`, so a limit on its own field is not enforced",
                    read.name
                );
                self.refuse(
                    place,
                    &message,
                    "move the limit to the type that is read, or check the rule in the conversion",
                );
            } else {
                self.unenforced(&attributes, place);
            }
        }
    }
}
