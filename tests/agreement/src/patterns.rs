//! Patterns that cannot be offered. `tests/types/corpus.test.mjs` holds the others to JavaScript's verdict.

use serde_json::json;

use crate::support::{assert_mentions, define};

#[test]
fn a_pattern_that_clients_or_the_checker_cannot_run_is_a_problem() {
    for (pattern, reason) in [
        ("^(?!admin)", "lookaround"),
        ("(?<=a)b", "lookaround"),
        (r"(a)\1", "backreference"),
        (r"(?<a>.)\k<a>", "backreference"),
        ("(?i)abc", "flags"),
        ("(?P<a>b)", "`(..)` in place of"),
        (r"\Aabc\z", r"no `\A`"),
        ("[[:alpha:]]", "[:alpha:]"),
        (r"\p{Greek}", r"\p{Script=Greek}"),
        (r"\pL", "needs a name"),
        (r"\p{Nonsense}", "not valid"),
        ("a**", "nothing to repeat"),
        ("(a", "not valid"),
        ("[a", "ends too early"),
        ("[z-a]", "not valid"),
        (r"\uD83E", "names no character"),
        ("((a{1000}){1000}){1000}", "repeats too much"),
    ] {
        let code = json!({ "type": "string", "pattern": pattern });
        let problems =
            define(&json!({ "type": "object", "properties": { "code": code } })).unwrap_err();
        assert_eq!(problems.len(), 1);
        assert_mentions(&problems[0].to_string(), &["`code`: ", pattern, reason]);
    }
}
