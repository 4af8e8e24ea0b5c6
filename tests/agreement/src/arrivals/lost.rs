//! Where a type cannot be followed in the source, generation stops if a limit may be lost there.

use std::borrow::Cow;
use std::collections::BTreeMap;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;
use webmcp_tool::{Toolset, toolset, webmcp_tool};

use super::sources::{Map, assert_takes_two};
use crate::support::{assert_mentions, assert_reports, inputs, reports};

macro_rules! same {
    ($type:ty) => {
        $type
    };
}
// Under another name, only rustc can expand it, as with a procedural macro.
use same as opaque;

trait Parts {
    type Limited;
    type Free;
    type Defaulted;
    type Key;
}

trait Every {
    type Itself;
}

type Alias = u16;

impl Parts for Alias {
    type Limited = Plain;
    type Free = Free;
    type Defaulted = Paged;
    type Key = Short;
}

trait Decoy {
    type Limited;
}

impl Decoy for u16 {
    type Limited = Alike;
}

impl<X> Every for X {
    type Itself = Inline;
}

/// Described as schemars describes `SmallVec`.
#[derive(Debug, Deserialize)]
struct Few<T>(#[allow(dead_code, reason = "only `Debug` reads it")] Vec<T>);

impl<T: JsonSchema> JsonSchema for Few<T> {
    fn inline_schema() -> bool {
        true
    }

    fn schema_name() -> Cow<'static, str> {
        "Few".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Vec::<T>::json_schema(generator)
    }
}

inputs! {
    struct Plain { #[schemars(length(max = 2))] map: Map }
    #[schemars(inline)]
    struct Inline { #[schemars(length(max = 2))] map: Map }
    #[schemars(inline)]
    struct Free { tallies: Map }
    #[schemars(inline)]
    struct Alike { map: Map }
    #[derive(Default)]
    struct Size(#[schemars(range(min = 1))] u8);
    struct Paged { #[serde(default)] size: Size }
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    struct Short(#[schemars(length(max = 2))] String);

    struct Aliased { #[serde(flatten)] rest: <u16 as Parts>::Limited }
    struct Flat<T> { #[serde(flatten)] rest: T }
    struct Beside { map: Map, #[serde(flatten)] rest: <u16 as Parts>::Free }

    #[serde(rename = "Generic")]
    struct Loose<T> { item: T }
    #[serde(rename = "Generic")]
    struct Tight<T> { item: T, #[schemars(range(max = 2))] count: Option<u8> }
    #[cfg(test)]
    #[serde(rename = "Conditional")]
    struct Wide { count: u8 }
    #[cfg(test)]
    #[serde(rename = "Conditional")]
    struct Narrow { #[schemars(range(max = 2))] count: u8 }

    struct Many(
        #[cfg(test)] u8, #[cfg(unix)] u8, #[cfg(windows)] u8, #[cfg(miri)] u8, #[cfg(doc)] u8,
        #[cfg(clippy)] u8, #[cfg(doctest)] u8, #[cfg(debug_assertions)] u8, #[cfg(not(test))] u8,
        #[schemars(length(max = 2))] Map,
    );
}

macro_rules! assert_stops {
    ($part:literal: $($type:ty),*) => {$({
        reports!(Tools { stopped: $type });
        assert_mentions(&Tools::definitions().expect_err(stringify!($type)).to_string(), &[$part]);
    })*};
}

#[test]
fn a_name_that_cannot_be_resolved_stops_generation() {
    assert_stops!("write the type's own name":
        Aliased, <u8 as Every>::Itself, opaque!(Inline), Flat<opaque!(Plain)>,
        Flat<<u16 as Parts>::Defaulted>
    );
    assert_stops!("write the key type's own name": BTreeMap<<u16 as Parts>::Key, u8>);
}

#[test]
fn so_does_an_unknown_container_around_a_type_that_is_written_in_place() {
    assert_stops!("a schema of its own": Few<Inline>, Few<BTreeMap<Short, u8>>);
}

#[test]
fn so_do_too_many_cfgs() {
    assert_stops!("at most 8 different predicates": Many);
}

#[test]
fn so_do_two_types_with_one_id_that_are_generic_or_conditional() {
    assert_stops!("two different types for one": (Loose<u8>, Tight<u8>), (Wide, Narrow), (Wide, opaque!(Narrow)), (opaque!(Wide), Narrow));
}

/// Reports what arrived.
#[webmcp_tool]
fn parameter(
    #[cfg_attr(not(test), serde(rename = "other"))]
    #[schemars(length(max = 2))]
    value: Map,
) -> String {
    format!("{value:?}")
}

toolset!(Renamed { parameter });

#[test]
fn a_parameter_keeps_its_limit_beside_a_rename_that_is_left_out() {
    assert_takes_two(&Renamed::new(), "parameter", "#");
}

reports!(Sound {
    named: <u16 as Parts>::Limited, decoy: <u16 as Decoy>::Limited,
    held: Few<Plain>, free: Few<Free>, beside: Beside,
    apart: (Loose<u8>, Tight<bool>), other: (Inline, Few<Map>, Few<Alike>),
});

#[test]
fn a_type_that_loses_nothing_needs_no_change() {
    assert_takes_two(&Sound::new(), "named", "@");
    assert_takes_two(&Sound::new(), "held", "[@]");
    let arrived = Ok(r#"Beside { map: {"a": 1, "b": 2, "c": 3}, rest: Free { tallies: {} } }"#);
    assert_reports(
        &Sound::new(),
        &[("beside", r#"{"map":{"a":1,"b":2,"c":3},"tallies":{}}"#, arrived)],
    );
}
