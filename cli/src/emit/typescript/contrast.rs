//! Says how types with one name differ: `OfString` for a generic, `WithSku` for two structs.

use std::collections::HashMap;

use super::syntax::{Alias, AliasId, Type};
use super::text::pascal_case;

/// How many references to follow in search of a difference.
const DEEPEST: usize = 3;

/// A label for each alias, not all the same, from the first place where they differ.
pub fn contrast(aliases: &[Alias], ids: &[AliasId]) -> Option<Vec<String>> {
    let bodies: Vec<&Type> = ids.iter().map(|&id| &aliases[id].body).collect();
    Contrast { aliases }.labels(&bodies, DEEPEST)
}

struct Contrast<'a> {
    aliases: &'a [Alias],
}

impl<'a> Contrast<'a> {
    fn labels(&self, types: &[&'a Type], depth: usize) -> Option<Vec<String>> {
        if all_equal(types) {
            return None;
        }
        let words: Vec<String> = types.iter().map(|it| format!("Of{}", self.word(it))).collect();
        let are_arrays =
            types.iter().all(|it| matches!(it, Type::Array { prefix, .. } if prefix.is_empty()));
        if !are_arrays && !all_equal(&words) {
            return Some(words);
        }
        if types.iter().any(|it| matches!(it, Type::Alias(_))) {
            let bodies = types.iter().map(|&it| match it {
                Type::Alias(id) => &self.aliases[*id].body,
                other => other,
            });
            return self.labels(&bodies.collect::<Vec<_>>(), depth.checked_sub(1)?);
        }
        let parts: Vec<_> = types.iter().map(|it| self.parts(it)).collect();
        rarest_parts(&parts).or_else(|| {
            (0..parts.iter().map(Vec::len).min()?).find_map(|at| {
                self.labels(&parts.iter().map(|it| it[at].1).collect::<Vec<_>>(), depth)
            })
        })
    }

    fn word(&self, value: &Type) -> String {
        match value {
            Type::Keyword(word) => pascal_case(word),
            Type::Literal(text) => pascal_case(text),
            Type::Alias(id) => self.aliases[*id].name.clone(),
            Type::Array { prefix, rest: Some(item) } if prefix.is_empty() => {
                self.word(item) + "List"
            }
            Type::Array { .. } => "Tuple".to_owned(),
            Type::Object { fields, .. } if fields.is_empty() => "Map".to_owned(),
            Type::Object { .. } | Type::Intersection(_) => "Object".to_owned(),
            Type::Union(variants) => match variants.as_slice() {
                [some, none] if none.value == Type::Keyword("null") => {
                    format!("Nullable{}", self.word(&some.value))
                }
                _ => "Union".to_owned(),
            },
        }
    }

    /// The types directly inside, each with its name if it has one.
    fn parts(&self, value: &'a Type) -> Vec<(String, &'a Type)> {
        let unnamed = |value| (String::new(), value);
        match value {
            Type::Keyword(_) | Type::Literal(_) | Type::Alias(_) => Vec::new(),
            Type::Array { prefix, rest } => {
                prefix.iter().map(|it| &it.value).chain(rest.as_deref()).map(unnamed).collect()
            }
            Type::Object { fields, index } => {
                let fields = fields.iter().map(|it| (pascal_case(&it.name), &it.value));
                fields.chain(index.iter().map(|it| unnamed(&it.value))).collect()
            }
            Type::Union(variants) => {
                variants.iter().map(|it| (self.variant_name(&it.value), &it.value)).collect()
            }
            Type::Intersection(parts) => parts.iter().flat_map(|it| self.parts(it)).collect(),
        }
    }

    fn variant_name(&self, variant: &Type) -> String {
        let Type::Object { fields, .. } = variant else { return self.word(variant) };
        match fields.iter().find(|field| field.is_tag()) {
            Some(tag) => self.word(&tag.value),
            None => fields.first().map(|field| pascal_case(&field.name)).unwrap_or_default(),
        }
    }
}

/// Labels each type with the field or variant that the fewest others have.
fn rarest_parts(types: &[Vec<(String, &Type)>]) -> Option<Vec<String>> {
    let mut counts = HashMap::<&str, usize>::new();
    for (name, _) in types.iter().flatten() {
        *counts.entry(name).or_default() += 1;
    }
    let label = |parts: &Vec<(String, &Type)>| {
        let names = parts.iter().map(|(name, _)| name.as_str());
        let rare = names.filter(|name| !name.is_empty() && counts[name] < types.len());
        rare.min_by_key(|name| counts[name]).map(|name| format!("With{name}")).unwrap_or_default()
    };
    let labels: Vec<String> = types.iter().map(label).collect();
    (!all_equal(&labels)).then_some(labels)
}

fn all_equal<T: PartialEq>(items: &[T]) -> bool {
    items.windows(2).all(|pair| pair[0] == pair[1])
}
