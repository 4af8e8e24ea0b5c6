//! Rewrites an exact schema into the form that MCP clients and model APIs take.
//!
//! It differs in meaning on purpose in two ways: null for an optional input is accepted but not
//! advertised, and unknown keys are refused but not advertised.

mod inline;
mod shapes;
#[cfg(test)]
mod tests;
mod unions;

use serde_json::{Value, json};

use super::{View, walk};

/// `schema` describes an object.
pub fn portable(mut schema: Value, view: View) -> Value {
    match view {
        View::Input => walk::rewrite(&mut schema, unions::hide_optional_nulls),
        View::Output => walk::rewrite(&mut schema, shapes::drop_wide_bounds),
    }
    walk::rewrite(&mut schema, shapes::give_items);
    inline::references(&mut schema);
    walk::rewrite(&mut schema, shapes::spell_out_any);
    walk::rewrite(&mut schema, unions::flatten);
    walk::rewrite(&mut schema, |node| shapes::settle_format(node, view));
    walk::rewrite(&mut schema, |node| shapes::trim_annotations(node, view));
    if schema.get("properties").is_none() {
        schema["properties"] = json!({});
    }
    walk::rewrite(&mut schema, order_keywords);
    schema
}

/// Reads well, and does not depend on the order in which the transforms ran.
pub fn order_keywords(schema: &mut walk::Keywords) {
    const FIRST: &str = "$ref type title description enum properties required prefixItems items \
                         minimum maximum minLength maxLength minItems maxItems anyOf";
    let mut keywords: Vec<_> = std::mem::take(schema).into_iter().collect();
    keywords.sort_by_cached_key(|(keyword, _)| {
        let rank = FIRST.split(' ').position(|first| first == keyword).unwrap_or(usize::MAX);
        (keyword == "$defs", rank, keyword.clone())
    });
    schema.extend(keywords);
}
