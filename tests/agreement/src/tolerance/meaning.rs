//! Seeded values, written as clients write them. Each arrives as it was meant, or is refused.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::{Map, Value, json};
use webmcp_tool::AsString;

use crate::support::{inputs, report, reports};

const CASES: u64 = 4000;

inputs! {
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    enum Color { #[serde(alias = "Grey")] Gray, Red, #[serde(rename = "RED")] Bright, Null, #[serde(rename = "1")] One }
    struct Line {
        #[serde(alias = "n")] #[schemars(range(max = 5))] count: u8,
        #[schemars(range(max = 5))] id: Option<AsString<u64>>,
        color: Option<Color>,
        #[schemars(length(max = 4))] text: Option<String>,
    }
    #[serde(tag = "op")]
    enum Tagged { #[serde(alias = "Put")] Add(Line), Cut(Line) }
    #[serde(untagged, deny_unknown_fields)]
    enum Loose {
        Plain { count: u8, color: Color },
        Aliased { #[serde(alias = "n")] count: u8, color: Color },
        Free { count: u8, color: String },
    }
    struct Open { #[serde(flatten)] line: Line, #[serde(flatten)] rest: BTreeMap<String, u8> }
}

reports!(Tools { line: Line, tagged: Tagged, loose: Loose, open: Open });

/// A field's spellings and values. Each value has the ways in which a client may send it, the
/// right one first, where `None` leaves the field out.
type Field = (&'static [&'static str], Vec<Vec<Option<Value>>>);

fn sent(forms: &Value) -> Vec<Vec<Option<Value>>> {
    let some = |forms: &Value| forms.as_array().unwrap().iter().cloned().map(Some).collect();
    forms.as_array().unwrap().iter().map(some).collect()
}

fn fields(tool: &str) -> Vec<Field> {
    let absent = |blanks: &[&str]| {
        [None].into_iter().chain(blanks.iter().map(|&it| Some(it.into()))).collect()
    };
    let with = |mut values: Vec<_>, absent| {
        values.push(absent);
        values
    };
    let counts = sent(&json!([[0, "0"], [5, "5"], [6, "6"], [256, "256"]]));
    if tool == "loose" {
        // Here the key `n`, or another letter case, is another value.
        let colors = sent(&json!([["Gray"], ["Grey"], ["GRAY"], [""], ["null"]]));
        return vec![(&["count"], counts), (&["color"], colors)];
    }
    let colors = json!([
        ["Gray", "Grey", "gray", "GREY"],
        ["Red", "red"],
        ["RED", "rED"],
        ["Null", "null"],
        ["1", 1]
    ]);
    let mut fields: Vec<Field> = vec![
        (&["count", "n"], counts),
        (&["id"], with(sent(&json!([["5", 5], ["6", 6], ["-1", -1]])), absent(&["", "null"]))),
        (&["color"], with(sent(&colors), absent(&[""]))),
        (
            &["text"],
            with(
                sent(&json!([[""], ["null"], ["007", 7], ["Grey"], ["12345", 12345]])),
                absent(&[]),
            ),
        ),
    ];
    if tool == "tagged" {
        fields.push((&["op"], sent(&json!([["Add", "Put", "ADD", "put"], ["Cut", "cut"]]))));
    }
    fields
}

#[test]
fn a_repair_never_changes_a_meaning_or_passes_a_limit() {
    let (tools, mut repaired, mut refused) = (Tools::new(), 0, 0);
    for seed in 0..CASES {
        let mut rng = Rng::with_seed(seed);
        let tool = ["line", "tagged", "loose", "open"][rng.usize(..4)];
        let (mut meant, mut sent, mut fields) = (Map::new(), Map::new(), fields(tool));
        rng.shuffle(&mut fields);
        for (keys, values) in fields {
            let forms = rng.choice(&values).unwrap();
            let key = |index: usize| keys[index].to_owned();
            meant.extend(forms[0].clone().map(|it| (key(0), it)));
            let form = rng.choice(forms).unwrap().clone();
            sent.extend(form.map(|it| (key(rng.usize(..keys.len())), it)));
        }
        if tool == "loose" && rng.bool() {
            for object in [&mut meant, &mut sent] {
                let count = object.shift_remove("count").unwrap();
                object.insert("n".into(), count);
            }
        }
        let [meant, sent] = [meant, sent].map(Value::Object);
        match report(&tools, tool, &sent.to_string()) {
            Ok(arrived) => {
                // The limits are the checker's, and the meaning is what serde alone makes of it.
                assert!(report(&tools, tool, &meant.to_string()).is_ok(), "seed {seed}: {sent}");
                assert_eq!(arrived, read_by_serde(tool, &meant), "seed {seed}: {sent}");
                repaired += u64::from(sent != meant);
            }
            Err(_) => refused += 1,
        }
    }
    assert!(
        repaired > CASES / 20 && refused > CASES / 20,
        "{repaired} repaired, {refused} refused"
    );
}

fn read_by_serde(tool: &str, json: &Value) -> String {
    fn read<T: serde::de::DeserializeOwned + std::fmt::Debug>(json: &Value) -> String {
        format!("{:?}", T::deserialize(json).unwrap())
    }
    match tool {
        "line" => read::<Line>(json),
        "tagged" => read::<Tagged>(json),
        "loose" => read::<Loose>(json),
        _ => read::<Open>(json),
    }
}
