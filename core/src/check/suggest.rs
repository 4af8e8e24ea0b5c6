//! "Did you mean".

const MAX_LETTERS: usize = 48;

/// The nearest of `known`, if `given` could be a misspelling of it.
pub fn nearest<'k>(given: &str, known: &[&'k str]) -> Option<&'k str> {
    let given = letters(given)?;
    let mut best = None;
    let mut best_distance = (given.len() / 3).max(1) + 1;
    for &name in known {
        let Some(letters) = letters(name) else { continue };
        let distance = distance(&given, &letters);
        if distance < best_distance && distance < letters.len() {
            (best, best_distance) = (Some(name), distance);
        }
    }
    best
}

/// Case and separators are ignored, so that `note_text` finds `noteText`.
fn letters(name: &str) -> Option<Vec<u8>> {
    let mut letters = Vec::new();
    for byte in name.bytes().filter(|byte| !b"_- ".contains(byte)).take(MAX_LETTERS + 1) {
        letters.push(byte.to_ascii_lowercase());
    }
    (letters.len() <= MAX_LETTERS).then_some(letters)
}

/// Insertions, deletions, substitutions and swaps of neighbours.
fn distance(left: &[u8], right: &[u8]) -> usize {
    let mut table = [[0u8; MAX_LETTERS + 1]; MAX_LETTERS + 1];
    for i in 0..=left.len() {
        for j in 0..=right.len() {
            table[i][j] = if i == 0 || j == 0 {
                (i + j) as u8
            } else {
                let is_swap =
                    i > 1 && j > 1 && left[i - 1] == right[j - 2] && left[i - 2] == right[j - 1];
                let swap = if is_swap { table[i - 2][j - 2] + 1 } else { u8::MAX };
                let substitution = table[i - 1][j - 1] + u8::from(left[i - 1] != right[j - 1]);
                substitution.min(swap).min(table[i - 1][j] + 1).min(table[i][j - 1] + 1)
            };
        }
    }
    table[left.len()][right.len()].into()
}

#[cfg(test)]
mod tests {
    use super::nearest;

    #[test]
    fn finds_slips_and_other_cases_but_not_strangers() {
        let known = ["name", "address", "noteText", "x"];
        assert_eq!(nearest("nmae", &known), Some("name"));
        assert_eq!(nearest("adress", &known), Some("address"));
        assert_eq!(nearest("limt", &["limit"]), Some("limit"));
        assert_eq!(nearest("note_text", &known), Some("noteText"));
        assert_eq!(nearest("X", &known), Some("x"));
        assert_eq!(nearest("y", &known), None);
        assert_eq!(nearest("colour", &known), None);
        assert_eq!(nearest(&"a".repeat(10_000), &known), None);
    }
}
