//! Finds the aliases that are one type, met in several tools or in both directions.

use std::collections::HashMap;
use std::hash::Hash;

use super::syntax::{Alias, AliasId};

/// Returns the distinct aliases, and for each old id the new one.
///
/// Aliases start in one class if they are equal apart from what they refer to. A class then splits
/// for as long as its members refer to different classes, so recursive types need no special care.
pub fn merge(mut aliases: Vec<Alias>) -> (Vec<Alias>, Vec<AliasId>) {
    let mut references = vec![Vec::new(); aliases.len()];
    for (alias, references) in aliases.iter_mut().zip(&mut references) {
        alias.body.for_each_alias(&mut |id| references.push(std::mem::take(id)));
    }
    let mut classes =
        classify(aliases.iter().map(|it| (&it.name, it.is_arguments, &it.docs, &it.body)));
    loop {
        let refined = classify(references.iter().zip(&classes).map(|(references, class)| {
            (class, references.iter().map(|&id| classes[id]).collect::<Vec<_>>())
        }));
        if refined == classes {
            break;
        }
        classes = refined;
    }

    let mut merged: Vec<Alias> = Vec::new();
    for ((mut alias, references), &class) in aliases.into_iter().zip(references).zip(&classes) {
        if let Some(kept) = merged.get_mut(class) {
            kept.in_input |= alias.in_input;
            kept.in_output |= alias.in_output;
            kept.origins.append(&mut alias.origins);
            kept.first_user = alias.first_user.min(kept.first_user.clone());
        } else {
            let mut targets = references.into_iter().map(|id| classes[id]);
            alias.body.for_each_alias(&mut |id| *id = targets.next().expect("one per reference"));
            merged.push(alias);
        }
    }
    (merged, classes)
}

/// Numbers the distinct keys in order of appearance.
fn classify<K: Hash + Eq>(keys: impl Iterator<Item = K>) -> Vec<usize> {
    let mut numbers = HashMap::new();
    keys.map(|key| {
        let next = numbers.len();
        *numbers.entry(key).or_insert(next)
    })
    .collect()
}
