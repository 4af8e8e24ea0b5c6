//! Inclusion between the limits of numbers, strings and counts.

use serde_json::Value;
use webmcp_tool_core::plan::Count;
use webmcp_tool_core::schema::{Kind, Number, Shape};

use super::gap::Gap;

/// The values of a kind that has few enough to try each.
pub fn listed(kind: &Kind) -> Option<Vec<Value>> {
    match kind {
        Kind::Literals(values) => Some(values.clone()),
        Kind::Null => Some(vec![Value::Null]),
        Kind::Boolean => Some(vec![true.into(), false.into()]),
        _ => None,
    }
}

pub fn is_taken(scalar: &Value, choices: &[&Shape]) -> bool {
    choices.iter().any(|choice| choice.kind.admits(scalar))
}

/// `None` unless both are strings or both are numbers. `sent` lists no values.
pub fn gaps(sent: &Kind, taken: &Kind) -> Option<Vec<Gap>> {
    Some(match (sent, taken) {
        (Kind::Number(sent), Kind::Number(taken)) => number_gaps(sent, taken),
        (Kind::Text(sent), Kind::Text(taken)) => {
            let mut gaps = count_gaps(sent.length, taken.length, "characters");
            for (noun, sent, taken) in [
                ("pattern", &sent.patterns, &taken.patterns),
                ("format", &sent.formats, &taken.formats),
            ] {
                let added = taken.iter().filter(|rule| !sent.contains(rule));
                gaps.extend(
                    added.map(|rule| Gap::values(format!("strings outside the {noun} `{rule}`"))),
                );
            }
            gaps
        }
        (Kind::Text(_), Kind::Literals(values)) if values[0].is_string() => others_than(values),
        (Kind::Number(_), Kind::Literals(values)) if values[0].is_number() => others_than(values),
        _ => return None,
    })
}

fn others_than(values: &[Value]) -> Vec<Gap> {
    vec![Gap::values(format!("values other than {}", crate::shell::quoted(values.iter().take(10))))]
}

pub fn count_gaps(sent: Count, taken: Count, unit: &str) -> Vec<Gap> {
    let fewer = (sent.min < taken.min).then(|| format!("fewer than {} {unit}", taken.min));
    let exceeded = taken.max.filter(|&max| sent.max.is_none_or(|sent| sent > max));
    fewer
        .into_iter()
        .chain(exceeded.map(|max| format!("more than {max} {unit}")))
        .map(Gap::values)
        .collect()
}

fn number_gaps(sent: &Number, taken: &Number) -> Vec<Gap> {
    if taken.is_integer() && !sent.is_integer() {
        return vec![Gap::values("fractions")];
    }
    let mut gaps = Vec::new();
    for (sign, beyond) in [(-1.0, "below"), (1.0, "above")] {
        let (sent, (bound, is_included)) = (reach(sent, sign), reach(taken, sign));
        if sent > (bound, is_included) {
            let at = if is_included { "" } else { "at or " };
            gaps.push(Gap::values(format!("numbers {at}{beyond} {}", bound * sign + 0.0)));
        }
    }
    if let Some(step) = taken.limits.rule().multiple_of {
        let own = sent.limits.rule().multiple_of.or(sent.is_integer().then_some(1.0));
        if own.is_none_or(|own| (own / step).fract() != 0.0) {
            gaps.push(Gap::values(format!("numbers that are no multiple of {step}")));
        }
    }
    gaps
}

/// The upper bound, or with a `sign` of -1 the lower one, negated, and whether it is included.
/// A greater pair lets more in.
fn reach(number: &Number, sign: f64) -> (f64, bool) {
    let rule = number.bounds().rule();
    let bounds = if sign > 0.0 { [rule.max, rule.below] } else { [rule.min, rule.above] };
    let [included, excluded] = bounds.map(|bound| bound.map_or(f64::INFINITY, |it| it * sign));
    (included.min(excluded), included < excluded || excluded.is_infinite())
}
