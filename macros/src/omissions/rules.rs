//! The rules of garde and validator that schemars knows nothing of.

use syn::{LitStr, Meta};

use super::attributes::{nested, word};
use super::line::{object, quoted};

/// These check nothing, or are checked wherever schemars reads them.
const HARMLESS: [&str; 13] = [
    "skip",
    "dive",
    "nested",
    "required",
    "rename",
    "context",
    "allow_unvalidated",
    "transparent",
    "adapt",
    "crate",
    "mutable",
    "use_context",
    "nest_all_fields",
];

pub(super) enum Rule {
    Harmless,
    /// schemars reads all of it, though it may drop it on some types.
    Known,
    /// schemars reads only its inclusive bounds.
    Range,
    /// As JSON Schema.
    Keywords(String),
    Unenforceable,
}

impl Rule {
    pub fn of(meta: &Meta) -> Self {
        let options: Vec<String> = nested(meta).iter().map(word).collect();
        let has = |names: &[&str]| options.iter().any(|it| names.contains(&&**it));
        let pattern = |source: &str| Self::Keywords(object("pattern", &quoted(source)));
        let text = meta.require_list().and_then(|it| it.parse_args::<LitStr>());
        match (&*word(meta), text.map(|it| escaped(&it.value()))) {
            (name, _) if HARMLESS.contains(&name) => Self::Harmless,
            ("ascii", _) => pattern(r"^[\x00-\x7F]*$"),
            ("alphanumeric", _) => pattern(r"^[\p{Alphabetic}\p{N}]*$"),
            ("non_control_character", _) => pattern(r"^[^\x00-\x1F\x7F-\x9F]*$"),
            ("prefix", Ok(text)) => pattern(&format!("^{text}")),
            ("suffix", Ok(text)) => pattern(&format!("{text}$")),
            ("ip", _) if has(&["v4"]) != has(&["v6"]) => Self::Keywords(object(
                "format",
                &quoted(if has(&["v4"]) { "ipv4" } else { "ipv6" }),
            )),
            ("range", _)
                if options.iter().any(|it| !range_keywords(it).is_empty() && !is_inclusive(it)) =>
            {
                Self::Range
            }
            // A schema counts characters.
            ("length", _) if has(&["bytes", "utf16", "graphemes"]) => Self::Unenforceable,
            (name, _) if super::limits::is_limit(name) => Self::Known,
            _ => Self::Unenforceable,
        }
    }
}

fn is_inclusive(bound: &str) -> bool {
    matches!(bound, "min" | "max" | "equal")
}

/// The keywords for one bound of a `range`.
pub(super) fn range_keywords(bound: &str) -> &'static [&'static str] {
    match bound {
        "min" | "gte" => &["minimum"],
        "max" | "lte" => &["maximum"],
        "equal" => &["minimum", "maximum"],
        "exclusive_min" | "gt" => &["exclusiveMinimum"],
        "exclusive_max" | "lt" => &["exclusiveMaximum"],
        _ => &[],
    }
}

fn escaped(text: &str) -> String {
    let escape = |c: char| if r"\^$.|?*+()[]{}/".contains(c) { format!("\\{c}") } else { c.into() };
    text.chars().map(escape).collect()
}
