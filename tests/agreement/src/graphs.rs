//! Tools that share many types are each defined as they would be alone.

use std::collections::BTreeMap;

use serde_json::{Value, json};
use webmcp_tool::{Toolset, Untrusted, toolset};

use crate::support::{echo, echoes, listed, types};

mod paint {
    crate::support::types! {
        /// Has the name of another type in the graph.
        pub struct Status { pub is_dry: bool, pub under: Option<Box<Status>> }
    }
}

types! {
    struct Qty(u32);
    struct Status { code: u8, after: Option<Box<Status>> }
    struct Page<T> { items: Vec<T> }
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    enum Side {
        /// Documented, so that it is no plain list.
        Left,
        Right,
    }
    struct A { next: Option<Box<B>>, far: Vec<E>, status: Option<Status> }
    struct B { next: Option<Box<C>>, #[schemars(range(max = 9))] qty: Option<Qty> }
    struct C { next: Option<Box<D>>, status: Option<paint::Status> }
    struct D { next: Option<Box<E>>, sides: Option<BTreeMap<Side, u8>> }
    struct E { next: Option<Box<F>>, page: Option<Page<G>> }
    struct F { next: Option<Box<G>>, #[schemars(length(max = 1))] notes: Option<BTreeMap<String, u8>> }
    struct G { next: Option<Box<H>>, back: Option<Box<B>> }
    struct H { next: Option<Box<A>> }
    struct Quoted { text: Untrusted<String>, about: Option<C> }
    struct Thread { first: Quoted }
    /// schemars gives it the id of `G`.
    #[serde(rename = "G")]
    struct Impostor { only: bool, inner: Option<InnerImpostor> }
    #[serde(rename = "H")]
    struct InnerImpostor { deep: u8 }
}

echoes!(All {
    quoted: Thread,
    a: A,
    b: B,
    c: C,
    d: D,
    page: Page<F>,
    painted: paint::Status,
    thread: Thread,
    impostor: Impostor,
    f: F,
    plain: Status,
    h: H,
});

macro_rules! alone {
    ($($tool:ident)*) => {
        [$({
            toolset!(One { $tool });
            One::definitions().unwrap().remove(0)
        }),*]
    };
}

#[test]
fn each_tool_is_listed_as_it_is_alone() {
    let alone = alone!(quoted a b c d page painted thread impostor f plain h);
    for (together, alone) in All::definitions().unwrap().iter().zip(&alone) {
        assert_eq!(together.to_string(), alone.to_string());
    }
    let is_untrusted = |name| listed::<All>(name)["annotations"]["untrustedContentHint"] == true;
    assert_eq!(["quoted", "a", "thread", "f"].map(is_untrusted), [true, false, true, false]);
}

#[test]
fn the_types_of_a_long_cycle_are_the_same_for_every_tool() {
    let [a, h] = ["a", "h"].map(|name| listed::<All>(name)["inputSchema"]["$defs"].clone());
    assert_eq!(a.to_string(), h.to_string());
    assert!(a["A"].is_object() && a["Status"] != a["Status2"], "{a}");
}

#[test]
fn limits_hold_in_types_that_an_earlier_tool_described() {
    let around = |b: Value| json!({ "next": { "far": [], "next": b } });
    let tools = All::new();
    assert!(echo(&tools, "h", &around(json!({ "qty": 9 }))).is_ok());
    assert!(
        echo(&tools, "h", &around(json!({ "qty": 10 })))
            .unwrap_err()
            .contains("value.next.next.qty")
    );
    let notes = json!({ "next": { "next": { "notes": { "a": 1, "b": 2 } } } });
    assert!(echo(&tools, "d", &notes).unwrap_err().contains("notes"));
    let impostor = json!({ "only": true, "inner": { "deep": 1 } });
    assert_eq!(echo(&tools, "impostor", &impostor).unwrap(), impostor);
}

/// Each pair of types has one id and one schema, and differs only further in.
mod alike {
    use std::borrow::Cow;

    use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
    use serde_json::json;
    use webmcp_tool::Untrusted;

    use super::A;
    use crate::support::{echo, echoes, listed, types};

    #[derive(serde::Serialize, serde::Deserialize)]
    pub struct Code<const LONGEST: usize>(String);

    impl<const LONGEST: usize> JsonSchema for Code<LONGEST> {
        fn schema_name() -> Cow<'static, str> {
            "Code".into()
        }

        fn json_schema(_: &mut SchemaGenerator) -> Schema {
            json_schema!({ "type": "string", "maxLength": LONGEST })
        }
    }

    types! {
        struct Order { item: Item, graph: Option<A> }
        struct Item { #[schemars(range(max = 100))] count: u8 }
        #[serde(rename = "Order")]
        struct NewOrder { item: NewItem, graph: Option<A> }
        #[serde(rename = "Item")]
        struct NewItem { #[schemars(range(max = 5))] count: u8 }
        struct Reply<T> { page: Rows<T> }
        struct Rows<T> { rows: Vec<Row<T>>, graph: Option<super::H> }
        struct Row<T> { cell: T }
    }

    echoes!(Renamed { old: Order, new: NewOrder });
    echoes!(Coded { short: Reply<Code<3>>, long: Reply<Code<30>> });
    echoes!(Quoting { own: Reply<String>, foreign: Reply<Untrusted<String>> });

    #[test]
    fn a_tool_has_its_own_limits_and_hints() {
        let order = json!({ "item": { "count": 50 } });
        assert!(echo(&Renamed::new(), "old", &order).is_ok());
        assert!(echo(&Renamed::new(), "new", &order).unwrap_err().contains("from 0 to 5"));
        let reply = json!({ "page": { "rows": [{ "cell": "abcd" }] } });
        assert!(echo(&Coded::new(), "short", &reply).is_err());
        assert!(echo(&Coded::new(), "long", &reply).is_ok());
        assert_eq!(listed::<Quoting>("foreign")["annotations"]["untrustedContentHint"], true);
    }
}
