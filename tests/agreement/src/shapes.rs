//! Shapes beyond the corpus. Each value must pass both advertised schemas and come back unchanged,
//! or be refused by the input schema and by the call path.

use std::collections::{BTreeMap, BTreeSet};
use std::net::{IpAddr, Ipv6Addr};
use std::num::{NonZeroI8, NonZeroU32};

use chrono::{NaiveDateTime, NaiveTime};
use serde_json::{Value, json};
use webmcp_tool::AsString;

use crate::support::{assert_mentions, echo, echoes, listed, types, validator};

types! {
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    enum Side { Left, Right }
    enum Level { /** Quiet. */ Low, High, /** With a number. */ Exact(u8) }
    struct FlatLevel { id: u8, #[serde(flatten)] level: Level }
    #[serde(tag = "kind")]
    enum Shape { Circle { radius: u8 }, Dot }
    #[serde(tag = "paint")]
    enum Paint { Solid { color: String }, Clear }
    struct TwoEnums { #[serde(flatten)] shape: Shape, #[serde(flatten)] paint: Paint }
    struct EnumAndMap { #[serde(flatten)] level: Level, id: u8 }
    struct Labelled { id: u8, #[serde(flatten)] labels: BTreeMap<String, u8> }
    #[serde(tag = "op")]
    enum Payloads { Map(BTreeMap<String, u8>), Nested(Shape), Labelled(Labelled), Side(Side) }
    #[serde(untagged)]
    enum Loose { Nothing, Number(u8), Text(String), Pair(u8, u8), Named { name: String } }
    struct Tree { name: String, children: Vec<Tree>, by_name: BTreeMap<String, Tree> }
    struct Größe { breite: u8, kleiner: Option<Box<Größe>> }
    #[serde(rename = "a/b~c d%")]
    struct Escaped { next: Vec<Escaped> }
    struct Limits { #[schemars(range(min = 1, max = 5))] stars: u8, #[schemars(length(min = 1, max = 2))] picks: Vec<u8> }
    struct Contains { #[schemars(contains(pattern = "a-b#c"))] text: String }
    struct Free { #[schemars(schema_with = "any_object")] data: Value }
    #[serde(tag = "kind", rename = "invoice")]
    struct Invoice { total: u8 }
}

fn any_object(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
    schemars::json_schema!({ "type": "object" })
}

echoes!(pub Shapes {
    level: Level, flat_level: FlatLevel, two_enums: TwoEnums, enum_first: EnumAndMap,
    payloads: Payloads, loose: Loose, tree: Tree, umlaut: Größe, escaped: Escaped, limits: Limits,
    contains: Contains, free: Free, invoice: Invoice, any: Value, sides: BTreeMap<Side, u8>,
    flags: BTreeMap<bool, u8>, array: [u8; 2], nothing: [u8; 0], set: BTreeSet<u8>,
    signed: Option<NonZeroI8>, positive: NonZeroU32, wide: u128, size: usize, single: f32,
    naive: NaiveDateTime, time: NaiveTime, ip: IpAddr, ipv6: Ipv6Addr, id: AsString<u64>,
});

pub fn cases() -> Value {
    let leaf = json!({ "name": "b", "children": [], "by_name": {} });
    let tree = json!({ "name": "a", "children": [leaf], "by_name": { "b": leaf } });
    let payloads = json!([
        { "op": "Map", "a": 1 },
        { "op": "Nested", "kind": "Circle", "radius": 1 },
        { "op": "Labelled", "id": 1, "a": 2 },
        { "op": "Side", "Left": null },
    ]);
    let structures = json!({
        "level": [["Low", "High", { "Exact": 1 }], ["Lo", "Exact", { "Low": null }]],
        "flat_level": [[{ "id": 1, "Low": null }, { "id": 1, "High": null }], [{ "id": 1 }]],
        "enum_first": [[{ "id": 1, "Exact": 2 }], [{ "id": 1, "Exact": null }]],
        "two_enums": [[{ "kind": "Dot", "paint": "Solid", "color": "red" }], [{ "kind": "Dot" }]],
        "payloads": [payloads, [{ "op": "Map", "a": "b" }, { "op": "Nested" }, { "op": "Side" }]],
        "loose": [[null, 1, "1", [1, 2], { "name": "n" }], [true, [1], {}, 256]],
        "tree": [[tree], [{ "name": "a", "children": [{}], "by_name": {} }]],
        "umlaut": [[], [{ "breite": 1, "kleiner": { "breite": -1 } }]],
        "escaped": [[{ "next": [{ "next": [] }] }], [{ "next": [{}] }]],
        "limits": [[{ "stars": 5, "picks": [1] }], [{ "stars": 200, "picks": [1] }, { "stars": 1, "picks": [] }]],
    });
    let leaves = json!({
        "contains": [[{ "text": "xa-b#cx" }], [{ "text": "abc" }]],
        "free": [[{ "data": { "a": [1] } }], [{ "data": 1 }]],
        "any": [[null, 1, "1", [[{}]], { "a": null }], []],
        "sides": [[{}, { "Left": 1 }], [{ "Top": 1 }]],
        "flags": [[{ "true": 1, "false": 0 }], [{ "yes": 1 }]],
        "array": [[[1, 2]], [[1], [1, 2, 3]]],
        "nothing": [[[]], [[1]]],
        "set": [[[1, 2]], [[1, 1]]],
        "signed": [[-128, -1, 1, 127], [0, 128]],
        "positive": [[1, u32::MAX], [0, 1_u64 << 32]],
        "wide": [[0, (1_u64 << 53) - 1], [1_u64 << 53, -1]],
        "size": [[u32::MAX], [1_u64 << 32]],
        "single": [[0.1], [true]],
        "naive": [["2026-03-01T12:00:00", "2026-03-01T12:00:00.500"], ["2026-03-01T12:00:00Z", "2026-03-01"]],
        "time": [["23:59:59"], ["24:00:00", "12:00:00Z"]],
        "ip": [["192.0.2.1", "2001:db8::1"], ["example.com"]],
        "ipv6": [["::", "::ffff:192.0.2.1"], []],
        "id": [["18446744073709551615"], [-7, "seven"]],
    });
    [structures, leaves].iter().flat_map(|it| it.as_object().unwrap().clone()).collect()
}

#[test]
fn the_schemas_and_the_call_path_agree() {
    for (name, values) in cases().as_object().unwrap() {
        let tool = listed::<Shapes>(name);
        let (input, output) = (validator(&tool["inputSchema"]), validator(&tool["outputSchema"]));
        for value in values[0].as_array().unwrap() {
            assert!(input.is_valid(&json!({ "value": value })), "{name} refuses {value}: {tool}");
            assert_eq!(echo(&Shapes::new(), name, value).as_ref(), Ok(value), "{name}");
            let is_wrapped = tool["outputSchema"]["required"] == json!(["result"]);
            let result = if is_wrapped { json!({ "result": value }) } else { value.clone() };
            assert!(output.is_valid(&result), "{name} does not promise {value}: {tool}");
        }
        for value in values[1].as_array().unwrap() {
            assert!(!input.is_valid(&json!({ "value": value })), "{name} allows {value}: {tool}");
            let message = echo(&Shapes::new(), name, value).unwrap_err();
            assert_mentions(&message, &["Invalid arguments", "value"]);
        }
    }
}

#[test]
fn the_tag_of_a_struct_is_written_and_breaks_no_schema() {
    let written = echo(&Shapes::new(), "invoice", &json!({ "total": 1 })).unwrap();
    assert_eq!(written, json!({ "kind": "invoice", "total": 1 }));
    assert!(validator(&listed::<Shapes>("invoice")["outputSchema"]).is_valid(&written));
}

#[test]
fn only_plain_structs_are_left_unwrapped() {
    let is_wrapped = |name| listed::<Shapes>(name)["outputSchema"]["required"] == json!(["result"]);
    assert!(!["tree", "limits", "umlaut"].into_iter().any(is_wrapped));
    assert!(["two_enums", "sides", "flags", "any", "array", "id"].into_iter().all(is_wrapped));
}
