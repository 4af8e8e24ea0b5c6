//! An alias is one more name for its field or variant, under the same limits.

use std::collections::{BTreeMap, BTreeSet};

use webmcp_tool::{Toolset, toolset, webmcp_tool};

use crate::support::{assert_mentions, assert_reports, call, inputs, listed, reports};

inputs! {
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    enum Color { #[serde(alias = "Grey")] Gray, /** Warm. */ #[serde(alias = "Crimson")] Red }
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    #[serde(rename_all = "camelCase")]
    struct Page { #[serde(alias = "n", alias = "size")] #[schemars(range(max = 5))] per_page: u8 }
    struct Generic<T> { #[serde(alias = "data")] inner: T }

    enum External { #[serde(alias = "Old")] New { #[serde(alias = "x")] a: u8 }, #[serde(alias = "Nil")] Unit }
    #[serde(tag = "op")]
    enum Internal { #[serde(alias = "rm")] Remove(Page), Keep { n: String } }
    #[serde(tag = "t", content = "c")]
    enum Adjacent { #[serde(alias = "one")] One(Page), Two }
    #[serde(untagged)]
    enum Loose { Paged(Page), Color(Color), Text(String), Other(BTreeMap<String, bool>) }
    #[serde(untagged)]
    enum Twins { Plain { count: u8 }, Aliased { #[serde(alias = "n")] count: u16 } }

    struct Place { #[serde(alias = "y")] lat: u8, lon: u8 }
    struct Flat { #[serde(flatten)] page: Page, #[serde(flatten)] place: Option<Place> }
    struct FlatEnum { id: u8, #[serde(flatten)] kind: External }
    struct Open { #[serde(flatten)] page: Page, #[serde(flatten)] rest: BTreeMap<String, u8> }
    struct Wrapped<T> { id: u8, #[serde(flatten)] inner: T }
    #[serde(rename_all = "camelCase")]
    struct Unaliased { per_page: u8 }
    struct Stolen { #[serde(default, alias = "b")] a: u8, #[serde(flatten)] other: Other }
    struct Other { b: Option<u8> }
}

reports!(Tools {
    page: Page, deep: Option<Vec<BTreeMap<String, Generic<Page>>>>, colors: BTreeSet<Color>,
    pages: BTreeSet<Page>, keyed: BTreeMap<Color, u8>, external: External, internal: Internal,
    adjacent: Adjacent, loose: Loose, twins: Twins, flat: Flat, flat_enum: FlatEnum, open: Open,
    wrapped: (Wrapped<Page>, Option<Wrapped<Unaliased>>),
});

#[test]
fn an_alias_is_taken_at_any_depth_and_under_any_tagging() {
    assert_reports(
        &Tools::new(),
        &[
            ("page", r#"{"size":"5"}"#, Ok("Page { per_page: 5 }")),
            (
                "deep",
                r#"[{"k":{"data":{"n":1}}}]"#,
                Ok(r#"Some([{"k": Generic { inner: Page { per_page: 1 } }}])"#),
            ),
            ("colors", r#"["Grey","crimson"]"#, Ok("{Gray, Red}")),
            ("keyed", r#"{"Grey":1}"#, Ok("{Gray: 1}")),
            ("external", r#"{"Old":{"x":1}}"#, Ok("New { a: 1 }")),
            ("external", r#""Nil""#, Ok("Unit")),
            ("internal", r#"{"op":"rm","n":1}"#, Ok("Remove(Page { per_page: 1 })")),
            ("internal", r#"{"op":"Keep","n":"1"}"#, Ok(r#"Keep { n: "1" }"#)),
            ("adjacent", r#"{"c":{"n":1},"t":"one"}"#, Ok("One(Page { per_page: 1 })")),
            ("loose", r#"{"n":1}"#, Ok("Paged(Page { per_page: 1 })")),
            (
                "wrapped",
                r#"[{"id":1,"n":2},null]"#,
                Ok("(Wrapped { id: 1, inner: Page { per_page: 2 } }, None)"),
            ),
            ("loose", r#""Grey""#, Ok("Color(Gray)")),
            (
                "flat",
                r#"{"n":1,"y":2,"lon":3}"#,
                Ok("Flat { page: Page { per_page: 1 }, place: Some(Place { lat: 2, lon: 3 }) }"),
            ),
            (
                "flat_enum",
                r#"{"id":1,"Old":{"x":2}}"#,
                Ok("FlatEnum { id: 1, kind: New { a: 2 } }"),
            ),
            (
                "open",
                r#"{"n":1,"m":9}"#,
                Ok(r#"Open { page: Page { per_page: 1 }, rest: {"m": 9} }"#),
            ),
        ],
    );
    assert!(!listed::<Tools>("page").to_string().contains("size"));
}

#[test]
fn an_alias_passes_no_limit_and_is_not_a_second_value() {
    assert_reports(
        &Tools::new(),
        &[
            ("page", r#"{"n":6}"#, Err("value.perPage: expected an integer from 0 to 5")),
            ("open", r#"{"n":6}"#, Err("value.perPage: expected an integer from 0 to 5")),
            ("loose", r#"{"n":6}"#, Err("value.perPage: expected an integer from 0 to 5")),
            ("page", r#"{"perPage":1,"n":1}"#, Err("duplicate")),
            ("page", r#"{"size":1,"n":2}"#, Err("duplicate")),
            ("open", r#"{"perPage":1,"n":200}"#, Err("duplicate")),
            ("loose", r#"{"perPage":1,"n":2}"#, Err("duplicate")),
            ("colors", r#"["Grey","Gray"]"#, Err("duplicate")),
            ("pages", r#"[{"n":1},{"perPage":1}]"#, Err("duplicate")),
            ("keyed", r#"{"Grey":1,"Gray":2}"#, Err("duplicate")),
            ("flat", r#"{"n":1,"y":2}"#, Err("value.lon: missing")),
            ("wrapped", r#"[{"id":1,"n":2},{"id":1,"n":2}]"#, Err("value[1].n: unknown key")),
            ("page", r#"{"N":1}"#, Err("value.N: unknown key")),
        ],
    );
}

#[test]
fn an_alias_never_moves_a_value_to_another_variant() {
    assert_reports(
        &Tools::new(),
        &[
            ("twins", r#"{"n":1}"#, Err("value: ambiguous")),
            ("twins", r#"{"n":"1"}"#, Err("value: ambiguous")),
            ("twins", r#"{"n":300}"#, Ok("Aliased { count: 300 }")),
        ],
    );
}

/// Finds text.
#[webmcp_tool]
fn find(
    #[serde(alias = "q")]
    #[schemars(length(max = 3))]
    query: String,
) -> String {
    query
}

toolset!(Parameters { find });

#[test]
fn a_parameter_has_its_aliases() {
    let find = |json| call(&Parameters::new(), "find", json);
    assert_eq!(find(r#"{"q":"abc"}"#).unwrap(), r#""abc""#);
    assert_mentions(&find(r#"{"q":"abcd"}"#).unwrap_err(), &["query: ", "at most 3"]);
    assert_mentions(&find(r#"{"q":"a","query":"b"}"#).unwrap_err(), &["duplicate"]);
}

reports!(Stopped { stolen: Stolen });

#[test]
fn an_alias_that_takes_a_later_fields_key_stops_generation() {
    let message = Stopped::definitions().unwrap_err().to_string();
    assert_mentions(&message, &["`Stolen.b`: serde reads this key as `a`", "remove the alias"]);
}
