//! A limit that schemars drops is found however its type, or its value, is named.

use std::cmp::Reverse;

use schemars::{Schema, SchemaGenerator};
use webmcp_tool::Toolset;

use super::sources::{Map, assert_takes_two};
use crate::support::{assert_mentions, assert_reports, inputs, reports};

macro_rules! modules {
    ($name:ident) => {
        mod $name;
    };
}

macro_rules! boxed {
    ($inner:ty) => { Box<$inner> };
}

modules!(listed);

mod r#type {
    crate::support::inputs! { pub struct Raw { #[schemars(length(max = 2))] map: super::Map } }
}

mod shadows {
    use std::collections::BTreeMap as Vec;

    type String = super::Map;

    crate::support::inputs! {
        pub struct Text { #[schemars(length(max = 2))] map: String }
        pub struct List { #[schemars(length(max = 2))] map: Vec<std::string::String, u8> }
        pub struct Box<T> { #[schemars(length(max = 2))] map: super::Map, item: Option<T> }
    }
}

trait Search {
    type Filter;
}

trait Any {
    type Same;
}

impl Search for () {
    type Filter = Inline;
}

impl<T> Any for T {
    type Same = Inline;
}

inputs! {
    struct Plain { #[schemars(length(max = 2))] map: Map }
    #[schemars(inline)]
    struct Inline { #[schemars(length(max = 2))] map: Map }
    struct Flat { #[serde(flatten)] filter: <() as Search>::Filter }
    struct Described(#[schemars(schema_with = "raw")] serde_json::Value);
    #[serde(rename = "Twin")]
    struct Loose { map: Map }
    #[serde(rename = "Twin")]
    struct Tight { #[schemars(length(max = 2))] map: Map }
}

fn raw(generator: &mut SchemaGenerator) -> Schema {
    generator.subschema_for::<r#type::Raw>()
}

reports!(Types {
    listed: listed::Listed, keyword: r#type::Raw, renamed_crate: this::arrivals::names::Plain,
    text: shadows::Text, list: shadows::List, generic_box: shadows::Box<u8>,
    associated: <() as Search>::Filter, flat: Flat, blanket: <bool as Any>::Same,
    from_macro: boxed!(Inline), reversed: Reverse<Inline>, described: Described,
    loose: Loose, tight: Tight,
});

#[test]
fn a_module_or_a_crate_may_have_any_name() {
    assert_takes_two(&Types::new(), "listed keyword renamed_crate described", "@");
}

#[test]
fn the_prelude_may_be_shadowed() {
    assert_takes_two(&Types::new(), "text list generic_box", "@");
}

#[test]
fn a_type_that_is_written_in_place_is_found_behind_a_trait_a_macro_or_a_wrapper() {
    assert_takes_two(&Types::new(), "associated flat blanket from_macro reversed", "@");
}

#[test]
fn two_tools_may_have_types_with_one_id_and_different_limits() {
    assert_takes_two(&Types::new(), "tight", "@");
    let arrived = Ok(r#"Loose { map: {"a": 1, "b": 2, "c": 3} }"#);
    assert_reports(&Types::new(), &[("loose", r#"{"map":{"a":1,"b":2,"c":3}}"#, arrived)]);
}

reports!(Twins { both: (Loose, Tight) });

#[test]
fn one_tool_may_not_have_both() {
    let message = Twins::definitions().unwrap_err().to_string();
    assert_mentions(&message, &["two different types for one", "names::Twin`", "schemars(rename"]);
}

mod sizes {
    pub struct Small;

    impl Small {
        pub const MOST: usize = 2;
    }
}

use self::sizes::Small as Wide;

trait Bounded {
    const TOP: usize = 2;
}

impl Bounded for Inherits {}

inputs! {
    struct Renamed { #[schemars(length(max = Wide::MOST))] map: Map }
    struct Own { #[schemars(length(max = Self::MOST))] map: Map }
    struct Inherits { #[schemars(length(max = Self::TOP))] map: Map }
}

impl Own {
    const MOST: usize = 2;
}

#[expect(dead_code, reason = "its constants must not be taken for the others")]
mod decoy {
    struct Wide;

    impl Wide {
        const MOST: usize = 9;
        const TOP: usize = 9;
    }
}

reports!(Constants { renamed: Renamed, own: Own });
reports!(Inherited { inherits: Inherits });

#[test]
fn a_constant_is_never_taken_from_another_type() {
    assert_takes_two(&Constants::new(), "renamed own", "@");
    let message = Inherited::definitions().unwrap_err().to_string();
    assert_mentions(&message, &["`Inherits.map`", "write the value as a literal"]);
}
