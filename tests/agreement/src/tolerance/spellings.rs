//! Letter case, numbers that lack their quotes, durations, and enums of numbers.

use std::collections::{BTreeMap, BTreeSet};

use schemars::{JsonSchema, JsonSchema_repr};
use serde::Deserialize;
use serde_with::{DisplayFromStr, serde_as};
use webmcp_tool::AsString;

use crate::support::{assert_reports, inputs, listed, report, reports};

inputs! {
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    #[serde(rename_all = "snake_case")]
    enum State { /** Not done. */ Open, OnHold, #[serde(rename = "été")] Summer }
    enum Unit { Mb, MB, Kb }
    enum External { Mb(u8), MB(u8), Circle { state: State } }
    #[serde(tag = "op")]
    enum Internal { Mb, MB, Set { n: u8 }, Add { n: u8 }, #[serde(rename = "2")] Two }
    #[serde(tag = "t", content = "c")]
    enum Adjacent { One(State), Two(State) }
    struct Flat { state: State, #[serde(flatten)] op: Option<Internal> }
    #[serde(untagged)]
    enum Named { Known(State), Other(String) }
    #[serde(untagged)]
    enum Rows { Known { state: State, n: u8 }, Other { state: String, n: u8 } }
    #[serde(untagged)]
    enum OneOrMany { One(State), Many(Vec<State>) }

    enum Version { #[serde(rename = "1")] One, #[serde(rename = "7")] Seven, #[serde(rename = "007")] Agent }
    struct Id(AsString<u64>);
    struct Limited { #[schemars(range(max = 9))] id: Option<AsString<u64>> }
    #[serde(untagged)]
    enum Key { Id(AsString<u64>), Name(String) }
}

#[serde_as]
#[derive(Debug, Deserialize, JsonSchema)]
#[allow(dead_code, reason = "only `Debug` reads the fields")]
struct Adapted {
    #[serde_as(as = "Vec<DisplayFromStr>")]
    ids: Vec<u64>,
}

/// How urgent it is.
#[derive(Debug, serde_repr::Deserialize_repr, JsonSchema_repr)]
#[repr(u8)]
enum Priority {
    /// It can wait
    /// a week.
    Low = 1,
    #[cfg(any())]
    Unbuilt = 5,
    High = 9,
}

reports!(Tools {
    state: Option<State>, states: BTreeSet<State>, keyed: BTreeMap<State, u8>, unit: Unit,
    external: External, internal: Internal, adjacent: Adjacent, flat: Flat, named: Named, rows: Rows,
    several: OneOrMany, version: Version, ids: BTreeMap<String, Vec<Id>>, limited: Limited, key: Key,
    text: String, adapted: Adapted, span: jiff::Span, signed: jiff::SignedDuration,
    priority: Option<Priority>,
});

#[test]
fn a_variant_in_another_letter_case_is_repaired_if_only_one_matches() {
    assert_reports(
        &Tools::new(),
        &[
            ("state", r#""ON_HOLD""#, Ok("Some(OnHold)")),
            ("state", r#""ÉTÉ""#, Ok("Some(Summer)")),
            ("keyed", r#"{"Open":1}"#, Ok("{Open: 1}")),
            ("unit", r#""kb""#, Ok("Kb")),
            ("external", r#"{"circle":{"state":"OPEN"}}"#, Ok("Circle { state: Open }")),
            ("internal", r#"{"op":"add","n":"1"}"#, Ok("Add { n: 1 }")),
            ("adjacent", r#"{"t":"TWO","c":"Open"}"#, Ok("Two(Open)")),
            (
                "flat",
                r#"{"state":"Open","op":"add","n":1}"#,
                Ok("Flat { state: Open, op: Some(Add { n: 1 }) }"),
            ),
            ("flat", r#"{"state":"Open"}"#, Ok("Flat { state: Open, op: None }")),
            ("several", r#""Open""#, Ok("One(Open)")),
            ("several", r#"["Open"]"#, Ok("Many([Open])")),
            ("unit", r#""mb""#, Err("value: expected one of")),
            ("external", r#"{"mb":1}"#, Err("value")),
            ("internal", r#"{"op":"mb"}"#, Err("value.op: expected one of")),
            ("state", r#""onhold""#, Err(r#"did you mean "on_hold""#)),
            ("internal", r#"{"op":"Add","N":1}"#, Err("value.N: unknown key")),
            ("states", r#"["open","OPEN"]"#, Err("duplicate")),
            ("keyed", r#"{"open":1,"OPEN":2}"#, Err("duplicate")),
            ("named", r#""OPEN""#, Ok(r#"Other("OPEN")"#)),
            ("rows", r#"{"state":"OPEN","n":1}"#, Ok(r#"Other { state: "OPEN", n: 1 }"#)),
            ("rows", r#"{"state":"OPEN","n":"1"}"#, Err("value.state: ")),
        ],
    );
}

#[test]
fn a_number_is_quoted_only_where_its_zeros_cannot_matter() {
    assert_reports(
        &Tools::new(),
        &[
            ("ids", r#"{"a":[1,"2"]}"#, Ok(r#"{"a": [Id(AsString(1)), Id(AsString(2))]}"#)),
            ("limited", r#"{"id":9}"#, Ok("Limited { id: Some(AsString(9)) }")),
            ("adapted", r#"{"ids":[1]}"#, Ok("Adapted { ids: [1] }")),
            ("version", "1", Ok("One")),
            ("internal", r#"{"op":2}"#, Ok("Two")),
            ("limited", r#"{"id":10}"#, Err("value.id: ")),
            ("limited", r#"{"id":1.5}"#, Err("value.id: ")),
            ("ids", r#"{"a":[9007199254740993]}"#, Err("value.a[0]: ")),
            ("version", "7", Err("value: ")),
            ("key", "7", Err("value: ")),
            ("text", "7", Err("value: ")),
        ],
    );
}

#[test]
fn a_duration_that_jiff_writes_is_taken() {
    for text in
        ["PT1.5S", "-P1D", "P1W2D", "P1Y2M3W4DT5H6M7.000000008S", "PT1H30S", "PT0S", "P1Y1D"]
    {
        let span: jiff::Span = text.parse().unwrap();
        let json = serde_json::to_string(&span).unwrap();
        assert_eq!(report(&Tools::new(), "span", &json), Ok(format!("{span:?}")));
    }
    assert_eq!(report(&Tools::new(), "signed", r#""-PT0.25S""#).unwrap(), "250ms ago");
    for json in [r#""P""#, r#""PT""#, r#""P1DT""#, r#""PT1.5H2M""#, r#""P1.5D""#, r#""1h""#] {
        assert_reports(&Tools::new(), &[("span", json, Err("a duration such as"))]);
    }
}

#[test]
fn an_enum_of_numbers_gives_each_ones_name_and_docs() {
    let schema = &listed::<Tools>("priority")["inputSchema"]["properties"]["value"];
    assert_eq!(schema["enum"], serde_json::json!([1, 9]));
    assert_eq!(schema["description"], "How urgent it is.\n1: Low. It can wait a week.\n9: High");
    assert_reports(&Tools::new(), &[("priority", r#""9""#, Ok("Some(High)"))]);
}
