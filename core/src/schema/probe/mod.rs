//! Runs samples of an input schema through serde, to learn what schemars does not say.

mod disagree;
mod refine;
mod refusals;
mod samples;
mod shadowed;
mod sites;
mod tags;

use serde_json::{Value, json};

pub use self::disagree::disagreements;
pub use self::refine::refine;
use self::sites::Site;
pub use self::tags::add_struct_tags;
use super::{Probe, walk};
use crate::description::Verdict;

/// A copy of an input schema, marked with the values that serde turned out to accept.
struct Explorer<'a> {
    schema: Value,
    probe: Probe<'a>,
}

impl<'a> Explorer<'a> {
    /// Looks for values that pass each type's own validation, whose refusal would otherwise hide
    /// whatever serde does after it.
    fn new(schema: &Value, sites: &[Site], probe: Probe<'a>) -> Self {
        let mut explorer = Self { schema: schema.clone(), probe };
        for site in sites.iter().rev() {
            explorer.find_value(site);
        }
        for site in sites {
            explorer.find_key(site);
        }
        explorer
    }

    fn at(&self, site: &Site) -> &Value {
        self.schema.pointer(&site.pointer).unwrap_or(&Value::Null)
    }

    fn set(&mut self, site: &Site, keyword: &str, value: Value) {
        if let Some(schema) = self.schema.pointer_mut(&site.pointer) {
            schema[keyword] = value;
        }
    }

    fn sample(&self, site: &Site) -> Option<Value> {
        samples::smallest(&self.schema, self.at(site))
    }

    fn sample_field(&self, site: &Site, name: &str) -> Option<Value> {
        samples::smallest(&self.schema, self.at(site)["properties"].get(name)?)
    }

    /// What serde makes of `value` at `site`, unless the arguments around it cannot be built.
    fn ask(&mut self, site: &Site, value: &Value) -> Option<Verdict> {
        let arguments = site.embed(&self.schema, value.clone())?;
        Some((self.probe)(&arguments.to_string()))
    }

    /// Whether no other value is worth trying. A refusal of its shape is left to be reported.
    fn passes(&mut self, site: &Site, value: &Value) -> bool {
        let Some(Verdict { refusal, dropped, .. }) = self.ask(site, value) else { return true };
        let dropped_validation = dropped.iter().any(refusals::is_validation);
        match refusal {
            // A flattened `Option` drops the refusal.
            None => site.untagged || !dropped_validation,
            Some(refusal) if !site.is_within(&refusal.path) => true,
            Some(_) if samples::allows_anything(self.at(site)) => false,
            Some(refusal) => !dropped_validation && !refusals::is_validation(&refusal),
        }
    }

    fn find_value(&mut self, site: &Site) {
        let candidates = samples::candidates(self.at(site), &site.hints);
        if candidates.len() > 1
            && let Some(value) = candidates.into_iter().find(|value| self.passes(site, value))
        {
            self.set(site, samples::LEARNT_VALUE, value);
        }
    }

    /// The schema of a map says nothing of keys such as `bool`, `f64` or `Uuid`.
    fn find_key(&mut self, site: &Site) {
        if !self.at(site)["additionalProperties"].is_object() {
            return;
        }
        let mut best = None;
        for key in samples::other_keys(&self.schema, self.at(site)) {
            match self.ask_about_key(site, &key).map(|verdict| verdict.refusal) {
                Some(None) => return self.set(site, samples::LEARNT_KEY, key.into()),
                Some(Some(refusal)) if refusals::is_validation(&refusal) => {
                    best.get_or_insert(key);
                }
                _ => {}
            }
        }
        if let Some(key) = best {
            self.set(site, samples::LEARNT_KEY, key.into());
        }
    }

    fn ask_about_key(&mut self, site: &Site, key: &str) -> Option<Verdict> {
        let value = samples::smallest(&self.schema, &self.at(site)["additionalProperties"])?;
        self.ask(site, &with(&self.sample(site)?, key, value))
    }

    fn into_schema(mut self) -> Value {
        walk::rewrite(&mut self.schema, |schema| {
            schema.shift_remove(samples::LEARNT_VALUE);
            schema.shift_remove(samples::LEARNT_KEY);
        });
        self.schema
    }
}

fn with(object: &Value, key: &str, value: Value) -> Value {
    let mut object = object.clone();
    object[key] = value;
    object
}

/// One value of each JSON type.
fn values_of_each_type() -> [Value; 6] {
    [json!(true), json!(1), json!("1"), json!([]), json!({}), Value::Null]
}
