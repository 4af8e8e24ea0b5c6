//! A snapshot of each mistake's message. `TRYBUILD=overwrite` renews them.

#[test]
fn each_mistake_is_one_error_on_the_users_tokens() {
    trybuild::TestCases::new().compile_fail("tests/ui/*.rs");
}
