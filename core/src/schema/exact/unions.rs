//! Removes needless nesting from unions.

use crate::schema::walk::{self, Keywords};

/// Splices in bare unions of the same kind, and drops repeated and impossible branches.
pub fn simplify(schema: &mut Keywords) {
    let Some((keyword, written)) = walk::take_union(schema) else { return };
    let mut branches = Vec::new();
    for mut branch in written {
        match branch.get(keyword) {
            Some(_) if walk::entries(&branch).count() == 1 => {
                walk::extend_distinct(&mut branches, walk::into_list(branch[keyword].take()));
            }
            _ => walk::extend_distinct(&mut branches, [branch]),
        }
    }
    walk::replace(schema, walk::union_of(keyword, branches));
}
