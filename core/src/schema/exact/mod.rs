//! Rewrites what schemars emits into the exact dialect, which says the same in few forms.
//!
//! Named types stay in the root's `$defs`, and every schema is one of:
//!
//! - `{ "$ref": "#/$defs/Name" }`, where the name is not escaped;
//! - `{}`, which allows anything, or `{ "not": {} }`, which allows nothing;
//! - one `type` with the keywords of that type, and `enum` in place of `const`;
//! - `oneOf` for a tagged enum, or `anyOf` for branches that serde tries in order.
//!
//! Each may carry annotations. A plain struct has no `additionalProperties`.

mod keywords;
mod merge;
mod numbers;
mod objects;
mod references;
#[cfg(test)]
mod tests;
mod types;
mod unions;

use serde_json::Value;

use super::{Problem, View, unless_problems, walk};

/// Rewrites a draft 2020-12 schema into the exact dialect, or says what cannot be enforced.
pub fn exact(raw: &Value, view: View) -> Result<Value, Vec<Problem>> {
    let mut schema = raw.clone();
    let mut problems = Vec::new();
    keywords::expand_booleans(&mut schema);
    references::normalize(&mut schema, &mut problems);
    references::prune(&mut schema);
    walk::each(&mut schema, "", &mut |node, path| keywords::screen(node, path, &mut problems));
    unless_problems((), problems)?;

    merge::conjunctions(&mut schema).map_err(|problem| vec![problem])?;
    references::refuse_bare_cycles(&schema).map_err(|problem| vec![problem])?;
    walk::rewrite(&mut schema, |node| numbers::state_bounds(node, view));
    walk::rewrite(&mut schema, types::settle_enum);
    walk::rewrite(&mut schema, objects::declare_required);
    references::inline_empty_types(&mut schema);
    walk::rewrite(&mut schema, unions::simplify);
    walk::rewrite(&mut schema, objects::close_variants);
    if view == View::Input {
        walk::rewrite(&mut schema, objects::mark_optional_variants);
    }
    references::prune(&mut schema);
    Ok(schema)
}
