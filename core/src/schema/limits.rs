//! The limits on numbers and strings.

use serde::{Deserialize, Serialize};
use serde_json::Number as Json;

use super::{formats, pattern};
use crate::check::Matcher;
use crate::json::MAX_SAFE_INTEGER;
use crate::plan::{Count, NumberRule};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Number {
    /// What the Rust type holds.
    pub width: Width,
    /// What the author wrote.
    pub limits: Bounds,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Width {
    /// A bound is the type's own, or else JavaScript's. `None` leaves it unsaid.
    Integer {
        min: Option<i64>,
        max: Option<i64>,
        has_128_bits: bool,
    },
    F32,
    F64,
}

/// Each number is kept as it was written, so that `1.0` is not advertised as `1`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    pub min: Option<Json>,
    pub max: Option<Json>,
    pub above: Option<Json>,
    pub below: Option<Json>,
    pub multiple_of: Option<Json>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Text {
    /// In code points.
    pub length: Count,
    /// All are enforced, and the last is advertised. So too for `formats`.
    pub patterns: Vec<String>,
    pub formats: Vec<String>,
    /// Present if the text holds a number, as `AsString<u64>` and `Decimal` do.
    pub number: Option<Bounds>,
    pub encoding: Option<String>,
    pub media_type: Option<String>,
}

impl Width {
    /// From a numeric `format`. An input's `usize` has 32 bits, since wasm32 must read it too.
    pub(super) fn of_integer(format: &str, is_input: bool) -> Self {
        let (min, max) = match (format, is_input) {
            ("int8", _) => (i8::MIN.into(), i8::MAX.into()),
            ("int16", _) => (i16::MIN.into(), i16::MAX.into()),
            ("uint8", _) => (0, u8::MAX.into()),
            ("uint16", _) => (0, u16::MAX.into()),
            ("int32", _) | ("int", true) => (i32::MIN.into(), i32::MAX.into()),
            ("uint32", _) | ("uint", true) => (0, u32::MAX.into()),
            ("uint" | "uint64" | "uint128", _) => (0, MAX_SAFE_INTEGER),
            _ => (-MAX_SAFE_INTEGER, MAX_SAFE_INTEGER),
        };
        Self::Integer { min: Some(min), max: Some(max), has_128_bits: format.ends_with("128") }
    }
}

impl Number {
    pub fn is_integer(&self) -> bool {
        matches!(self.width, Width::Integer { .. })
    }

    /// The width and the limits together. An integer's are whole and inclusive.
    pub fn bounds(&self) -> Bounds {
        let Width::Integer { min, max, .. } = self.width else { return self.limits.clone() };
        let NumberRule { min: least, max: most, above, below, .. } = self.limits.rule();
        let lower = [least.map(f64::ceil), above.map(|it| it.floor() + 1.0)];
        let upper = [most.map(f64::floor), below.map(|it| it.ceil() - 1.0)];
        let whole = |bounds: [Option<f64>; 2]| bounds.into_iter().flatten().map(|it| it as i64);
        Bounds {
            min: whole(lower).chain(min).max().map(Json::from),
            max: whole(upper).chain(max).min().map(Json::from),
            multiple_of: self.limits.multiple_of.clone(),
            ..Bounds::default()
        }
    }
}

impl Bounds {
    pub fn rule(&self) -> NumberRule {
        let [min, max, above, below, multiple_of] = self.keywords().map(|it| it.1?.as_f64());
        NumberRule { min, max, above, below, multiple_of, ..NumberRule::default() }
    }

    pub fn keywords(&self) -> [(&'static str, Option<&Json>); 5] {
        [
            ("minimum", self.min.as_ref()),
            ("maximum", self.max.as_ref()),
            ("exclusiveMinimum", self.above.as_ref()),
            ("exclusiveMaximum", self.below.as_ref()),
            ("multipleOf", self.multiple_of.as_ref()),
        ]
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// Takes the tighter of each bound. False if the two have different steps.
    pub(super) fn tighten(&mut self, other: &Self) -> bool {
        let take = |own: &mut Option<Json>, other: &Option<Json>, sign: f64| {
            let reach =
                |bound: &Option<Json>| bound.as_ref().and_then(Json::as_f64).map(|it| it * sign);
            if reach(other) > reach(own) {
                own.clone_from(other);
            }
        };
        let steps = [&self.multiple_of, &other.multiple_of];
        let agree = steps.contains(&&None) || steps[0] == steps[1];
        take(&mut self.min, &other.min, 1.0);
        take(&mut self.above, &other.above, 1.0);
        take(&mut self.max, &other.max, -1.0);
        take(&mut self.below, &other.below, -1.0);
        take(&mut self.multiple_of, &other.multiple_of, 1.0);
        agree
    }

    /// schemars widens `0.1f32` to 0.10000000149011612.
    pub(super) fn shortened(&self) -> Self {
        let [min, max, above, below, multiple_of] =
            self.keywords().map(|it| it.1.map(shorten_single));
        Self { min, max, above, below, multiple_of }
    }
}

pub(super) fn shorten_single(number: &Json) -> Json {
    let widened = number.as_f64().filter(|&wide| number.is_f64() && f64::from(wide as f32) == wide);
    let short = widened.and_then(|wide| Json::from_f64((wide as f32).to_string().parse().ok()?));
    short.unwrap_or_else(|| number.clone())
}

impl Text {
    pub fn admits(&self, text: &str) -> bool {
        let formats = self.formats.iter().filter_map(|name| Some(formats::named(name)?.pattern));
        let matches = |source: String| {
            let compiled = pattern::compile(&source, String::new());
            compiled.is_ok_and(|pattern| Matcher::default().is_match(&pattern, text))
        };
        self.length.admits(text.chars().count())
            && self.patterns.iter().cloned().chain(formats).all(matches)
            && self.number.as_ref().is_none_or(|it| it.is_empty() || it.rule().admits_text(text))
    }
}
