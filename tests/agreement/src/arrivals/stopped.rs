//! What no call could be trusted with has no definition, and no sample decides that.

use std::collections::BTreeMap;

use webmcp_tool::Toolset;

use crate::support::{assert_mentions, assert_reports, inputs, reports};

inputs! {
    struct From { id: u8, from: u8 }
    struct To { id: u8, to: u8 }
    struct SharedKey { #[serde(flatten)] from: Option<From>, #[serde(flatten)] to: Option<To> }

    struct Inner { name: String, #[serde(flatten)] from: Option<From> }
    struct Nested { #[serde(flatten)] inner: Option<Inner> }

    #[serde(tag = "kind")]
    enum Kind { Small, Large }
    struct Leaky { #[serde(flatten)] kind: Kind, #[serde(flatten)] rest: BTreeMap<String, String> }

    struct Misplaced { #[schemars(inner(range(max = 9)))] names: Vec<String> }
    struct Renamed { #[serde(default)] #[schemars(rename = "other")] name: String }

    struct Spaced { #[schemars(extend("x-mcp-header" = "My Region"))] region: String }
    struct Fraction { #[schemars(extend("x-mcp-header" = "Ratio"))] ratio: f64 }
    struct Listed { regions: Vec<Region> }
    struct Region { #[schemars(extend("x-mcp-header" = "Region"))] region: String }
    struct Loose { #[schemars(pattern(r"\p{LETTER}"))] text: String }
}

macro_rules! unread {
    ($name:ident, $unused:pat) => {
        inputs! { struct $name { #[schemars(length(max = 1))] counts: BTreeMap<String, u8> } }
    };
}

unread!(Unread, Some(_));

reports!(Stopped {
    shared_key: SharedKey,
    nested: Nested,
    leaky: Leaky,
    misplaced: Misplaced,
    renamed: Renamed,
    spaced: Spaced,
    fraction: Fraction,
    listed: Listed,
    loose: Loose,
    unread: Unread,
});

#[test]
fn each_is_named_once_with_its_field_and_fix() {
    let expected = [
        ("shared_key", "`SharedKey.id`: two fields have this key", "rename one"),
        ("nested", "`Nested`: a flattened `Option` holds", "remove `#[serde(flatten)]`"),
        ("leaky", "`Leaky`: serde would also put", "remove `#[serde(flatten)]`"),
        ("misplaced", "`Misplaced.names`: `range` does not apply", "check the rule in the tool"),
        ("renamed", "`Renamed.other`: serde reads this field as `name`", "the same name"),
        ("spaced", "`value.region`: the `x-mcp-header` \"My Region\"", "ASCII letters"),
        ("fraction", "`value.ratio`: the `x-mcp-header`", "remove it"),
        ("listed", "`value.regions[].region`: the `x-mcp-header`", "on an argument"),
        ("loose", "`Loose.text`: ", r"\p{LETTER}"),
        ("unread", "`Unread.counts`: schemars drops `length`", "outside the macro"),
    ];
    let message = Stopped::definitions().unwrap_err().to_string();
    assert_eq!(message.lines().count(), expected.len(), "{message}");
    for (line, (tool, fault, fix)) in message.lines().zip(expected) {
        assert_mentions(line, &[&format!("tool `{tool}`"), fault, fix]);
    }
}

inputs! {
    struct Tree { #[schemars(extend("x-mcp-header" = "Name"))] name: String, children: Vec<Tree> }
    struct Forest { spaced: Spaced, trees: Vec<Tree> }
}

reports!(Forests { first: Forest, second: Forest });

#[test]
fn the_headers_of_a_tool_and_of_its_recursive_types_are_named_together() {
    let message = Forests::definitions().unwrap_err().to_string();
    assert_eq!(message.lines().count(), 4, "{message}");
    for (line, header) in message.lines().zip(["My Region", "Name"].repeat(2)) {
        assert_mentions(line, &[&format!("the `x-mcp-header` {header:?}")]);
    }
}

impl std::convert::From<String> for Prefix {
    fn from(text: String) -> Self {
        Self(text[..3].to_owned())
    }
}

inputs! {
    #[serde(from = "String")]
    struct Prefix(String);
    struct Headed { #[schemars(extend("x-mcp-header" = "Region"), pattern(r"^\p{Letter}+$"))] region: String }
}

reports!(Started { prefix: Prefix, headed: Headed });

#[test]
fn defining_a_tool_runs_none_of_its_decoding() {
    assert_eq!(Started::definitions().unwrap().len(), 2);
    assert_reports(
        &Started::new(),
        &[
            ("prefix", r#""abcd""#, Ok(r#"Prefix("abc")"#)),
            ("headed", r#"{"region":"é"}"#, Ok(r#"Headed { region: "é" }"#)),
        ],
    );
}
