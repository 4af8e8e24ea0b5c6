//! serde turns a bad flattened `Option` into `None`. The call path must not.

use serde_json::{Value, json};
use uuid::Uuid;

use crate::support::{assert_mentions, echo, echoes, listed, types};

types! {
    struct Place { lat: f64, lon: f64, label: Option<String> }
    struct Span { from: u8, to: u8, extra: Value }
    struct Two { name: String, note: Option<u8>, #[serde(flatten)] place: Option<Place>, #[serde(flatten)] span: Option<Span> }

    struct Owner { owner: Uuid }
    struct MaybeOwner { reviewer: Option<Uuid> }
    #[serde(untagged)]
    enum Size { Named(Shade), Exact { width: u8 }, Count(u8), Listed(Vec<u8>) }
    enum Shade { Light, Dark }
    struct Owned { size: Option<Size>, #[serde(flatten)] one: Option<Owner>, #[serde(flatten)] other: Option<MaybeOwner> }

    #[serde(tag = "by")]
    enum Author { User { id: Uuid }, Nobody }
    struct Search { query: String, #[serde(flatten)] author: Option<Author> }

    /// Only its example gets serde as far as the flattened field.
    #[serde(try_from = "String")]
    struct Isbn(String);
    struct Book { #[schemars(example = &"978-0")] isbn: Isbn, id: Uuid, #[serde(flatten)] place: Option<Place> }

    struct NoGroup { #[serde(default, skip_serializing_if = "Vec::is_empty")] tags: Vec<u8>, #[serde(default, skip_serializing_if = "String::is_empty")] lat: String, inner: Two }
}

impl TryFrom<String> for Isbn {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.starts_with("978-").then_some(Self(text)).ok_or("an ISBN starts with 978-")
    }
}

types! {
    struct Shelved { isbn: Isbn }
    struct Loose { maybe: Option<Isbn> }
    #[serde(tag = "by")]
    enum Pick { Number { isbn: Isbn }, Chance }
    struct Shelf { #[serde(flatten)] one: Option<Shelved>, #[serde(flatten)] other: Option<Loose> }
    struct Picked { query: String, #[serde(flatten)] pick: Option<Pick> }
    #[serde(untagged)]
    enum Code { Isbn(Isbn), Other(String) }
    struct Coded { code: Code, #[serde(flatten)] shelved: Option<Shelved> }
}

echoes!(Tools {
    two: Two,
    owned: Owned,
    search: Search,
    book: Book,
    no_group: NoGroup,
    shelf: Shelf,
    picked: Picked,
    coded: Coded,
});

const ID: &str = "0a1b2c3d-0000-4000-8000-00000000abcd";

fn dependencies(tool: &str) -> Value {
    listed::<Tools>(tool)["inputSchema"]["properties"]["value"]["dependentRequired"].take()
}

fn refusal(tool: &str, value: Value) -> String {
    echo(&Tools::new(), tool, &value).unwrap_err()
}

#[test]
fn each_group_is_advertised_apart_from_the_others() {
    let expected = json!({
        "lat": ["lon"], "lon": ["lat"], "label": ["lat", "lon"],
        "from": ["to", "extra"], "to": ["from", "extra"], "extra": ["from", "to"],
    });
    assert_eq!(dependencies("two"), expected);
    assert_eq!(dependencies("no_group"), Value::Null);
}

#[test]
fn a_sibling_with_its_own_validation_hides_no_group() {
    assert_eq!(dependencies("book")["lat"], json!(["lon"]));
}

#[test]
fn half_a_group_is_an_error() {
    assert_mentions(&refusal("two", json!({ "name": "n", "lat": 1 })), &["value.lon: missing"]);
    let message = refusal("two", json!({ "name": "n", "label": "x" }));
    assert_mentions(&message, &["value.lat: missing", "value.lon: missing"]);
    let message = refusal("two", json!({ "name": "n", "lat": "north", "lon": 1 }));
    assert_mentions(&message, &["value.lat: expected a number"]);
}

#[test]
fn nulls_for_a_whole_group_leave_it_out() {
    let nulls = json!({ "name": "n", "lat": null, "lon": null, "label": null });
    assert_eq!(echo(&Tools::new(), "two", &nulls).unwrap(), json!({ "name": "n", "note": null }));
}

#[test]
fn a_refusal_by_a_members_own_validation_is_an_error() {
    for (tool, value) in [
        ("shelf", json!({ "isbn": "1" })),
        ("shelf", json!({ "maybe": "1" })),
        ("coded", json!({ "code": "not an ISBN", "isbn": "1" })),
        ("picked", json!({ "query": "q", "by": "Number", "isbn": "1" })),
    ] {
        assert_mentions(&refusal(tool, value), &["an ISBN starts with 978-"]);
    }
}

#[test]
fn a_bad_flattened_enum_is_an_error() {
    let message = refusal("search", json!({ "query": "q", "by": "Usr" }));
    assert_mentions(&message, &["value.by", "\"User\""]);
    assert_mentions(
        &refusal("search", json!({ "query": "q", "by": "User" })),
        &["value.id: missing"],
    );
    let good = json!({ "query": "q", "by": "User", "id": ID });
    assert_eq!(echo(&Tools::new(), "search", &good).unwrap(), good);
}

#[test]
fn an_untagged_enum_beside_a_group_is_not_taken_for_its_failure() {
    for size in [json!("Dark"), json!({ "width": 1 }), json!(2), json!([]), json!([1, 2])] {
        let value = json!({ "size": size, "owner": ID, "reviewer": ID });
        assert_eq!(echo(&Tools::new(), "owned", &value).unwrap(), value);
    }
}

#[test]
fn an_untagged_variants_own_refusal_is_not_taken_for_the_groups() {
    let value = json!({ "code": "not an ISBN", "isbn": "978-0" });
    assert_eq!(echo(&Tools::new(), "coded", &value).unwrap(), value);
}
