//! Compiles ECMAScript patterns, read with the `u` flag as validators do, for the checker.

mod example;
mod translate;

use regex_syntax::hir::{Class, Hir, HirKind, Look, Repetition};

pub use self::example::example;
use super::problem::Problem;
use crate::plan::{Pattern, Step};

/// Matching takes at most this many steps for each character of the text.
const MAX_STEPS: usize = 4096;

/// What is wrong, and what to write instead.
#[derive(Debug)]
struct Fault(String, &'static str);

/// Checks a pattern, and respells what only JavaScript's older, lenient syntax allows.
pub fn normalize(source: &str) -> Result<String, Problem> {
    parse(source).map(|(strict, _)| strict)
}

/// Names a construct that JavaScript has and Python's `re` lacks. OpenAI's API compiles patterns
/// with the latter.
pub fn unportable(source: &str) -> Option<&'static str> {
    translate::translate(source).ok()?.unportable
}

pub fn compile(source: &str, wording: String) -> Result<Pattern, Problem> {
    let (_, hir) = parse(source)?;
    let mut pattern = Pattern { wording, steps: Vec::new(), classes: Vec::new() };
    emit(&mut pattern, &hir);
    pattern.steps.push(Step::Match);
    Ok(pattern)
}

fn parse(source: &str) -> Result<(String, Hir), Problem> {
    let error =
        |Fault(reason, fix)| Problem::new("", format!("the pattern `{source}` {reason}"), fix);
    let translation = translate::translate(source).map_err(error)?;
    let hir = regex_syntax::parse(&translation.rust).map_err(|cause| {
        let cause = match cause {
            regex_syntax::Error::Parse(cause) => cause.kind().to_string(),
            regex_syntax::Error::Translate(cause) => cause.kind().to_string(),
            other => other.to_string(),
        };
        error(translate::malformed(&cause))
    })?;
    if size(&hir) >= MAX_STEPS {
        let reason = format!("repeats too much to be checked quickly (over {MAX_STEPS} steps)");
        return Err(error(Fault(reason, "use `+` or `*`, and limit it with `length(max = ..)`")));
    }
    Ok((translation.ecmascript, hir))
}

/// An upper bound on the steps that `emit` writes, and on its work.
fn size(hir: &Hir) -> usize {
    let sum = |parts: &[Hir], each: usize| {
        parts.iter().fold(0_usize, |sum, part| sum.saturating_add(size(part)).saturating_add(each))
    };
    match hir.kind() {
        HirKind::Empty | HirKind::Class(_) | HirKind::Look(_) => 1,
        HirKind::Literal(literal) => literal.0.len(),
        HirKind::Capture(capture) => size(&capture.sub),
        HirKind::Concat(parts) => sum(parts, 0),
        HirKind::Alternation(parts) => sum(parts, 2),
        HirKind::Repetition(Repetition { min, max, sub, .. }) => {
            let copies = max.unwrap_or(*min).max(1) as usize;
            let splits = max.map_or(2, |max| (max - min) as usize);
            size(sub).saturating_mul(copies).saturating_add(splits)
        }
    }
}

fn emit(pattern: &mut Pattern, hir: &Hir) {
    match hir.kind() {
        HirKind::Empty => {}
        HirKind::Literal(literal) => {
            for c in String::from_utf8_lossy(&literal.0).chars() {
                take_one_of(pattern, vec![c.into(), u32::from(c) + 1]);
            }
        }
        HirKind::Class(class) => {
            let bounds = ranges(class).into_iter();
            take_one_of(pattern, bounds.flat_map(|(a, z)| [a.into(), u32::from(z) + 1]).collect());
        }
        HirKind::Look(look) => pattern.steps.push(match look {
            Look::Start => Step::Start,
            Look::End => Step::End,
            boundary => Step::Boundary(*boundary == Look::WordAscii),
        }),
        HirKind::Capture(capture) => emit(pattern, &capture.sub),
        HirKind::Concat(parts) => parts.iter().for_each(|part| emit(pattern, part)),
        HirKind::Alternation(options) => alternate(pattern, options),
        HirKind::Repetition(repetition) => repeat(pattern, repetition),
    }
}

fn ranges(class: &Class) -> Vec<(char, char)> {
    match class {
        Class::Unicode(class) => class.iter().map(|range| (range.start(), range.end())).collect(),
        Class::Bytes(class) => {
            class.iter().map(|range| (range.start().into(), range.end().into())).collect()
        }
    }
}

fn take_one_of(pattern: &mut Pattern, class: Vec<u32>) {
    let index = pattern.classes.iter().position(|known| *known == class).unwrap_or_else(|| {
        pattern.classes.push(class);
        pattern.classes.len() - 1
    });
    pattern.steps.push(Step::Class(index as u32));
}

fn alternate(pattern: &mut Pattern, options: &[Hir]) {
    let Some((last, others)) = options.split_last() else { return };
    let mut exits = Vec::new();
    for option in others {
        let fork = reserve(pattern);
        emit(pattern, option);
        exits.push(reserve(pattern));
        skip_to_here(pattern, fork);
    }
    emit(pattern, last);
    for exit in exits {
        pattern.steps[exit as usize] = Step::Jump(here(pattern));
    }
}

fn repeat(pattern: &mut Pattern, Repetition { min, max, sub, .. }: &Repetition) {
    let mut forks = Vec::new();
    let mut last_copy = here(pattern);
    for copy in 0..max.unwrap_or((*min).max(1)) {
        if copy >= *min {
            forks.push(reserve(pattern));
        }
        last_copy = here(pattern);
        emit(pattern, sub);
    }
    if max.is_none() {
        pattern.steps.push(Step::Split(last_copy, here(pattern) + 1));
    }
    forks.into_iter().for_each(|fork| skip_to_here(pattern, fork));
}

fn here(pattern: &Pattern) -> u32 {
    pattern.steps.len() as u32
}

/// Holds the place of a step whose target is not yet known.
fn reserve(pattern: &mut Pattern) -> u32 {
    pattern.steps.push(Step::Match);
    here(pattern) - 1
}

fn skip_to_here(pattern: &mut Pattern, fork: u32) {
    pattern.steps[fork as usize] = Step::Split(fork + 1, here(pattern));
}
