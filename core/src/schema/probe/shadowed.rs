//! Finds untagged variants whose limits a later variant lets a value slip past.
//!
//! serde picks a variant by its Rust type alone, so it would give the tool that value as the first.

use serde_json::Value;

use super::sites::Site;
use super::{Explorer, refusals, samples, values_of_each_type};
use crate::check::check_output;
use crate::json::{Document, OWN_DEPTH};
use crate::schema::{Problem, View, compile};

pub fn bypassed_limits(explorer: &mut Explorer<'_>, sites: &[Site]) -> Vec<Problem> {
    let is_scalar = |site: &&Site| {
        matches!(explorer.at(site)["type"].as_str(), Some("string" | "number" | "integer"))
    };
    let variants: Vec<&Site> =
        sites.iter().filter(|site| site.untagged).filter(is_scalar).collect();
    let mut problems = Vec::new();
    for union in variants.chunk_by(|one, next| one.is_beside(next)) {
        let found =
            (1..union.len()).find_map(|index| slips_past(explorer, &union[..index], union[index]));
        if let Some(value) = found {
            problems.push(Problem::new(
                &union[0].path,
                format!("serde reads {value} as an earlier variant of this untagged enum, whose limits it breaks"),
                "check that variant's rule with `#[serde(try_from = \"..\")]`, or give the enum a tag",
            ));
        }
    }
    problems
}

/// A value that only `later` allows, and for which serde stops where it does for an earlier variant's.
fn slips_past(explorer: &mut Explorer<'_>, earlier: &[&Site], later: &Site) -> Option<Value> {
    let mut values = samples::candidates(explorer.at(later), &later.hints);
    values.retain(|it| {
        fits(explorer.at(later), it) && !earlier.iter().any(|site| fits(explorer.at(site), it))
    });
    let theirs: Vec<Value> = earlier.iter().filter_map(|site| explorer.sample(site)).collect();
    let mut variants_passed = |value: &Value| {
        let verdict = explorer.ask(later, value).filter(|it| it.refusal.is_none())?;
        (!verdict.dropped.iter().any(refusals::is_validation)).then_some(verdict.dropped.len())
    };
    let stops: Vec<usize> = theirs.iter().filter_map(&mut variants_passed).collect();
    let value = values
        .into_iter()
        .find(|value| variants_passed(value).is_some_and(|stop| stops.contains(&stop)))?;

    // A hand-written `anyOf` may stand for a single Rust type.
    let mut refusals =
        values_of_each_type().into_iter().filter_map(|it| explorer.ask(later, &it)?.refusal);
    refusals.any(|it| refusals::matched_no_variant(&it)).then_some(value)
}

fn fits(scalar: &Value, value: &Value) -> bool {
    let json = value.to_string();
    match (compile::plan(scalar, View::Input), Document::parse(&json, OWN_DEPTH)) {
        (Ok(plan), Ok(mut document)) => check_output(&plan, &mut document).is_ok(),
        _ => false,
    }
}
