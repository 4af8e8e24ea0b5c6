//! A type argument keeps its limits when schemars writes it into the generic type's schema.

use std::collections::BTreeMap;
use std::marker::PhantomData;

use super::sources::{Map, assert_takes_two};
use crate::support::{assert_reports, inputs, reports};

const SIZE: usize = 1;

inputs! {
    struct Filter { #[schemars(length(max = 2))] map: Map }
    struct Filters { map: Map }
    #[schemars(inline)]
    struct Inline { #[schemars(length(max = 2))] map: Map }
    #[serde(transparent)]
    struct Wrapper(Filter);
    #[derive(PartialEq, Eq, PartialOrd, Ord)]
    struct Short(#[schemars(length(max = 2))] String);

    struct Flat<T> { #[serde(flatten)] filter: T }
    struct Pair<Y, X> { #[serde(flatten)] filter: Y, other: Option<X> }
    struct Counted<const N: usize, T> { #[serde(flatten)] filter: T }
    struct Marked<T, M> { #[serde(flatten)] filter: T, #[serde(skip)] mark: PhantomData<M> }
    struct Holder<T> { item: T }
    struct Outer<T> { item: Flat<T> }
    struct Both { loose: Flat<Filters>, item: Flat<Filter> }
    struct Keyed<K: Ord>(BTreeMap<K, u8>);
}

reports!(Tools {
    pair: Pair<Filter, Short>, counted: Counted<SIZE, Filter>, marked: Marked<Filter, Short>,
    wrapped: Flat<Wrapper>, held: Holder<Inline>, list: Holder<Vec<Inline>>, outer: Outer<Filter>,
    result: Result<Inline, u8>, both: Both, keyed: Keyed<Short>,
});

#[test]
fn a_flattened_argument_may_be_one_of_several_or_be_wrapped() {
    assert_takes_two(&Tools::new(), "pair counted marked wrapped", "@");
}

#[test]
fn an_argument_may_be_inlined_passed_on_or_used_as_a_key() {
    assert_takes_two(&Tools::new(), "held outer", r#"{"item":@}"#);
    assert_takes_two(&Tools::new(), "list", r#"{"item":[@]}"#);
    assert_takes_two(&Tools::new(), "result", r#"{"Ok":@}"#);
    assert_reports(&Tools::new(), &[("keyed", r#"{"abc":1}"#, Err("value.abc: "))]);
}

#[test]
fn another_use_of_the_generic_type_does_not_get_the_limit() {
    assert_takes_two(&Tools::new(), "both", r#"{"loose":{"map":{"a":1,"b":2,"c":3}},"item":@}"#);
}
