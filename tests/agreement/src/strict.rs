//! The limits that OpenAI's guide to structured outputs puts on one schema.

use serde_json::{Map, Value, json};
use webmcp_tool_core::schema::openai_strict;

use crate::support::{assert_mentions, define};

fn object(fields: impl IntoIterator<Item = (String, Value)>) -> Value {
    json!({ "type": "object", "properties": Map::from_iter(fields) })
}

fn holding(field: Value) -> Value {
    object([("a".to_owned(), field)])
}

fn texts(count: usize, width: usize) -> Vec<String> {
    (0..count).map(|index| format!("{index:0width$}")).collect()
}

/// `schema` makes one that has `most` of something, and then one that has more.
#[track_caller]
fn assert_limit(most: usize, what: &str, schema: impl Fn(usize) -> Value) {
    let [within, past] = [most, most + 1].map(|size| {
        let defined = define(&schema(size)).unwrap();
        openai_strict(&defined.tools[0].input, &defined.types)
    });
    within.unwrap();
    assert_mentions(&past.unwrap_err()[0].message, &[&format!("has {} {what}", most + 1)]);
}

#[test]
fn a_schema_may_reach_each_limit_and_not_pass_it() {
    let flag = || json!({ "type": "boolean" });
    let listing = |values: &[String]| json!({ "type": "string", "enum": values });
    assert_limit(5000, "properties", |count| {
        let names = texts(count - 100, 1);
        let group = |names: &[String]| object(names.iter().map(|name| (name.clone(), flag())));
        let mut groups: Vec<_> = names.chunks(50).map(group).collect();
        groups.resize(100, flag());
        object(texts(100, 1).into_iter().zip(groups))
    });
    assert_limit(10, "levels", |depth| {
        (0..depth).fold(flag(), |inner, _| holding(json!({ "type": "array", "items": inner })))
    });
    assert_limit(1000, "enum values", |count| {
        object(texts(9, 1).into_iter().zip(texts(count, 1).chunks(200).map(listing)))
    });
    assert_limit(120_000, "characters in names", |count| {
        holding(listing(&["é".repeat(count - 1)]))
    });
    assert_limit(15_000, "characters in an enum", |count| {
        holding(listing(&[texts(250, 50), vec!["a".repeat(count - 250 * 50)]].concat()))
    });
}
