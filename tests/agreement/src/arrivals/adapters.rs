//! Other code than serde's derive reads the value: serde_with, a conversion, or the author's own.

use std::collections::BTreeMap;
use std::time::Duration;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use serde_with::formats::Flexible;
use serde_with::{DisplayFromStr, DurationSeconds, OneOrMany, PickFirst, serde_as};

use crate::support::{assert_mentions, assert_reports, call, inputs, reports};

#[serde_as]
#[derive(Debug, Deserialize, JsonSchema)]
#[allow(dead_code, reason = "only `Debug` reads the fields")]
struct Adapted {
    #[serde_as(as = "Option<DisplayFromStr>")]
    #[schemars(range(max = 9))]
    quoted: Option<u32>,
    #[serde_as(as = "PickFirst<(_, DisplayFromStr)>")]
    #[serde(default)]
    #[schemars(range(max = 9))]
    either: u32,
    #[serde_as(as = "Option<DurationSeconds<u64, Flexible>>")]
    #[schemars(range(max = 60))]
    wait: Option<Duration>,
    #[serde_as(as = "OneOrMany<_>")]
    #[serde(default)]
    #[schemars(length(max = 2))]
    names: Vec<String>,
    #[serde_as(as = "OneOrMany<_>")]
    #[serde(default)]
    filters: Vec<Filter>,
    #[serde_as(as = "Option<BTreeMap<DisplayFromStr, _>>")]
    counts: Option<BTreeMap<u32, u8>>,
}

#[derive(Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
struct Filter {
    owner: Option<String>,
}

#[derive(Debug, Serialize, Deserialize, JsonSchema)]
#[serde(from = "RawSeats")]
struct Seats {
    #[schemars(range(max = 9))]
    count: u8,
}

inputs! { struct RawSeats { count: u8 } }

impl From<RawSeats> for Seats {
    fn from(raw: RawSeats) -> Self {
        Self { count: raw.count }
    }
}

#[derive(Debug, JsonSchema)]
#[allow(dead_code, reason = "only `Debug` reads the fields")]
struct Span {
    low: u8,
    high: Option<u8>,
}

impl<'de> Deserialize<'de> for Span {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        struct Raw {
            low: u8,
            upper: Option<u8>,
        }
        Raw::deserialize(json).map(|raw| Self { low: raw.low, high: raw.upper })
    }
}

reports!(Tools { adapted: Adapted, seats: Seats, span: Span });

#[test]
fn a_limit_holds_whatever_reads_the_value() {
    assert_reports(
        &Tools::new(),
        &[
            ("adapted", r#"{"quoted":"10"}"#, Err("value.quoted: ")),
            ("adapted", r#"{"either":10}"#, Err("value.either: ")),
            ("adapted", r#"{"either":"10"}"#, Err("value.either: ")),
            ("adapted", r#"{"wait":"61"}"#, Err("value.wait: ")),
            ("adapted", r#"{"names":["a","b","c"]}"#, Err("value.names: ")),
            ("seats", r#"{"count":10}"#, Err("value.count: ")),
            ("seats", r#"{"count":9}"#, Ok("Seats { count: 9 }")),
        ],
    );
}

#[test]
fn values_within_them_arrive() {
    let json = r#"{"value":{"quoted":"9","either":"9","wait":"60","names":["a"],"filters":[{}]}}"#;
    assert_mentions(
        &call(&Tools::new(), "adapted", json).unwrap(),
        &["quoted: Some(9), either: 9, wait: Some(60s)", "filters: [Filter { owner: None }]"],
    );
}

#[test]
fn nothing_is_misread_merged_or_skipped() {
    assert_reports(
        &Tools::new(),
        &[
            ("adapted", r#"{"filters":[]}"#, Err("value.filters: ")),
            ("adapted", r#"{"counts":{"1":1,"01":2}}"#, Err("duplicate")),
            ("span", r#"{"low":1,"high":5}"#, Err("value.high: ")),
            ("span", r#"{"low":1}"#, Ok("Span { low: 1, high: None }")),
        ],
    );
}
