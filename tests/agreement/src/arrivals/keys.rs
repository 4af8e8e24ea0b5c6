//! A map or a set keeps one of two keys that are equal once they are parsed.

use std::collections::{BTreeMap, BTreeSet};

use chrono::{DateTime, NaiveDate, Utc};
use serde_json::Value;
use uuid::Uuid;

use crate::support::{assert_reports, inputs, reports};

inputs! {
    struct Pair { #[schemars(length(min = 2))] ids: BTreeSet<Uuid> }
    struct Named { name: String }
}

reports!(Tools {
    days: BTreeMap<NaiveDate, u8>, ids: BTreeMap<Uuid, u8>, numbers: BTreeMap<u8, u8>,
    moments: BTreeSet<DateTime<Utc>>, pair: Pair, names: BTreeMap<String, u8>, named: Named, any: Value,
});

const LOWER: &str = "0a1b2c3d-0000-4000-8000-00000000abcd";

#[test]
fn two_spellings_of_one_value_are_refused() {
    let upper = LOWER.to_uppercase();
    assert_reports(
        &Tools::new(),
        &[
            ("days", r#"{"2020-01-01":1,"2020-1-1":2}"#, Err("- value")),
            ("ids", &format!(r#"{{"{LOWER}":1,"{upper}":2}}"#), Err("duplicate")),
            ("numbers", r#"{"7":1,"07":2}"#, Err("- value")),
            (
                "moments",
                r#"["2020-01-01T01:00:00+01:00","2020-01-01T00:00:00Z"]"#,
                Err("value[1]: "),
            ),
            ("pair", &format!(r#"{{"ids":["{LOWER}","{upper}"]}}"#), Err("value.ids[1]: ")),
        ],
    );
}

#[test]
fn a_repeated_key_is_refused() {
    assert_reports(
        &Tools::new(),
        &[
            ("names", r#"{"a":1,"\u0061":2}"#, Err("value.a: ")),
            ("named", r#"{"name":"a","name":"b"}"#, Err("value.name: ")),
            ("any", r#"[{"a":1,"a":2}]"#, Err("value[0].a: ")),
        ],
    );
}

#[test]
fn strings_that_only_look_alike_are_two_keys() {
    assert_reports(
        &Tools::new(),
        &[("names", r#"{"07":1,"7":2,"A":3,"a":4}"#, Ok(r#"{"07": 1, "7": 2, "A": 3, "a": 4}"#))],
    );
}
