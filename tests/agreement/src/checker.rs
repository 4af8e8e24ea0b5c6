//! What the checker tells an agent, and what it repairs.

use serde_json::{Value, json};
use webmcp_tool::{toolset, webmcp_tool};

use crate::support::{assert_mentions, call, echo, echoes, listed, types};

types! {
    #[serde(rename_all = "lowercase")]
    enum Speed { Standard, Express }
    #[serde(tag = "via", rename_all = "lowercase")]
    enum Payment { Card { #[schemars(pattern(r"^\d{4}$"))] last_four: String }, Cash }
    struct Item { #[schemars(length(min = 1, max = 8))] sku: String, #[schemars(range(min = 1, max = 99))] qty: u8 }
    struct Order {
        #[schemars(length(min = 1))] items: Vec<Item>,
        speed: Speed,
        payment: Option<Payment>,
        #[serde(default)] gift: bool,
    }
    #[serde(untagged)]
    enum Id { Number(u8), Text(String) }
    #[serde(untagged)]
    enum Shadowed { Short { a: u8 }, Long { a: u8, b: u8 } }
    #[serde(untagged)]
    enum Amount { Whole(i64), Single(f32), Double(f64) }
}

echoes!(Tools {
    order: Order, id: Id, shadowed: Shadowed, wide: u64, single: f32, any: Value,
    numbers: Vec<u8>, set: std::collections::BTreeSet<u8>, text: Option<String>,
    amount: Amount,
});

/// Says what became of the note.
#[webmcp_tool]
fn patch(note: Option<Option<String>>) -> String {
    format!("{note:?}")
}

/// Returns values that JSON or JavaScript cannot hold.
#[webmcp_tool]
fn unrepresentable(which: u8) -> (Vec<f64>, i64) {
    [(vec![f64::NAN], 0), (vec![0.0, f64::INFINITY], 0), (vec![], -(1 << 53))][usize::from(which)]
        .clone()
}

toolset!(Others { patch, unrepresentable });

fn refusal(tool: &str, value: Value) -> String {
    echo(&Tools::new(), tool, &value).unwrap_err()
}

fn order_with(key: &str, value: Value) -> Value {
    let mut order = json!({ "items": [{ "sku": "a", "qty": 1 }], "speed": "express" });
    order[key] = value;
    order
}

#[test]
fn every_fault_is_reported_with_its_path_what_was_expected_and_what_came() {
    let items = json!([{ "sku": "", "qty": 100 }, { "qty": 1 }]);
    let message = refusal("order", json!({ "items": items, "speed": 3, "gift": "yes" }));
    assert_mentions(
        &message,
        &[
            "value.items[0].sku: expected a string of 1 to 8 characters, got \"\"",
            "value.items[0].qty: expected an integer from 1 to 99, got 100",
            "value.items[1].sku: missing",
            "value.speed: expected one of \"standard\", \"express\", got 3",
            "value.gift: expected a boolean, got \"yes\"",
        ],
    );
    assert_eq!(message.lines().count(), 6, "{message}");
}

#[test]
fn a_message_stays_short_however_much_is_wrong() {
    let message = refusal("numbers", vec!["x".repeat(1000); 1000].into());
    assert!(message.len() < 5000 && message.ends_with("more"), "{message}");
}

#[test]
fn a_misspelt_key_value_or_tag_gets_a_suggestion() {
    for (order, meant) in [
        (order_with("gfit", true.into()), "gift"),
        (order_with("speed", "Expres".into()), "express"),
        (order_with("payment", json!({ "via": "csah" })), "cash"),
        (order_with("payment", json!({ "via": "card", "lastFour": "1234" })), "last_four"),
    ] {
        let suggestion = format!("id you mean \"{meant}\"");
        assert_mentions(&refusal("order", order), &[&suggestion]);
    }
}

#[test]
fn an_option_of_a_tagged_enum_reports_the_branch_that_was_meant() {
    let message =
        refusal("order", order_with("payment", json!({ "via": "card", "last_four": "12" })));
    assert_mentions(&message, &[r"value.payment.last_four: expected a string matching ^\d{4}$"]);
    assert!(!message.contains("cash") && !message.contains("null"), "{message}");
}

#[test]
fn keys_that_serde_would_drop_are_refused_at_every_depth() {
    let deep = order_with("items", json!([{ "sku": "a", "qty": 1, "color": "red" }]));
    assert_mentions(&refusal("order", deep), &["value.items[0].color: unknown key"]);
    let unit = order_with("payment", json!({ "via": "cash", "tip": 1 }));
    assert_mentions(&refusal("order", unit), &["value.payment.tip: unknown key"]);
    assert_mentions(&refusal("shadowed", json!({ "a": 1, "b": 2 })), &["value.b: unknown key"]);
}

#[test]
fn a_later_variant_does_not_excuse_a_number_that_an_earlier_one_would_change() {
    assert_mentions(&refusal("amount", json!(1u64 << 60)), &["Invalid arguments", "AsString"]);
    assert_mentions(&refusal("amount", json!(1e39)), &["Invalid arguments", "an f32"]);
    for fits in [json!(7), json!(0.5)] {
        assert_eq!(echo(&Tools::new(), "amount", &fits).unwrap(), fits);
    }
}

#[test]
fn what_real_clients_send_is_repaired() {
    let sent = r#"{"value":{"items":"[{\"sku\":\"7\",\"qty\":\"2\"},{\"sku\":\"b\",\"qty\":2.0}]",
        "speed":"express","payment":"{\"via\":\"cash\"}","gift":null}}"#;
    let expected = r#"{"items":[{"sku":"7","qty":2},{"sku":"b","qty":2}],"speed":"express","payment":{"via":"cash"},"gift":false}"#;
    assert_eq!(call(&Tools::new(), "order", sent).unwrap(), expected);
    assert_eq!(
        echo(&Tools::new(), "order", &order_with("gift", "true".into())).unwrap()["gift"],
        true
    );
}

#[test]
fn a_string_is_left_alone_where_a_string_is_allowed() {
    for (tool, text) in [("id", "7"), ("any", "[1]"), ("text", "null")] {
        assert_eq!(echo(&Tools::new(), tool, &text.into()).unwrap(), text);
    }
}

#[test]
fn nothing_ambiguous_is_repaired() {
    for (tool, value) in [
        ("wide", json!(2.5)),
        ("wide", json!("")),
        ("wide", json!(true)),
        ("wide", Value::Null),
        ("numbers", json!(1)),
        ("text", json!(1)),
        ("set", json!([1, "1"])),
    ] {
        assert_mentions(&refusal(tool, value), &["- value"]);
    }
}

#[test]
fn a_null_that_means_something_is_kept_and_advertised() {
    let note = |json| call(&Others::new(), "patch", json).unwrap();
    assert_eq!([note("{}"), note(r#"{"note":null}"#)], ["\"None\"", "\"Some(None)\""]);
    let advertised = &listed::<Others>("patch")["inputSchema"]["properties"]["note"];
    assert_eq!(advertised["anyOf"][1], json!({ "type": "null" }));
}

#[test]
fn no_number_is_silently_changed() {
    assert_mentions(&refusal("wide", json!(1_u64 << 53)), &["value: ", "AsString"]);
    assert_mentions(&refusal("any", json!({ "id": u64::MAX })), &["value.id: ", "AsString"]);
    assert_mentions(&refusal("single", json!(1e39)), &["value: ", "f32"]);
    assert_eq!(call(&Tools::new(), "single", r#"{"value":0.1}"#).unwrap(), "0.1");
    for (which, parts) in
        [["[0][0]", "NaN"], ["[0][1]", "inf"], ["[1]", "AsString"]].iter().enumerate()
    {
        let arguments = json!({ "which": which }).to_string();
        assert_mentions(&call(&Others::new(), "unrepresentable", &arguments).unwrap_err(), parts);
    }
}
