//! serde drops a flattened `Option` on any error, and reads aliases among a flattened map's keys.

use std::collections::BTreeMap;

use serde::de::Error;
use serde::{Deserialize, Deserializer};

use crate::support::{assert_reports, inputs, reports};

/// Refuses by a constructor, and in words, that serde also uses for a value of the wrong form.
fn at_most_two<'de, D: Deserializer<'de>>(json: D) -> Result<Vec<u8>, D::Error> {
    match Vec::deserialize(json)? {
        ids if ids.len() == 3 => Err(Error::invalid_length(3, &"at most 2 elements")),
        ids if ids.len() == 4 => Err(Error::missing_field("ids")),
        ids => Ok(ids),
    }
}

impl TryFrom<String> for Secret {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text == "sesame" { Ok(Self) } else { Err("no sample will do") }
    }
}

inputs! {
    struct Filter { #[serde(deserialize_with = "at_most_two")] ids: Vec<u8> }
    struct Later { first: u8, #[serde(deserialize_with = "at_most_two")] ids: Vec<u8> }
    struct Second { #[serde(flatten)] later: Option<Later> }
    struct Search { #[serde(flatten)] filter: Option<Filter> }

    #[serde(try_from = "String")]
    struct Secret;
    struct Place { lat: u8, lon: u8 }
    struct Guarded { secret: Secret, #[serde(flatten)] place: Option<Place> }

    struct Account {
        #[serde(default, alias = "n")] #[schemars(range(max = 5))] count: u8,
        #[serde(default)] #[schemars(skip)] is_admin: bool,
        #[serde(flatten)] rest: BTreeMap<String, serde_json::Value>,
    }
}

/// The source of such a type cannot be read, since the macros expand no rule that takes a pattern.
macro_rules! unread {
    ($name:ident, $unused:pat) => {
        inputs! {
            #[serde(tag = "by")]
            enum Order { Date, Size }
            struct Sorted { limit: u8, #[serde(flatten)] order: Order }
            struct $name { #[serde(flatten)] place: Option<Place>, #[serde(flatten)] sorted: Option<Sorted> }
        }
    };
}

unread!(Unread, Some(_));

reports!(Tools {
    search: Search,
    second: Second,
    guarded: Guarded,
    account: Account,
    unread: Unread
});

#[test]
fn a_flattened_option_is_not_dropped_whatever_its_error_says() {
    assert_reports(
        &Tools::new(),
        &[
            ("search", "{}", Ok("Search { filter: None }")),
            ("search", r#"{"ids":[1,2]}"#, Ok("Search { filter: Some(Filter { ids: [1, 2] }) }")),
            (
                "search",
                r#"{"ids":[1,2,3]}"#,
                Err("value.ids: wrong length, expected at most 2 elements"),
            ),
            ("second", r#"{"first":1,"ids":[1,2,3]}"#, Err("value.ids: wrong length")),
            ("search", r#"{"ids":[1,2,3,4]}"#, Err("value.ids: missing field")),
        ],
    );
}

#[test]
fn half_a_flattened_option_is_refused_whatever_is_beside_it() {
    assert_reports(
        &Tools::new(),
        &[
            ("guarded", r#"{"secret":"sesame","lat":1}"#, Err("value.lon: missing")),
            ("guarded", r#"{"secret":"sesame"}"#, Ok("Guarded { secret: Secret, place: None }")),
            ("unread", r#"{"lat":1}"#, Err("value.lat: ")),
            ("unread", r#"{"limit":1}"#, Err("value.limit: ")),
            (
                "unread",
                r#"{"lat":1,"lon":2}"#,
                Ok("Unread { place: Some(Place { lat: 1, lon: 2 }), sorted: None }"),
            ),
        ],
    );
}

#[test]
fn a_maps_key_never_sets_a_field() {
    assert_reports(
        &Tools::new(),
        &[
            ("account", r#"{"n":200}"#, Err("value.count: expected an integer from 0 to 5")),
            ("account", r#"{"is_admin":true}"#, Err("value.is_admin: ")),
            (
                "account",
                r#"{"count":5,"x":1}"#,
                Ok(r#"Account { count: 5, is_admin: false, rest: {"x": Number(1)} }"#),
            ),
        ],
    );
}
