//! Only a type's source shows `length` on a map, so the source must be found however it is reached.

use std::borrow::Cow;
use std::collections::BTreeMap;

use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde::Deserialize;

use self::api::current::*;
use crate::support::{assert_reports, inputs, reports};

type Map = BTreeMap<String, u8>;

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
