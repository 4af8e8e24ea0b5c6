//! Where schemars is wrong, the definition fails and names the field. Nothing else makes it fail.

use std::collections::BTreeMap;
use std::net::SocketAddr;

use serde::{Deserialize, Deserializer};
use serde_json::Value;
use webmcp_tool::{AsString, Toolset};

use crate::support::{assert_mentions, echoes, types};

fn split<'de, D: Deserializer<'de>>(json: D) -> Result<Vec<String>, D::Error> {
    Ok(String::deserialize(json)?.split(',').map(str::to_owned).collect())
}

fn parse<'de, D: Deserializer<'de>>(json: D) -> Result<u8, D::Error> {
    String::deserialize(json)?.parse().map_err(serde::de::Error::custom)
}

fn same<'de, D: Deserializer<'de>, T: Deserialize<'de>>(json: D) -> Result<T, D::Error> {
    T::deserialize(json)
}

fn cents<'de, D: Deserializer<'de>>(json: D) -> Result<f64, D::Error> {
    Ok(f64::from(u32::deserialize(json)?) / 100.0)
}

impl TryFrom<String> for Picky {
    type Error = &'static str;

    fn try_from(_: String) -> Result<Self, Self::Error> {
        Err("no sample will do")
    }
}

impl TryFrom<Span> for Ordered {
    type Error = &'static str;

    fn try_from(Span { from, to }: Span) -> Result<Self, Self::Error> {
        (from < to).then_some(Self(from)).ok_or("from must come before to")
    }
}

types! {
    #[serde(try_from = "String")]
    struct Picky;
    struct Span { from: u8, to: u8 }
    #[serde(try_from = "Span")]
    struct Ordered(u8);
}

mod wrong {
    use super::*;

    types! {
        struct Tags { name: String, #[serde(deserialize_with = "split")] tags: Vec<String> }
        struct AfterPicky { first: Picky, #[serde(deserialize_with = "parse")] count: u8, last: Picky }
        struct Several {
            #[serde(deserialize_with = "parse")] one: u8,
            #[serde(deserialize_with = "parse")] two: u8,
            #[serde(deserialize_with = "same")] three: Option<u8>,
            #[serde(deserialize_with = "same")] four: Option<u8>,
        }
        #[serde(tag = "kind")]
        enum Tagged { Fine { name: String }, Odd { inner: Vec<Tags> } }
        #[serde(untagged)]
        enum Untagged { Fine(bool), Odd(Tags) }
        struct Flat { id: u8, #[serde(flatten)] inner: Tags }
        struct FlatOption { id: u8, #[serde(flatten)] inner: Option<Tags> }
        struct Defaulted { #[serde(default, deserialize_with = "parse")] count: u8 }
        struct Price { #[serde(deserialize_with = "cents")] price: f64 }
        #[serde(tag = "kind")]
        enum Wide { Big { n: u128 } }
        #[serde(tag = "kind")]
        enum Scalar { Text(String), Nothing }
        enum Renamed { Fine, #[schemars(rename = "Other")] Odd }
        struct Hidden { #[schemars(skip)] secret: u8 }
        struct Rows { rows: BTreeMap<u8, u8> }
        #[serde(tag = "kind")]
        enum Buffered { Some { inner: Rows } }
        struct Holder { inner: Rows }
        struct Flattened { direct: Rows, #[serde(flatten)] holder: Holder }
    }

    echoes!(Wrong {
        after_picky: AfterPicky, several: Several, tagged: Tagged, untagged: Untagged, flat: Flat,
        flat_option: FlatOption, defaulted: Defaulted, price: Price, wide: Wide, scalar: Scalar,
        renamed: Renamed, hidden: Hidden, in_map: BTreeMap<String, Option<Tags>>,
        tuple_keys: BTreeMap<(u8, u8), u8>, used_twice: (Rows, Buffered),
        flattened: Flattened,
    });

    #[test]
    fn each_disagreement_is_named_once_with_its_fix() {
        let with = "#[schemars(with";
        let expected = [
            ("after_picky", "value.count", with),
            ("several", "value.three", "#[serde(default)]"),
            ("several", "value.four", "#[serde(default)]"),
            ("several", "value.one", with),
            ("several", "value.two", with),
            ("tagged", "value.inner[0].tags", with),
            ("untagged", "value", with),
            ("flat", "value.tags", with),
            ("flat_option", "value.tags", with),
            ("defaulted", "value.count", with),
            ("price", "value.price", with),
            ("wide", "value", "64-bit"),
            ("scalar", "value", "named fields"),
            ("renamed", "value", "the same name"),
            ("hidden", "value", "secret"),
            ("in_map", "value.*.tags", with),
            ("tuple_keys", "value.*", "list of pairs"),
            ("used_twice", "value[1].inner.rows.*", "`String`"),
            ("flattened", "value.inner.rows.*", "`String`"),
        ];
        let message = Wrong::definitions().unwrap_err().to_string();
        for (tool, path, fix) in expected {
            let (tool, path) = (format!("tool `{tool}`"), format!("`{path}`: "));
            let line = message.lines().find(|line| line.contains(&tool) && line.contains(&path));
            assert_mentions(
                line.unwrap_or_else(|| panic!("no {tool} {path} in\n{message}")),
                &[fix],
            );
        }
        assert_eq!(message.lines().count(), expected.len(), "{message}");
    }
}

mod sound {
    use super::*;

    types! {
        struct Told { #[serde(deserialize_with = "split")] #[schemars(with = "String")] tags: Vec<String> }
        struct OptedOut { #[schemars(with = "Value")] span: Span, name: String }
        #[serde(untagged)]
        enum Either { Picky(Picky), Span(Ordered), Number(u8) }
        #[serde(tag = "t", content = "c")]
        enum Adjacent { Rows(BTreeMap<u8, u128>), Nothing }
        struct Limited {
            #[schemars(length(min = 3), inner(range(min = 200)))] list: Vec<u8>,
            #[schemars(range(min = -0.25, max = -0.125))] ratio: f32,
            #[schemars(pattern(r"^[A-Z]{3}-\d+$"), length(min = 8))] code: String,
        }
        enum Tree { Pair(Box<Tree>, Box<Tree>), Leaf }
    }

    echoes!(Sound {
        told: Told, opted_out: OptedOut, picky: Vec<Picky>, ordered: Ordered, either: Either,
        adjacent: Adjacent, limited: Limited, tree: Tree, address: SocketAddr,
        uuid_keys: BTreeMap<uuid::Uuid, u8>, bool_keys: BTreeMap<bool, u8>,
        char_keys: BTreeMap<char, u8>, id_keys: BTreeMap<AsString<u64>, u8>,
        time: std::time::SystemTime, bound: std::ops::Bound<u8>, text: std::ffi::CString,
    });

    #[test]
    fn validation_and_unusual_shapes_are_no_disagreement() {
        assert_eq!(Sound::definitions().unwrap().len(), 16);
    }
}
