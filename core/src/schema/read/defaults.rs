//! A default that breaks its field's limits must never reach a tool.

use serde_json::Value;

use super::Reader;
use super::omissions::is_spelt_like;
use crate::plan::Count;
use crate::schema::problem::Problem;
use crate::schema::shape::{Kind, Property, Shape, TypeId};

/// From worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Verdict {
    Breaks,
    /// A limit applies to a part that is missing, or has another form than serde reads.
    Unknown,
    Fits,
}

impl Reader {
    /// Checks those that schemars shows.
    pub(super) fn check_defaults(&mut self, shape: &mut Shape, path: &str) {
        let steps: Vec<String> = shape.steps().into_iter().map(|(step, _)| step).collect();
        for (step, child) in steps.iter().zip(shape.children_mut()) {
            self.check_defaults(child, &format!("{path}{step}"));
        }
        if let Kind::Object(object) = &mut shape.kind {
            object.properties.iter_mut().for_each(|it| self.check_default(it, &Value::Null, path));
        }
    }

    /// The property becomes required, so that serde has no use for such a default. `written` is the
    /// default as the macros read it in the source.
    pub(super) fn check_default(&mut self, property: &mut Property, written: &Value, path: &str) {
        let shown = &property.shape.annotations.default;
        let default = shown.as_ref().unwrap_or(written);
        let (fault, fix) = match self.verdict(default, &property.shape) {
            Verdict::Breaks if !property.required => (
                format!("its default, {default}, breaks its limits"),
                "write `#[serde(default = \"..\")]` with a value within the limits",
            ),
            Verdict::Unknown if !property.required && shown.is_none() => (
                "its default cannot be held against its limits".to_owned(),
                "derive `Serialize` for its type, so that the default can be seen",
            ),
            _ => return,
        };
        (property.required, property.shape.annotations.default) = (true, None);
        property.has_bad_default = true;
        self.findings.warnings.push(Problem::new(
            &format!("{path}.{}", property.name),
            format!("{fault}, so callers must always give it"),
            format!("{fix}, or take an `Option`"),
        ));
    }

    fn verdict(&mut self, value: &Value, shape: &Shape) -> Verdict {
        self.verdict_if_alike(value, shape).unwrap_or_else(|| {
            if self.has_limits(shape, &mut Vec::new()) { Verdict::Unknown } else { Verdict::Fits }
        })
    }

    fn verdict_if_alike(&mut self, value: &Value, shape: &Shape) -> Option<Verdict> {
        let mut parts = Vec::new();
        let is_within = match (&shape.kind, value) {
            (_, Value::Null) => true,
            (Kind::Named(id), _) => {
                self.read_type(*id);
                self.refuse_bare_cycle(*id);
                return self.verdict_if_alike(value, &self.types[*id].shape.clone());
            }
            (Kind::Union(_, branches), _) => {
                return branches.iter().filter_map(|it| self.verdict_if_alike(value, it)).max();
            }
            (Kind::Number(number), Value::Number(it)) => number.limits.rule().admits(it.as_f64()?),
            // The source has `"5".parse()`.
            (Kind::Number(number), Value::String(it)) => {
                number.limits.rule().admits(it.parse().ok()?)
            }
            (Kind::Text(text), Value::String(value)) => text.admits(value),
            (Kind::Literals(values), _) if values.contains(value) => true,
            (Kind::Array(array), Value::Array(items)) => {
                parts.extend(
                    items.iter().enumerate().filter_map(|(at, it)| Some((it, array.item(at)?))),
                );
                array.length.admits(items.len())
            }
            (Kind::Object(object), Value::Object(fields)) => {
                object.tags().all(|(key, tag)| fields.get(key) == Some(tag)).then_some(())?;
                for Property { name, shape, .. } in &object.properties {
                    let given = fields.iter().find(|it| is_spelt_like(name, it.0)).map(|it| it.1);
                    let unknown = (!object.is_plain_map).then_some(&Value::Bool(false));
                    parts.extend(given.or(unknown).map(|it| (it, shape)));
                }
                let others = fields.iter().filter(|it| object.property(it.0).is_none());
                parts.extend(others.filter_map(|it| Some((it.1, object.entries().next()?.1))));
                object.size.admits(fields.len())
            }
            _ => return None,
        };
        let own = if is_within { Verdict::Fits } else { Verdict::Breaks };
        Some(parts.into_iter().map(|(it, shape)| self.verdict(it, shape)).fold(own, Ord::min))
    }

    fn has_limits(&mut self, shape: &Shape, seen: &mut Vec<TypeId>) -> bool {
        let has_own = match &shape.kind {
            Kind::Named(id) if !seen.contains(id) => {
                seen.push(*id);
                self.read_type(*id);
                self.has_limits(&self.types[*id].shape.clone(), seen)
            }
            Kind::Number(number) => !number.limits.is_empty(),
            Kind::Text(text) => text.length != Count::default() || !text.patterns.is_empty(),
            Kind::Array(array) => array.length != Count::default() && array.prefix.is_empty(),
            Kind::Object(object) => object.size != Count::default(),
            _ => false,
        };
        has_own || shape.children().into_iter().any(|child| self.has_limits(child, seen))
    }
}
