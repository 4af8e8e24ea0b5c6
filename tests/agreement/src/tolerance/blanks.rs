//! `""` and `"null"` stand for an optional value that is left out, unless they could be one.

use std::collections::BTreeMap;

use webmcp_tool::{AsString, toolset, webmcp_tool};

use crate::support::{assert_mentions, assert_reports, call, inputs, reports};

const fn five() -> Option<u8> {
    Some(5)
}

inputs! {
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    enum Mode { Null, Fast }
    enum Speed { Slow }
    struct Of<T> { it: Option<T> }
    struct Short { #[schemars(length(min = 1))] it: Option<String> }
    struct Defaulted { #[serde(default)] flag: bool, #[serde(default = "five")] count: Option<u8> }
    struct Patch { #[serde(default, with = "serde_with::rust::double_option")] #[schemars(with = "Option<u8>")] it: Option<Option<u8>> }
    #[serde(tag = "op")]
    enum Tagged { Set { it: Option<u8> }, Clear }
    #[serde(untagged)]
    enum Either { Count { it: Option<u8>, n: u8 }, Text { it: String, n: u8 } }
    struct Place { lat: u8, lon: u8 }
    struct Flat { #[serde(flatten)] place: Option<Place> }
    struct Counted { #[schemars(length(min = 1))] it: BTreeMap<Mode, u8> }
}

reports!(Tools {
    number: Of<u8>, list: Of<Vec<String>>, speed: Of<Speed>, id: Of<uuid::Uuid>, ratio: Of<AsString<f64>>,
    nested: Of<Of<bool>>, text: Of<String>, any: Of<serde_json::Value>, mode: Of<Mode>, short: Short,
    defaulted: Defaulted, patch: Patch, tagged: Vec<Tagged>, either: Either, flat: Flat,
    items: Vec<Option<u8>>, counted: Counted,
});

#[test]
fn a_blank_that_the_type_cannot_hold_is_absent() {
    for blank in [r#""""#, r#""null""#] {
        let json = &format!(r#"{{"it":{blank}}}"#);
        let cases = ["number", "list", "speed", "id", "ratio", "nested"];
        assert_reports(&Tools::new(), &cases.map(|tool| (tool, &**json, Ok("Of { it: None }"))));
    }
    assert_reports(
        &Tools::new(),
        &[
            ("short", r#"{"it":""}"#, Ok("Short { it: None }")),
            (
                "defaulted",
                r#"{"flag":"null","count":""}"#,
                Ok("Defaulted { flag: false, count: Some(5) }"),
            ),
            ("tagged", r#"[{"op":"Set","it":""}]"#, Ok("[Set { it: None }]")),
            ("flat", r#"{"lat":"","lon":""}"#, Ok("Flat { place: None }")),
        ],
    );
}

#[test]
fn a_blank_that_could_mean_something_else_is_not() {
    assert_reports(
        &Tools::new(),
        &[
            ("text", r#"{"it":""}"#, Ok(r#"Of { it: Some("") }"#)),
            ("short", r#"{"it":"null"}"#, Ok(r#"Short { it: Some("null") }"#)),
            ("any", r#"{"it":"null"}"#, Ok(r#"Of { it: Some(String("null")) }"#)),
            ("mode", r#"{"it":"null"}"#, Ok("Of { it: Some(Null) }")),
            ("either", r#"{"it":"","n":1}"#, Ok(r#"Text { it: "", n: 1 }"#)),
            ("either", r#"{"it":"","n":"1"}"#, Ok(r#"Text { it: "", n: 1 }"#)),
            ("defaulted", r#"{"count":"null"}"#, Err("value.count: ")),
            ("patch", r#"{"it":"null"}"#, Err("value.it: ")),
            ("patch", r#"{"it":""}"#, Err("value.it: ")),
            ("flat", r#"{"lat":"","lon":1}"#, Err("value.lat: missing")),
            ("items", r#"[""]"#, Err("value[0]: ")),
            ("counted", r#"{"it":{"Fast":""}}"#, Err("value.it.Fast: ")),
            (
                "counted",
                r#"{"it":{"Fast":null}}"#,
                Err("value.it: expected an object of at least 1"),
            ),
            ("number", r#"{"it":" "}"#, Err("value.it: ")),
        ],
    );
}

/// Reports its arguments.
#[webmcp_tool]
fn optional(limit: Option<u8>, note: Option<Option<u8>>) -> String {
    format!("{limit:?} {note:?}")
}

toolset!(Parameters { optional });

#[test]
fn null_for_the_arguments_gives_none_of_them() {
    let optional = |json| call(&Parameters::new(), "optional", json);
    for json in ["null", " null ", r#"{"limit":""}"#] {
        assert_eq!(optional(json).unwrap(), r#""None None""#);
    }
    assert_mentions(&optional(r#"{"note":"null"}"#).unwrap_err(), &["note: "]);
    assert_mentions(&call(&Tools::new(), "text", "null").unwrap_err(), &["value: missing"]);
}
