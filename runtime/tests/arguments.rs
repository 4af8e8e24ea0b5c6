//! Places where schemars or serde, left alone, would not do what the signature says.

mod support;

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::json;
use support::{call, definition};
use webmcp_tool::{AsString, Toolset, toolset, webmcp_tool};

#[derive(Deserialize, JsonSchema)]
struct Name(String);

#[derive(Deserialize, JsonSchema)]
struct Tree(Vec<Tree>);

/// Counts letters and branches.
#[webmcp_tool]
fn count(
    #[schemars(length(max = 3))] name: Name,
    #[schemars(pattern("^a"))] alias: Option<Name>,
    #[serde(default)]
    #[schemars(inner(length(min = 2)))]
    others: Vec<Name>,
    #[serde(default)]
    #[schemars(length(max = 1))]
    trees: Vec<Tree>,
) -> usize {
    let letters: usize = others.iter().chain([&name]).chain(&alias).map(|it| it.0.len()).sum();
    letters + trees.iter().map(|tree| tree.0.len()).sum::<usize>()
}

#[derive(Deserialize, JsonSchema)]
#[serde(tag = "type", content = "data")]
enum Layout {
    Seats(BTreeMap<u32, String>),
}

/// Gives the first seat.
#[webmcp_tool]
fn first_seat(layout: Layout) -> Option<u32> {
    let Layout::Seats(seats) = layout;
    seats.into_keys().next()
}

#[derive(Serialize, Deserialize, JsonSchema)]
#[serde(tag = "kind", rename = "invoice")]
struct Invoice {
    total: u8,
}

/// Lists invoices under a heading that is borrowed.
#[webmcp_tool]
fn invoices() -> Result<(&'static str, Vec<Invoice>), String> {
    Ok(("Due", vec![Invoice { total: 1 }]))
}

toolset!(Tools { count, first_seat, invoices });

#[test]
fn a_structs_tag_is_in_the_output_schema() {
    assert_eq!(call(&Tools::new(), "invoices", "{}"), r#"["Due",[{"kind":"invoice","total":1}]]"#);
    let result = &definition::<Tools>("invoices")["outputSchema"]["properties"]["result"];
    let invoice = &result["prefixItems"][1]["items"];
    assert_eq!(invoice["properties"]["kind"], json!({ "type": "string", "enum": ["invoice"] }));
    assert_eq!(invoice["required"], json!(["kind", "total"]));
}

#[test]
fn a_limit_on_a_newtype_parameter_is_enforced() {
    assert_eq!(call(&Tools::new(), "count", r#"{"name":"abc","trees":[[[]]]}"#), "4");
    let faults = call(
        &Tools::new(),
        "count",
        r#"{"name":"abcd","alias":"b","others":["c"],"trees":[[],[]]}"#,
    );
    for fault in ["- name: ", "- alias: ", "- others[0]: ", "- trees: "] {
        assert!(faults.contains(fault), "{faults}");
    }
}

#[test]
fn a_limit_that_cannot_apply_is_an_error() {
    /// Has two such limits.
    #[webmcp_tool]
    fn store(
        #[schemars(length(max = 3))] count: u8,
        #[schemars(inner(range(max = 9)))] names: Vec<String>,
    ) -> usize {
        usize::from(count) + names.len()
    }
    toolset!(Faulty { store });

    let error = Faulty::definitions().unwrap_err().to_string();
    for fault in ["`count`: `length` does not apply", "`names`: `range` does not apply"] {
        assert!(error.contains(fault), "{error}");
    }
}

#[test]
fn the_order_of_a_tag_and_its_content_does_not_matter() {
    for layout in [r#"{"type":"Seats","data":{"7":"a"}}"#, r#"{"data":{"7":"a"},"type":"Seats"}"#] {
        assert_eq!(call(&Tools::new(), "first_seat", &format!(r#"{{"layout":{layout}}}"#)), "7");
    }
}

#[test]
fn an_untagged_variant_whose_limit_serde_would_bypass_refuses_the_call() {
    #[derive(Serialize, Deserialize, JsonSchema)]
    #[serde(untagged)]
    enum Revision {
        Hash(#[schemars(pattern("^[0-9a-f]{40}$"))] String),
        Branch(String),
    }

    #[derive(Serialize, Deserialize, JsonSchema)]
    #[serde(untagged)]
    enum Sound {
        Small(u8),
        Large(i64),
        Fraction(f64),
        Letter(char),
        Address(std::net::Ipv4Addr),
        Id(AsString<u64>),
        Text(String),
    }

    /// Returns its argument.
    #[webmcp_tool]
    fn show(revision: Option<Revision>) -> Option<Revision> {
        revision
    }

    /// Returns its argument.
    #[webmcp_tool]
    fn echo(value: Sound) -> Sound {
        value
    }

    toolset!(Bypassed { show });
    toolset!(Fine { echo });

    let error = call(&Bypassed::new(), "show", r#"{"revision":"main"}"#);
    assert!(
        error.contains("- revision: a later variant of this untagged enum would fit"),
        "{error}"
    );
    assert_eq!(call(&Fine::new(), "echo", r#"{"value":"main"}"#), r#""main""#);
}

/// Its own validation refuses an odd number.
#[derive(Debug, Deserialize, JsonSchema)]
#[serde(try_from = "u8")]
struct Even(#[expect(dead_code, reason = "it is shown")] u8);

impl TryFrom<u8> for Even {
    type Error = &'static str;

    fn try_from(number: u8) -> Result<Self, Self::Error> {
        if number.is_multiple_of(2) { Ok(Self(number)) } else { Err("it must be even") }
    }
}

#[derive(Debug, Deserialize, JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "it is shown")]
enum Amount {
    Even(Even),
    Any(u8),
}

/// The runtime reads the first tool's parameters. An attribute leaves the second's to serde's derive.
macro_rules! twins {
    ($($name:ident $(#[$attribute:meta])?),*) => {$(
        /// Shows its arguments.
        #[webmcp_tool]
        fn $name(
            $(#[$attribute])? amount: Amount,
            r#type: Option<Even>,
            #[cfg(false)] absent: u8,
            last: Vec<Amount>,
        ) -> String {
            format!("{amount:?} {type:?} {last:?}")
        }
    )*};
}

twins!(plain, derived #[serde(rename = "amount")]);

toolset!(Twins { plain, derived });

#[test]
fn plain_parameters_are_read_as_serde_would_read_them() {
    let cases = [
        (r#"{"last":[4],"type":2,"amount":3}"#, "Any(3) Some(Even(2)) [Even(Even(4))]"),
        (r#"{"amount":2,"last":[5]}"#, "Even(Even(2)) None [Any(5)]"),
        (r#"{"amount":2,"type":null,"last":["5"]}"#, "Even(Even(2)) None [Any(5)]"),
        (r#"{"amount":1,"type":1,"last":[]}"#, "- type: it must be even"),
        (r#"{"amount":1}"#, "- last: missing"),
    ];
    for (arguments, expected) in cases {
        let answer = call(&Twins::new(), "plain", arguments);
        assert!(answer.contains(expected), "{answer}");
        assert_eq!(answer, call(&Twins::new(), "derived", arguments));
    }
}
