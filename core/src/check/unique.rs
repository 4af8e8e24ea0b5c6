//! Finds a repeated item in O(n log n), whatever the items are.

use std::collections::BinaryHeap;
use std::hash::{DefaultHasher, Hasher};

use crate::json::{Document, Position, Token};

/// An item that equals an earlier one. Equal digests count as equal values: a collision can only
/// refuse an input, and takes about four billion items to meet by chance.
pub(super) fn find_repeat(document: &Document<'_>, array: Position) -> Option<Position> {
    // A heap sorts in a fraction of the code that `sort_unstable` adds to a module.
    let mut digests = BinaryHeap::new();
    let mut items = document.contents(array);
    while let Some(item) = items.next_item(document) {
        digests.push((digest(document, item), item));
    }
    while let Some((digest, item)) = digests.pop() {
        if digests.peek().is_some_and(|&(next, _)| next == digest) {
            return Some(item);
        }
    }
    None
}

fn digest(document: &Document<'_>, at: Position) -> u64 {
    let mut contents = document.contents(at);
    match document.token(at) {
        Token::Text { .. } => hash(0, document.key(at).as_bytes()),
        Token::Boolean(value) => combine(1, u64::from(value)),
        Token::Array { .. } => {
            let mut sum = 2;
            while let Some(item) = contents.next_item(document) {
                sum = combine(sum, digest(document, item));
            }
            combine(3, sum)
        }
        Token::Object { .. } => {
            // Adding makes the order of the keys irrelevant.
            let mut sum = 0u64;
            while let Some((key, value)) = contents.next_entry(document) {
                sum = sum.wrapping_add(combine(digest(document, key), digest(document, value)));
            }
            combine(4, sum)
        }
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
