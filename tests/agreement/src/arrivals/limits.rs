//! schemars drops a limit on anything but a bare string, number or list.

use std::collections::BTreeMap;

use webmcp_tool::{AsString, toolset, webmcp_tool};

use crate::support::{assert_mentions, assert_reports, call, inputs, listed, reports};

const MOST: u32 = 9;

type Counts = BTreeMap<String, u8>;
type Patch<T> = Option<Option<T>>;

inputs! {
    struct Qty(u32);
    struct Tags(Vec<String>);
    struct Code(#[schemars(pattern("^[a-z]+$"))] String);
    #[serde(transparent)]
    struct Digit(#[schemars(range(max = 9))] u8);
    struct Table(BTreeMap<String, u8>);

    struct Line {
        #[schemars(range(max = 9))] qty: Option<Qty>,
        #[schemars(range(max = MOST * 2))] computed: Option<Qty>,
        #[schemars(inner(range(max = 9)))] each: Option<Vec<Qty>>,
        #[schemars(length(max = 1), inner(length(max = 2)))] tags: Option<Tags>,
        #[schemars(length(max = 1))] counts: Option<Counts>,
        #[schemars(length(max = 1))] table: Option<Table>,
        #[schemars(range(max = MOST))] id: Option<AsString<u64>>,
        #[schemars(pattern("^a"))] code: Option<Code>,
        #[schemars(range(max = 99))] digit: Option<Digit>,
    }
    enum Order { Lines { lines: Vec<Line> } }
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    struct Short(#[schemars(length(max = 2))] String);
}

reports!(Tools { line: Line, order: Order, short_keys: BTreeMap<Short, u8> });

#[test]
fn a_limit_on_a_named_type_is_enforced() {
    let refusals = [
        (r#"{"qty":5000}"#, "value.qty: expected an integer from 0 to 9"),
        (r#"{"computed":19}"#, "value.computed: expected an integer from 0 to 18"),
        (r#"{"each":[1,10]}"#, "value.each[1]: "),
        (r#"{"tags":["a","b"]}"#, "value.tags: "),
        (r#"{"tags":["abc"]}"#, "value.tags[0]: "),
        (r#"{"counts":{"a":1,"b":2}}"#, "value.counts: "),
        (r#"{"table":{"a":1,"b":2}}"#, "value.table: "),
        (r#"{"id":"10"}"#, "value.id: "),
    ];
    assert_reports(&Tools::new(), &refusals.map(|(json, part)| ("line", json, Err(part))));
    let within = r#"{"value":{"qty":9,"computed":18,"each":[9],"tags":["ab"],"counts":{"a":1},"table":{"a":1},"id":"9"}}"#;
    assert_mentions(&call(&Tools::new(), "line", within).unwrap(), &["Qty(9)", "AsString(9)"]);
    assert_reports(
        &Tools::new(),
        &[
            ("order", r#"{"Lines":{"lines":[{"qty":10}]}}"#, Err("value.Lines.lines[0].qty: ")),
            ("short_keys", r#"{"ab":1}"#, Ok(r#"{Short("ab"): 1}"#)),
            ("short_keys", r#"{"abc":1}"#, Err("value.abc: ")),
        ],
    );
}

#[test]
fn a_limit_on_a_named_type_is_advertised() {
    let fields = &listed::<Tools>("line")["inputSchema"]["properties"]["value"]["properties"];
    assert_eq!(fields["qty"]["maximum"], 9);
    assert_eq!(fields["counts"]["maxProperties"], 1);
    assert_eq!(fields["id"]["description"], "A number with maximum 9.");
}

#[test]
fn a_fields_limit_adds_to_its_types_own() {
    assert_reports(
        &Tools::new(),
        &[
            ("line", r#"{"code":"b"}"#, Err("value.code: ")),
            ("line", r#"{"code":"a1"}"#, Err("value.code: ")),
            ("line", r#"{"digit":50}"#, Err("value.digit: expected an integer from 0 to 9")),
        ],
    );
}

/// Reports what arrived.
#[webmcp_tool]
fn edit(
    #[cfg_attr(test, schemars(range(max = 9)))]
    #[cfg_attr(not(test), schemars(range(max = 1)))]
    count: u8,
    note: Patch<String>,
) -> String {
    format!("{count} {note:?}")
}

toolset!(Parameters { edit });

#[test]
fn a_parameter_is_read_through_cfg_attr_and_aliases() {
    let edit = |json| call(&Parameters::new(), "edit", json);
    assert_mentions(
        &edit(r#"{"count":10}"#).unwrap_err(),
        &["count: expected an integer from 0 to 9"],
    );
    assert_eq!(edit(r#"{"count":9}"#).unwrap(), r#""9 None""#);
    assert_eq!(edit(r#"{"count":9,"note":null}"#).unwrap(), r#""9 Some(None)""#);
}
