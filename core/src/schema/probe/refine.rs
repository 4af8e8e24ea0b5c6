//! Adds to an input schema the rules that serde has and schemars leaves out.

use serde_json::{Map, Value, json};

use super::sites::{self, Site};
use super::{Explorer, refusals, samples, values_of_each_type, with};
use crate::description::{RefusalKind, Verdict};
use crate::schema::{Probe, walk};

const UNKNOWN_KEY: &str = "no such key";

pub fn refine(input: Value, probe: Probe) -> Value {
    let sites = sites::all(&input);
    let has_more_to_learn = |site: &Site| {
        let schema = input.pointer(&site.pointer).unwrap_or(&Value::Null);
        let is_plain_root = site.is_root() && schema.get("additionalProperties").is_none();
        schema["type"] == "object" && (!is_plain_root || optional(schema).next().is_some())
    };
    // Innermost first, since listing a map's keys moves the schema of its values.
    let objects: Vec<_> = sites.iter().rev().filter(|site| has_more_to_learn(site)).collect();
    if objects.is_empty() {
        return input;
    }
    let mut explorer = Explorer::new(&input, &sites, probe);
    for site in &objects {
        explorer.find_groups(site);
        explorer.find_rule_for_other_keys(site);
    }
    for site in &objects {
        explorer.list_keys(site);
    }
    explorer.into_schema()
}

/// The properties that look like a required field of a flattened `Option<Struct>`.
fn suspects(object: &Value) -> Vec<String> {
    let optional = optional(object).filter(|(_, property)| {
        property.get("default").is_none() && !walk::has_null_branch(property)
    });
    optional.map(|(name, _)| name.clone()).collect()
}

fn optional(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    walk::entries(&object["properties"]).filter(|(name, _)| !walk::is_required(object, name))
}

fn times_missed(verdict: &Verdict, name: &str) -> usize {
    verdict.dropped.iter().filter(|error| refusals::missing_field(error) == Some(name)).count()
}

fn wrong_types(verdict: &Verdict) -> usize {
    verdict.dropped.iter().filter(|error| error.kind == RefusalKind::InvalidType).count()
}

/// A required field of a flattened `Option`, and a sample in which serde misses it.
struct Member {
    name: String,
    sample: Value,
    verdict: Verdict,
}

