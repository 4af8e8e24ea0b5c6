//! What a tool sends is what its output schema says.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Serialize, Serializer};
use serde_json::json;
use webmcp_tool::{toolset, webmcp_tool};

use crate::support::{assert_mentions, call, listed};

#[derive(Serialize, JsonSchema)]
#[serde(tag = "type", rename = "receipt")]
struct Receipt {
    total: u8,
}

#[derive(Serialize, JsonSchema)]
struct Price {
    #[serde(serialize_with = "as_text")]
    cents: u32,
}

fn as_text<S: Serializer>(cents: &u32, json: S) -> Result<S::Ok, S::Error> {
    json.collect_str(cents)
}

/// Pays.
#[webmcp_tool]
fn pay() -> Receipt {
    Receipt { total: 1 }
}

/// Lists prices.
#[webmcp_tool]
fn prices() -> Vec<Price> {
    vec![Price { cents: 7 }]
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(inline)]
struct Shortage {
    #[schemars(length(max = 1))]
    missing: BTreeMap<u8, u8>,
}

impl std::fmt::Display for Shortage {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str("out of stock")
    }
}

/// Orders that many things.
#[webmcp_tool]
fn order(count: u8) -> Result<(), Shortage> {
    Err(Shortage { missing: (0..count).map(|it| (it, 1)).collect() })
}

toolset!(Tools { pay, prices, order });

#[test]
fn an_error_that_is_written_in_place_is_held_to_a_limit_on_its_map() {
    assert_eq!(call(&Tools::new(), "order", r#"{"count":1}"#).unwrap_err(), "out of stock");
    assert_mentions(
        &call(&Tools::new(), "order", r#"{"count":2}"#).unwrap_err(),
        &["missing: ", "at most 1 key"],
    );
}

#[test]
fn the_tag_of_a_struct_that_is_only_written_is_in_its_schema() {
    assert_eq!(call(&Tools::new(), "pay", "{}").unwrap(), r#"{"type":"receipt","total":1}"#);
    let schema = &listed::<Tools>("pay")["outputSchema"];
    assert_eq!(schema["properties"]["type"], json!({ "type": "string", "enum": ["receipt"] }));
    assert_eq!(schema["required"], json!(["type", "total"]));
}

#[test]
fn a_result_that_breaks_its_schema_is_an_error() {
    assert_mentions(
        &call(&Tools::new(), "prices", "{}").unwrap_err(),
        &["[0].cents: ", "schemars(with"],
    );
}
