//! serde takes the first untagged variant that its Rust type can hold, whatever the schema says.

use std::collections::BTreeMap;

use chrono::NaiveDate;
use uuid::Uuid;

use crate::support::{assert_reports, inputs, reports};

impl TryFrom<String> for Checked {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        if text.len() <= 3 { Ok(Self(text)) } else { Err("too long") }
    }
}

inputs! {
    #[derive(Default)]
    #[serde(default)]
    struct Filter { owner: Option<String>, done: Option<bool> }
    #[serde(untagged)]
    enum Target { Matching(Filter), Ids(Vec<String>) }

    #[serde(untagged)]
    enum Text { Title(#[schemars(length(max = 3))] String), Body(String) }
    #[serde(untagged)]
    enum Amount { Small(#[schemars(range(max = 5000))] f64), Large(f64) }
    #[serde(untagged)]
    enum Payment { Small { #[schemars(range(max = 10))] n: u32 }, Large { n: u32, approved: bool } }
    #[serde(tag = "kind")]
    enum Mixed { Small { #[schemars(range(max = 10))] n: u32 }, #[serde(untagged)] Other { kind: String, n: u32 } }

    #[serde(untagged)]
    enum Key { Id(Uuid), Day(NaiveDate), Name(String) }
    #[serde(untagged)]
    enum Keyed { Ids(BTreeMap<Uuid, u8>), Names(BTreeMap<String, u8>) }

    #[serde(untagged)]
    enum OneOrMany<T> { One(T), Many(Vec<T>) }
    struct Point { x: u8, y: u8 }
    #[serde(try_from = "String")]
    struct Checked(String);
    #[serde(untagged)]
    enum Validated { Title(Checked), Body(String) }
    #[serde(untagged)]
    enum Tree { Leaf(u8), Branches(Vec<Tree>) }
}

reports!(Tools {
    target: Target, text: Text, texts: Vec<Text>, amount: Amount, payment: Payment, mixed: Mixed, key: Key,
    keyed: Keyed, names: OneOrMany<String>, points: OneOrMany<Point>, validated: Validated, tree: Tree,
});

const SHADOWED: Result<&str, &str> = Err("value: a later variant of this untagged enum would fit");

#[test]
fn a_list_is_never_read_as_a_struct() {
    assert_reports(
        &Tools::new(),
        &[
            ("target", r#"["id1",true]"#, Err("value[1]: ")),
            ("target", r#"["a","b","c"]"#, Ok(r#"Ids(["a", "b", "c"])"#)),
            ("target", "[]", SHADOWED),
            ("target", r#"["id1"]"#, SHADOWED),
            ("target", "{}", Ok("Matching(Filter { owner: None, done: None })")),
        ],
    );
}

#[test]
fn a_value_past_one_variants_limit_never_arrives_as_that_variant() {
    assert_reports(
        &Tools::new(),
        &[
            ("text", r#""abc""#, Ok(r#"Title("abc")"#)),
            ("text", r#""abcd""#, SHADOWED),
            ("texts", r#"["a","abcd"]"#, Err("value[1]: a later variant")),
            ("amount", "5000", Ok("Small(5000.0)")),
            ("amount", "1000000", SHADOWED),
            ("payment", r#"{"n":10}"#, Ok("Small { n: 10 }")),
            ("payment", r#"{"n":5000,"approved":true}"#, SHADOWED),
            ("payment", r#"{"n":1,"approved":true}"#, SHADOWED),
            ("mixed", r#"{"kind":"Small","n":5000}"#, SHADOWED),
            ("mixed", r#"{"kind":"Big","n":5000}"#, Ok(r#"Other { kind: "Big", n: 5000 }"#)),
        ],
    );
}

#[test]
fn a_lenient_parser_does_not_take_another_variants_string() {
    let digest = r#""9e107d9d372bb6826bd81d3542a419d6""#;
    assert_reports(
        &Tools::new(),
        &[
            ("key", digest, SHADOWED),
            ("key", r#""1-2-3""#, SHADOWED),
            ("key", r#""2020-02-03""#, Ok("Day(2020-02-03)")),
            ("key", r#""main""#, Ok(r#"Name("main")"#)),
            ("keyed", &format!("{{{digest}:1}}"), SHADOWED),
            ("keyed", r#"{"main":1}"#, Ok(r#"Names({"main": 1})"#)),
        ],
    );
}

#[test]
fn sound_enums_need_no_annotation() {
    assert_reports(
        &Tools::new(),
        &[
            ("names", r#""a""#, Ok(r#"One("a")"#)),
            ("names", "[]", Ok("Many([])")),
            ("points", r#"{"x":1,"y":2}"#, Ok("One(Point { x: 1, y: 2 })")),
            (
                "points",
                r#"[{"x":1,"y":2},{"x":3,"y":4}]"#,
                Ok("Many([Point { x: 1, y: 2 }, Point { x: 3, y: 4 }])"),
            ),
            ("validated", r#""abc""#, Ok(r#"Title(Checked("abc"))"#)),
            ("validated", r#""abcd""#, Ok(r#"Body("abcd")"#)),
            ("tree", "[1,[2,[]]]", Ok("Branches([Leaf(1), Branches([Leaf(2), Branches([])])])")),
        ],
    );
}

#[test]
fn a_value_that_serde_would_copy_at_each_of_many_levels_is_refused() {
    let wide = format!("{}{}1{}", "[".repeat(60), "1,".repeat(1 << 20), "]".repeat(60));
    assert_reports(&Tools::new(), &[("tree", &wide, Err("too much time or memory"))]);
}
