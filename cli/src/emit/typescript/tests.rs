use serde_json::{Value, json};
use webmcp_tool_core::schema::{View, read_advertised};

use super::read::Reader;
use super::syntax::{Type, User};
use super::{Aliases, Names};

/// The name of each schema's root, which is a reference.
fn names(schemas: &[(View, Value)]) -> Vec<String> {
    let mut aliases = Vec::new();
    let read = |(at, (view, schema)): (usize, &(View, Value))| {
        let (shape, types) = read_advertised(schema, *view).unwrap();
        Reader::new(&types, &mut aliases).root(
            &shape,
            *view,
            &User { toolset: "Tools".into(), member: format!("Tool{at}") },
        )
    };
    let mut roots: Vec<Type> = schemas.iter().enumerate().map(read).collect();
    let aliases = Aliases::resolve(aliases, roots.iter_mut(), &[], &Names::new());
    let name = |root: &Type| match root {
        Type::Alias(id) => aliases.names[*id].clone(),
        other => panic!("{other:?} has no name"),
    };
    roots.iter().map(name).collect()
}

fn link(name: &str) -> Value {
    json!({ "$ref": format!("#/$defs/{name}") })
}

fn rooted(name: &str, definitions: Value) -> Value {
    let mut root = link(name);
    root["$defs"] = definitions;
    root
}

fn holding(key: &str, value: Value) -> Value {
    json!({ "type": "object", "properties": { key: value }, "required": [key] })
}

fn of(kind: &str) -> Value {
    json!({ "type": kind })
}

#[test]
fn a_thousand_uses_of_a_generic_are_named_by_their_arguments() {
    let page = |at| {
        let item = format!("Row{at}x");
        let page = holding("items", json!({ "type": "array", "items": link(&item) }));
        (View::Output, rooted("Page", json!({ "Page": page, item: holding("id", of("string")) })))
    };
    let expected: Vec<_> = (0..1000).map(|at| format!("PageOfRow{at}x")).collect();
    assert_eq!(names(&(0..1000).map(page).collect::<Vec<_>>()), expected);
}

#[test]
fn cycles_merge_only_if_they_are_equal_all_the_way_round() {
    let cycle = |leaf| {
        let mut inner = holding("outer", link("Outer"));
        inner["properties"]["leaf"] = of(leaf);
        (
            View::Output,
            rooted("Outer", json!({ "Outer": holding("inner", link("Inner")), "Inner": inner })),
        )
    };
    assert_eq!(names(&[cycle("string"), cycle("string")]), ["Outer", "Outer"]);
    assert_eq!(names(&[cycle("string"), cycle("number")]), ["OuterOfString", "OuterOfNumber"]);
}

#[test]
fn types_that_differ_only_in_their_docs_are_named_after_a_tool() {
    let id = |docs| {
        (View::Input, rooted("Id", json!({ "Id": { "type": "string", "description": docs } })))
    };
    assert_eq!(
        names(&[id("Of a user."), id("Of an order."), id("Of a user.")]),
        ["Id", "IdForTool1", "Id"]
    );
}

#[test]
fn generics_and_directions_combine() {
    let slot = |view, kind| {
        let mut slot = holding("value", of(kind));
        if view == View::Input {
            slot["required"] = json!([]);
        }
        (view, rooted("Slot", json!({ "Slot": slot })))
    };
    let all = [View::Input, View::Output].map(|view| [slot(view, "string"), slot(view, "number")]);
    assert_eq!(
        names(all.as_flattened()),
        ["SlotOfStringInput", "SlotOfNumberInput", "SlotOfString", "SlotOfNumber"]
    );
}
