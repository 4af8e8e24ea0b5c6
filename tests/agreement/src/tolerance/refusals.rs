//! A refusal names the field, says if it is optional, and repeats no secret.

use std::collections::BTreeMap;

use webmcp_tool::{toolset, webmcp_tool};

use crate::support::{assert_mentions, assert_reports, call, inputs, report, reports};

impl TryFrom<String> for Slug {
    type Error = String;

    fn try_from(text: String) -> Result<Self, String> {
        match text.len() {
            ..=3 => Ok(Self),
            4..=12 => Err(format!("{:?} is too long", text.to_uppercase())),
            _ => Err("far too long".to_owned()),
        }
    }
}

impl TryFrom<Ends> for Span {
    type Error = &'static str;

    fn try_from(ends: Ends) -> Result<Self, Self::Error> {
        if ends.low < ends.high { Ok(Self) } else { Err("it runs backwards") }
    }
}

/// As the crate secrecy has it, with no schema.
#[derive(Debug, serde::Deserialize)]
#[allow(dead_code, reason = "only `Debug` reads the field")]
struct SecretString(String);

inputs! {
    #[serde(try_from = "String")]
    struct Slug;
    struct Ends { low: u8, high: u8 }
    #[serde(try_from = "Ends")]
    struct Span;
    struct Post { id: u8, slug: Slug, parent: Option<Slug> }
    struct Author { name: String }
    struct Flat { n: u8, #[serde(flatten)] author: Author, #[serde(flatten)] post: Post }
    struct Maybe { n: u8, #[serde(flatten)] post: Option<Post> }
    #[serde(untagged)]
    enum Loose { Id(u8), Post(Post) }
    struct FlatSpan { #[serde(flatten)] span: Span }
    #[serde(tag = "op")]
    enum Edit { Add { posts: Vec<Post> }, Sign { pin: u8, password: Slug } }

    struct ApiKey(#[schemars(length(max = 3))] String);
    struct Login {
        #[schemars(length(max = 3))] new_password: Option<String>,
        #[schemars(with = "Option<String>", length(max = 3))] wrapped: Option<SecretString>,
        #[schemars(extend("format" = "password"), length(max = 3))] formatted: Option<String>,
        #[schemars(extend("writeOnly" = true), length(max = 3))] written: Option<String>,
        named: Option<Vec<ApiKey>>,
        #[serde(rename = "accessToken")] access: Option<Slug>,
        headers: Option<BTreeMap<String, u8>>,
        inner: Option<Box<Login>>,
        #[schemars(inner(length(max = 3)))] api_keys: Option<Vec<String>>,
        token_limit: Option<u8>,
    }
    struct Plain { #[schemars(length(max = 3))] password: String }
}

reports!(Tools {
    flat: Flat,
    maybe: Maybe,
    loose: Loose,
    flat_span: FlatSpan,
    edit: Edit,
    post: Post,
    login: Login,
    plain: Plain
});

#[test]
fn a_field_that_refuses_its_value_is_named_inside_what_serde_buffers() {
    let posts = r#"{"op":"Add","posts":[{"id":1,"slug":"a"},{"id":2,"slug":"abcd"}]}"#;
    let long = "a".repeat(20);
    let twice = format!(r#"{{"n":1,"name":"a","id":1,"slug":"{long}","parent":"{long}"}}"#);
    assert_reports(
        &Tools::new(),
        &[
            (
                "flat",
                r#"{"n":1,"name":"a","id":1,"slug":"abcd"}"#,
                Err(r#"- value.slug: "ABCD" is too long"#),
            ),
            ("flat", &twice, Err("- value.parent: far too long")),
            ("maybe", r#"{"n":1,"id":1,"slug":"abcd"}"#, Err("- value.slug: ")),
            ("maybe", r#"{"n":1,"id":1,"slug":"a","parent":"abcd"}"#, Err("- value.parent: ")),
            ("loose", r#"{"id":1,"slug":"abcd"}"#, Err(r#"- value.slug: "ABCD" is too long"#)),
            ("edit", posts, Err("- value.posts[1].slug: ")),
            ("flat_span", r#"{"low":2,"high":1}"#, Err("- value: it runs backwards")),
        ],
    );
}

#[test]
fn a_refused_value_that_could_be_left_out_is_said_to_be_optional() {
    for (tool, json, is_optional) in [
        ("post", r#"{"id":1,"slug":"a","parent":1}"#, true),
        ("post", r#"{"id":1,"slug":"a","parent":"abcd"}"#, true),
        ("flat", r#"{"n":1,"name":"a","id":1,"slug":"a","parent":"abcd"}"#, true),
        ("login", r#"{"token_limit":"300"}"#, true),
        ("post", r#"{"id":1,"slug":"abcd"}"#, false),
        ("post", r#"{"id":-1,"slug":"a","parent":"a"}"#, false),
    ] {
        let message = report(&Tools::new(), tool, json).unwrap_err();
        assert_eq!(message.contains("it is optional"), is_optional, "{message}");
    }
}

#[test]
fn no_refusal_repeats_a_secret() {
    for (tool, json, path) in [
        ("plain", r#"{"password":"hunter2"}"#, "password: expected a string of at most 3"),
        ("plain", r#"{"password":20202}"#, "password: "),
        ("plain", r#"{"password":"a","password":"hunter2"}"#, "password: "),
        ("plain", r#"{"pasword":"hunter2"}"#, "pasword: "),
        ("login", r#"{"new_password":"hunter2"}"#, "new_password: "),
        ("login", r#"{"wrapped":"hunter2"}"#, "wrapped: "),
        ("login", r#"{"formatted":"hunter2"}"#, "formatted: "),
        ("login", r#"{"inner":{"written":"hunter2"}}"#, "inner.written: "),
        ("login", r#"{"api_keys":["hunter2"]}"#, "api_keys[0]: "),
        ("login", r#"{"named":["hunter2"]}"#, "named[0]: "),
        ("login", r#"{"accessToken":"hunter2"}"#, "accessToken: "),
        ("login", r#"{"accessToken":"hunter2hunter2"}"#, "accessToken: far too long"),
        ("login", r#"{"headers":{"X-Api-Key":"hunter2"}}"#, "headers.X-Api-Key: "),
        ("login", r#"{"inner":"{\"wrapped\":\"hunter2\""}"#, "inner: "),
        ("login", r#"{"inner":"{\"wrapped\":\"hunter2\"}"}"#, "inner.wrapped: "),
        ("edit", r#"{"op":"Sign","pin":1,"password":"hunter2"}"#, "password: "),
    ] {
        let message = report(&Tools::new(), tool, json).unwrap_err();
        assert_mentions(&message, &[&format!("- value.{path}")]);
        assert!(
            !message.to_lowercase().contains("hunter") && !message.contains("20202"),
            "{message}"
        );
    }
    assert_reports(&Tools::new(), &[("login", r#"{"token_limit":300}"#, Err("got 300"))]);
}

inputs! {
    struct Request { #[serde(alias = "s")] slug: Slug, counts: Option<BTreeMap<u8, u128>> }
}

/// Reports its arguments.
#[webmcp_tool]
fn direct(#[serde(flatten)] request: Request) -> String {
    format!("{:?}", request.counts)
}

toolset!(Direct { direct });

#[test]
fn a_struct_that_is_all_the_arguments_is_read_without_a_buffer() {
    let direct = |json| call(&Direct::new(), "direct", json);
    // serde reads neither integer keys nor 128 bits from its buffer.
    assert_eq!(
        direct(r#"{"s":"a","counts":{"1":2},"toolCallId":"1"}"#).unwrap(),
        r#""Some({1: 2})""#
    );
    assert_mentions(&direct(r#"{"s":"abcd"}"#).unwrap_err(), &["- slug: ", r#"got "abcd""#]);
}
