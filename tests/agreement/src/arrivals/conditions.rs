//! What a `cfg` leaves out neither hides a limit nor moves it.

use self::real::*;
use super::sources::{Map, assert_takes_two};
use crate::support::{inputs, reports};

mod real {
    crate::support::inputs! {
        pub struct Imported { #[schemars(length(max = 2))] map: super::Map }
        pub struct Globbed { #[schemars(length(max = 2))] map: super::Map }
        pub struct Replaced { #[schemars(length(max = 2))] map: super::Map }
    }
}

#[cfg(not(test))]
use std::string::String as Replaced;

#[cfg(test)]
use self::real::Imported as Either;
#[cfg(not(test))]
struct Either;
#[cfg(not(test))]
struct Globbed;

#[cfg(not(test))]
type Filter = Stricter;
#[cfg(test)]
type Filter = Imported;
#[cfg(not(test))]
type Collection = Vec<u8>;
#[cfg(test)]
type Collection = Map;

inputs! {
    struct Shifted(#[cfg(not(test))] u8, #[cfg(test)] u8, #[schemars(length(max = 2))] Map);
    struct Alone(#[cfg(not(test))] u8, #[schemars(length(max = 2))] Map);

    struct Key { #[cfg_attr(not(test), serde(rename = "other"))] #[schemars(length(max = 2))] map: Map }
    struct Kept { #[cfg_attr(not(test), serde(skip))] #[schemars(length(max = 2))] map: Map }
    #[cfg_attr(not(test), serde(rename = "Other"))]
    struct Name { #[schemars(length(max = 2))] map: Map }
    #[cfg_attr(not(test), serde(tag = "kind"))]
    enum Tag { Only { #[schemars(length(max = 2))] map: Map } }

    struct Stricter { #[schemars(length(max = 1))] map: Map }
    struct Flat { #[serde(flatten)] filter: Filter }
    struct Collected { #[schemars(length(max = 2))] map: Collection }
}

reports!(Tools {
    shifted: Shifted,
    alone: Alone,
    key: Key,
    kept: Kept,
    name: Name,
    tag: Tag,
    either: Either,
    globbed: Globbed,
    replaced: Replaced,
    flat: Flat,
    collected: Collected,
});

#[test]
fn a_field_that_is_left_out_has_no_place_in_a_tuple() {
    assert_takes_two(&Tools::new(), "shifted", "[1,#]");
    assert_takes_two(&Tools::new(), "alone", "#");
}

#[test]
fn an_attribute_that_is_left_out_changes_nothing() {
    assert_takes_two(&Tools::new(), "key kept name", "@");
    assert_takes_two(&Tools::new(), "tag", r#"{"Only":@}"#);
}

#[test]
fn a_name_means_the_item_that_is_compiled() {
    assert_takes_two(&Tools::new(), "either globbed replaced flat collected", "@");
}