impl Explorer<'_> {
    /// serde turns half of a flattened `Option<Struct>` into `None`, so each field of one must
    /// bring the required ones with it.
    fn find_groups(&mut self, site: &Site) {
        let members = self.required_members(site);
        let fields: Vec<_> = optional(self.at(site)).map(|(name, _)| name.clone()).collect();
        let mut needs = Map::new();
        let mut grouped = walk::into_list(self.at(site)[walk::IN_OPTION].clone());
        for field in &fields {
            let others = members.iter().filter(|member| member.name != *field);
            let needed: Vec<_> = others
                .filter(|member| self.share_a_group(site, field, member, &members))
                .map(|member| member.name.as_str())
                .collect();
            let is_required = members.iter().any(|member| member.name == *field);
            if is_required || !needed.is_empty() || self.drops_errors(site, field) == Some(true) {
                walk::extend_distinct(&mut grouped, [field.as_str().into()]);
            }
            if !needed.is_empty() {
                needs.insert(field.clone(), needed.into());
            }
        }
        if !grouped.is_empty() {
            self.set(site, walk::IN_OPTION, grouped.into());
        }
        if !needs.is_empty() {
            needs.extend(walk::into_keywords(self.at(site)["dependentRequired"].clone()));
            self.set(site, "dependentRequired", needs.into());
        }
    }

    /// Finds the fields of a group that requires none: serde takes a wrong type for one of them.
    fn drops_errors(&mut self, site: &Site, field: &str) -> Option<bool> {
        let sample = self.sample(site).filter(|_| !site.untagged)?;
        let bad = self.ask(site, &with(&sample, field, self.ill_typed(site, field)?))?;
        if bad.refusal.is_some() {
            return Some(false);
        }
        // A field that tries several types in turn drops errors for a good value too.
        let good = self.ask(site, &with(&sample, field, self.sample_field(site, field)?))?;
        let absent = self.ask(site, &sample)?;
        Some(
            wrong_types(&bad) == wrong_types(&absent) + 1
                && wrong_types(&good) == wrong_types(&absent),
        )
    }

    /// serde misses one field of each group at a time. Supplying it reveals the next.
    fn required_members(&mut self, site: &Site) -> Vec<Member> {
        let mut suspects = suspects(self.at(site));
        let mut members = Vec::new();
        let start = self.sample(site).filter(|_| !suspects.is_empty());
        let Some((mut verdict, mut sample)) = start.and_then(|it| Some((self.ask(site, &it)?, it)))
        else {
            return members;
        };
        while let Some(index) = suspects.iter().position(|name| times_missed(&verdict, name) > 0) {
            let name = suspects.remove(index);
            let Some(value) = self.sample_field(site, &name) else { continue };
            let fuller = with(&sample, &name, value);
            let Some(next) = self.ask(site, &fuller) else { continue };
            // Otherwise another object was missing a field of the same name.
            if times_missed(&next, &name) < times_missed(&verdict, &name) {
                members.push(Member { name, sample, verdict });
                (sample, verdict) = (fuller, next);
            }
        }
        members
    }

    /// A wrong type in the same group stops serde before it misses `member`, or is never seen.
    fn share_a_group(&mut self, site: &Site, field: &str, member: &Member, all: &[Member]) -> bool {
        let Some(wrong) = self.ill_typed(site, field) else {
            // A field that takes any value can be placed only from the other side.
            let own = all.iter().find(|other| other.name == field);
            return self.ill_typed(site, &member.name).is_some()
                && own.is_some_and(|own| self.share_a_group(site, &member.name, own, all));
        };
        let before = &member.verdict;
        self.ask(site, &with(&member.sample, field, wrong)).is_some_and(|after| {
            let refusal = |verdict: &Verdict| verdict.refusal.as_ref().map(|it| it.message.clone());
            let stopped = times_missed(&after, &member.name) < times_missed(before, &member.name);
            let unseen = wrong_types(&after) == wrong_types(before)
                && all.iter().any(|other| other.name == field);
            refusal(&after) == refusal(before) && (stopped || unseen)
        })
    }

    fn ill_typed(&self, site: &Site, field: &str) -> Option<Value> {
        let schema = &self.at(site)["properties"][field];
        values_of_each_type().into_iter().find(|value| !self.allows_type(schema, value))
    }

    fn allows_type(&self, schema: &Value, value: &Value) -> bool {
        let schema = walk::resolve(&self.schema, schema);
        match (walk::union(schema), schema["type"].as_str()) {
            (Some((_, branches)), _) => branches.iter().any(|it| self.allows_type(it, value)),
            (_, Some("integer")) => value.is_number(),
            (_, name) => name.is_none_or(|name| name == walk::type_of(value)),
        }
    }

    /// `Duration` and `Range` refuse other keys. A hand-written `{ "type": "object" }` for a
    /// `serde_json::Value` keeps them.
    fn find_rule_for_other_keys(&mut self, site: &Site) -> Option<()> {
        let schema = self.at(site).as_object()?;
        if site.is_root() || schema.contains_key("additionalProperties") || walk::is_map(schema) {
            return None;
        }
        if !schema.contains_key("properties") && !site.untagged {
            let verdict = self.ask(site, &json!(true))?;
            if verdict.refusal.is_none() && wrong_types(&verdict) == 0 {
                self.set(site, "additionalProperties", json!({}));
            }
        }
        let refusal = self.ask(site, &with(&self.sample(site)?, UNKNOWN_KEY, json!(1)))?.refusal?;
        let is_closed =
            refusal.kind == RefusalKind::UnknownField && refusal.subject? == UNKNOWN_KEY;
        is_closed.then(|| self.set(site, "additionalProperties", false.into()))
    }

    /// schemars lists a map's keys only for an enum with no docs on its variants.
    fn list_keys(&mut self, site: &Site) -> Option<()> {
        let value = self.at(site).get("additionalProperties").filter(|it| it.is_object())?.clone();
        let refusal = self.ask_about_key(site, UNKNOWN_KEY)?.refusal?;
        let keys = match refusals::known_variants(&refusal, UNKNOWN_KEY) {
            None if self.at(site)[samples::LEARNT_KEY] == "true" => vec!["true", "false"],
            variants => variants?,
        };
        let mut properties = walk::into_keywords(self.at(site)["properties"].clone());
        for key in keys {
            properties.entry(key).or_insert_with(|| value.clone());
        }
        self.set(site, "properties", properties.into());
        self.set(site, "additionalProperties", false.into());
        Some(())
    }
}
