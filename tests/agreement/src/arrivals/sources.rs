//! Only a type's source shows `length` on a map, so the source must be found however it is reached.

use std::borrow::Cow;
use std::collections::BTreeMap;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;
use webmcp_tool::Toolset;

use self::api::current::*;
use crate::support::{assert_reports, inputs, report, reports};

pub type Map = BTreeMap<String, u8>;

/// Each tool takes a map of two keys and refuses one of three. In `json`, `#` stands for that map,
/// and `@` for a struct that has it as `map`.
#[track_caller]
pub fn assert_takes_two(tools: &impl Toolset<Provided = ()>, names: &str, json: &str) {
    let with = |map| json.replace('@', r#"{"map":#}"#).replace('#', map);
    for name in names.split(' ') {
        report(tools, name, &with(r#"{"a":1,"b":2}"#)).expect(name);
        assert_reports(tools, &[(name, &with(r#"{"a":1,"b":2,"c":3}"#), Err("at most 2 keys"))]);
    }
}

#[allow(dead_code, reason = "the glob's constant must be taken for it")]
const MOST: usize = 100;

mod api {
    pub mod old {
        crate::support::inputs! { pub struct Query { pub map: super::super::Map } }
    }

    pub mod current {
        pub use self::inner::Query;

        pub mod limits {
            pub const HALF: usize = 1;
            pub const MOST: usize = HALF * 2;
        }

        mod inner {
            use super::super::super::Map;
            use super::limits::*;

            crate::support::inputs! { pub struct Query { #[schemars(length(max = MOST))] map: Map } }
        }
    }
}

macro_rules! bag {
    ($name:ident, $field:ident <= $most:expr) => {
        inputs! { struct $name { #[schemars(length(max = $most))] $field: Map } }
    };
}

bag!(Made, map <= 1 + 1);

trait Request {
    type Body;
}

impl Request for () {
    type Body = Body;
}

inputs! {
    struct Body { #[schemars(length(max = Self::MOST))] map: Map }
    struct Inner { #[schemars(length(max = 2))] map: Map }
    #[serde(remote = "Foreign")]
    struct ForeignForm { #[schemars(length(max = 2))] map: Map }
    struct Remote(#[serde(with = "ForeignForm")] Foreign);
    struct Envelope<T> { map: T }
}

impl Body {
    const MOST: usize = 2;
}

#[derive(Debug)]
#[allow(dead_code, reason = "only `Debug` reads it")]
struct Foreign {
    map: Map,
}

#[derive(Debug, Deserialize)]
#[allow(dead_code, reason = "only `Debug` reads it")]
struct Delegating(Inner);

impl JsonSchema for Delegating {
    fn schema_name() -> Cow<'static, str> {
        "Delegating".into()
    }

    fn json_schema(generator: &mut SchemaGenerator) -> Schema {
        Inner::json_schema(generator)
    }
}

reports!(Tools {
    globbed: Query, made: Made, associated: <() as Request>::Body, remote: Remote, delegating: Delegating,
    namesake: api::old::Query, generic: Envelope<Map>,
});

const THREE: &str = r#"{"map":{"a":1,"b":2,"c":3}}"#;

#[test]
fn a_limit_on_a_map_is_found() {
    let refusal = Err("value.map: expected an object of at most 2 keys");
    let tools = ["globbed", "made", "associated", "remote", "delegating"];
    assert_reports(&Tools::new(), &tools.map(|tool| (tool, THREE, refusal)));
}

#[test]
fn it_is_not_put_on_another_type() {
    assert_reports(
        &Tools::new(),
        &[
            ("namesake", THREE, Ok(r#"Query { map: {"a": 1, "b": 2, "c": 3} }"#)),
            ("generic", THREE, Ok(r#"Envelope { map: {"a": 1, "b": 2, "c": 3} }"#)),
        ],
    );
}

/// Has types with the names of the prelude's.
mod shipping {
    crate::support::inputs! {
        pub struct Box { #[schemars(length(max = 2))] map: super::Map }
    }

    #[path = "elsewhere.rs"]
    pub mod moved;
}

inputs! {
    struct Skipping(#[serde(skip_deserializing)] u8, u8, #[schemars(length(max = 2))] Map);
    #[derive(Default)]
    struct Size(#[schemars(range(min = 1))] u8);
    struct Paged { #[serde(default)] size: Size }
    struct Usual { #[schemars(length(max = 2))] map: Map }
    struct Page<T = Usual> { #[serde(flatten)] filter: T }
    struct Chosen { #[schemars(length(max = 2))] map: Map }
}

#[cfg(not(test))]
type Conditional = u8;
#[cfg(test)]
type Conditional = Chosen;

impl Request for u8 {
    type Body = Paged;
}

reports!(Hidden {
    boxed: shipping::Box,
    moved: shipping::moved::Parcel,
    skipping: Skipping,
    page: Page,
    conditional: Conditional,
    paged: <u8 as Request>::Body,
});

#[test]
fn a_type_may_have_a_name_from_the_prelude() {
    assert_reports(&Hidden::new(), &[("boxed", THREE, Err("at most 2 keys"))]);
}

#[test]
fn a_path_in_an_inline_module_starts_at_its_folder() {
    assert_reports(&Hidden::new(), &[("moved", THREE, Err("at most 2 keys"))]);
}

#[test]
fn a_field_that_is_not_read_has_no_place_in_a_tuple() {
    let three = r#"[1,{"a":1,"b":2,"c":3}]"#;
    assert_reports(&Hidden::new(), &[("skipping", three, Err("at most 2 keys"))]);
}

#[test]
fn a_default_is_found_behind_an_associated_type() {
    assert_reports(&Hidden::new(), &[("paged", "{}", Err("value.size"))]);
}

#[test]
fn a_type_may_be_a_default_argument_or_an_alias_under_cfg() {
    let refusal = Err("at most 2 keys");
    assert_reports(&Hidden::new(), &["page", "conditional"].map(|tool| (tool, THREE, refusal)));
}
