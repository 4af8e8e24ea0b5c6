//! Names the types in one schema's `$defs`.

use std::collections::{BTreeMap, BTreeSet};

use super::json::Form;
use crate::schema::shape::{TypeId, Types};

pub(super) type Keys = BTreeMap<TypeId, String>;

/// The second `Item` is `Item2`.
pub(super) fn keys_of(ids: &[TypeId], types: &Types, form: Form) -> Keys {
    let mut taken = BTreeSet::new();
    let key = |&id: &TypeId| {
        let name = spelt(&types[id].name, form);
        let numbered = (2..).map(|number| format!("{name}{number}"));
        let mut keys = [name.clone()].into_iter().chain(numbered);
        (id, keys.find(|key| taken.insert(key.clone())).expect("the numbers do not end"))
    };
    ids.iter().map(key).collect()
}

/// A reference is a URI, and clients differ on decoding one. No key holds a `-` of its own.
fn spelt(name: &str, form: Form) -> String {
    let mut key = String::with_capacity(name.len());
    for letter in name.chars() {
        match letter {
            _ if !letter.is_alphanumeric() => key.push('_'),
            _ if letter.is_ascii() || form == Form::Exact => key.push(letter),
            _ => key += &format!("-{:x}-", u32::from(letter)),
        }
    }
    key
}
