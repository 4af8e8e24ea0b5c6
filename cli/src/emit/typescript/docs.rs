//! The JSDoc of a shape: its description, then what a type cannot say.

use serde_json::Number as Json;
use webmcp_tool_core::json::MAX_SAFE_INTEGER;
use webmcp_tool_core::plan::Count;
use webmcp_tool_core::schema::{Annotations, Bounds, Kind, Shape};

use super::text::{literal, prose};

pub fn of(shape: &Shape) -> String {
    let Annotations { title, description, default, deprecated, examples, .. } = &shape.annotations;
    let paragraphs = title.iter().chain(description).map(|text| prose(text));
    let paragraphs: Vec<_> = paragraphs.filter(|text| !text.is_empty()).collect();
    let mut lines = Vec::from_iter((!paragraphs.is_empty()).then(|| paragraphs.join("\n\n")));
    lines.extend(limits(&shape.kind).into_iter().flatten());
    lines.extend(default.iter().map(|default| format!("@default {}", literal(default))));
    lines.extend(examples.iter().map(|example| format!("@example {}", literal(example))));
    lines.extend(deprecated.then(|| "@deprecated".to_owned()));
    lines.join("\n")
}

/// A branch's limits alone are not worth a comment: they are on the field that holds the union.
pub fn of_variant(branch: &Shape) -> String {
    let Annotations { title, description, deprecated, .. } = &branch.annotations;
    if title.is_some() || description.is_some() || *deprecated { of(branch) } else { String::new() }
}

/// Without those that come from the Rust type alone, and would be on every number and tuple.
fn limits(kind: &Kind) -> Vec<Option<String>> {
    let bounds = |it: Bounds| {
        it.keywords()
            .map(|(tag, bound)| Some(format!("@{tag} {}", literal(&bound?.clone().into()))))
    };
    let count = |Count { min, max }, noun| {
        [(min > 0).then(|| format!("@min{noun} {min}")), max.map(|max| format!("@max{noun} {max}"))]
    };
    match kind {
        Kind::Union(_, branches) if branches.len() == 2 && branches[1].kind == Kind::Null => {
            limits(&branches[0].kind)
        }
        Kind::Number(number) => {
            let is_one_of = |bound: &Json, widths: &[i64]| {
                number.is_integer() && bound.as_i64().is_some_and(|it| widths.contains(&it))
            };
            let mut limits = number.bounds();
            limits.min.take_if(|it| {
                is_one_of(it, &[0, -(1 << 7), -(1 << 15), -(1 << 31), -MAX_SAFE_INTEGER])
            });
            limits.max.take_if(|it| {
                is_one_of(it, &[7, 8, 15, 16, 31, 32, 53].map(|bits| (1 << bits) - 1))
            });
            bounds(limits).into()
        }
        Kind::Text(text) => {
            let format = text.formats.last().map(|name| format!("@format {name}"));
            let patterns = text.patterns.iter().map(|pattern| Some(format!("@pattern {pattern}")));
            let number = bounds(text.number.clone().unwrap_or_default());
            [format]
                .into_iter()
                .chain(number)
                .chain(count(text.length, "Length"))
                .chain(patterns)
                .collect()
        }
        Kind::Array(array) => {
            let length = count(array.length, "Items")
                .into_iter()
                .filter(|_| array.length.max != Some(array.length.min));
            length.chain([array.unique.then(|| "@uniqueItems true".to_owned())]).collect()
        }
        Kind::Object(object) => count(object.size, "Properties").into(),
        _ => Vec::new(),
    }
}
