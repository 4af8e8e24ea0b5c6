//! Patterns that cannot be offered, and those that have much to match.
//! `tests/types/corpus.test.mjs` holds short texts to JavaScript's verdict.

use serde_json::json;
use webmcp_tool_core::check::Matcher;
use webmcp_tool_core::schema::pattern;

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

/// A new matcher that has one short text never gets as far as remembering anything.
#[test]
fn a_matcher_that_remembers_agrees_with_a_new_one() {
    let sources = [
        r"^(\w+\s?){1,4}$",
        r"^(\p{L}+ ?){1,5}$",
        r"a\b.{0,3}\Bb",
        r"^[ab ]*a[ab ]{12}$",
        r"é[^中]{2}文|^b",
        r"[a-z ]*a.{13}$",
    ];
    let patterns = sources.map(|it| pattern::compile(it, String::new()).unwrap());
    let letters: [&[char]; 3] =
        [&['a', 'b', ' '], &['a', 'b'], &['a', 'b', ' ', 'é', '×', '中', '文', '-']];
    let (mut random, mut used, mut matches) =
        (fastrand::Rng::with_seed(7), Matcher::default(), [0; 6]);
    for _ in 0..30_000 {
        let (at, letters) = (random.usize(..patterns.len()), letters[random.usize(..3)]);
        let text: String =
            (0..random.usize(..30)).map(|_| letters[random.usize(..letters.len())]).collect();
        let expected = Matcher::default().is_match(&patterns[at], &text);
        assert_eq!(used.is_match(&patterns[at], &text), expected, "{} on {text:?}", sources[at]);
        matches[at] += usize::from(expected);
    }
    assert!(matches.iter().all(|count| (200..4800).contains(count)), "{matches:?}");
}
