//! Finds a repeated item or key in O(n log n), whatever the items are.

use std::collections::BinaryHeap;
use std::hash::{DefaultHasher, Hasher};

use crate::json::{Document, Position, Token};

/// Up to this many keys are quicker to compare than to hash.
const FEW_KEYS: u32 = 16;

/// When two values count as one.
#[derive(Clone, Copy)]
pub(super) struct Sameness {
    /// A struct's null is an absent `Option`.
    pub ignores_nulls: bool,
    pub canonical: Option<Canonical>,
}

/// Gives one spelling for all that mean the same, if the text has others.
type Canonical = fn(&str) -> Option<Vec<u8>>;

impl Sameness {
    pub const JSON: Self = Self { ignores_nulls: false, canonical: None };
}

/// An array's item or an object's key that equals an earlier one. Equal digests count as equal
/// values: a collision can only refuse an input, and takes about four billion items to meet by chance.
pub(super) fn find_repeat(
    document: &Document<'_>,
    container: Position,
    sameness: Sameness,
) -> Option<Position> {
    let members = || document.children(container).map(|(key, _)| key);
    if let (Token::Object { len: ..=FEW_KEYS, .. }, None) =
        (document.token(container), sameness.canonical)
    {
        let mut earlier = [""; FEW_KEYS as usize];
        let (_, repeat) = members().enumerate().find(|&(index, key)| {
            earlier[index] = document.key(key);
            earlier[..index].contains(&earlier[index])
        })?;
        return Some(repeat);
    }
    // A heap sorts in a fraction of the code that `sort_unstable` adds to a module.
    let mut digests = BinaryHeap::new();
    members().for_each(|member| digests.push((digest(document, member, sameness), member)));
    while let Some((digest, member)) = digests.pop() {
        if digests.peek().is_some_and(|&(next, _)| next == digest) {
            return Some(member);
        }
    }
    None
}

fn digest(document: &Document<'_>, at: Position, sameness: Sameness) -> u64 {
    let mut sum = 0u64;
    for (key, value) in document.children(at) {
        let inner = digest(document, value, sameness);
        if key == value {
            sum = combine(sum, inner);
        } else if !matches!(document.token(value), Token::Null) || !sameness.ignores_nulls {
            // Adding makes the order of the keys irrelevant.
            sum = sum.wrapping_add(combine(digest(document, key, Sameness::JSON), inner));
        }
    }
    match document.token(at) {
        Token::Text { .. } => {
            let text = document.key(at);
            hash(
                0,
                sameness.canonical.and_then(|it| it(text)).as_deref().unwrap_or(text.as_bytes()),
            )
        }
        Token::Boolean(value) => combine(1, u64::from(value)),
        Token::Array { .. } => combine(3, sum),
        Token::Object { .. } => combine(4, sum),
        token => token.number().map_or(5, |number| combine(6, number.to_bits())),
    }
}

fn combine(first: u64, second: u64) -> u64 {
    hash(first, &second.to_le_bytes())
}

#[inline(never)]
fn hash(prefix: u64, bytes: &[u8]) -> u64 {
    let mut hasher = DefaultHasher::new();
    for part in [&prefix.to_le_bytes(), bytes] {
        hasher.write(part);
    }
    hasher.finish()
}
