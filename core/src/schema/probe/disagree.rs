//! Finds inputs that the schema allows and serde cannot read.
//!
//! serde's own path stops where it buffers, so a refusal is pinned on a field by changing that
//! field and watching the refusal change.

use serde_json::Value;

use super::sites::{self, Site};
use super::{Explorer, refusals, samples, shadowed, values_of_each_type, with};
use crate::description::{Refusal, RefusalKind, Verdict};
use crate::schema::{Definition, Probe, Problem, walk};

const SHOWN_CHARS: usize = 120;
const NAME_THE_TYPE: &str = "if this uses `deserialize_with` or a hand-written `Deserialize`, name \
                             the type that it reads with `#[schemars(with = \"..\")]`";

/// Where serde refuses what the input schema allows. A type's own validation does not count.
pub fn disagreements(definition: &Definition, probe: Probe) -> Vec<Problem> {
    let sites = sites::all(&definition.input);
    let explorer = Explorer::new(&definition.input, &sites, probe);
    let mut inquiry = Inquiry { explorer, explained: Vec::new(), problems: Vec::new() };
    for site in sites.iter().rev() {
        inquiry.check_type(site);
        inquiry.check_variants(site);
        inquiry.check_optional_fields(site);
    }
    inquiry.problems.reverse();
    for anywhere in [false, true] {
        for site in &sites {
            inquiry.report_the_unexplained(site, anywhere);
        }
    }
    inquiry.problems.extend(shadowed::bypassed_limits(&mut inquiry.explorer, &sites));
    inquiry.problems
}

struct Inquiry<'a> {
    explorer: Explorer<'a>,
    /// Refusals whose cause is known. Other samples meet them again.
    explained: Vec<Refusal>,
    problems: Vec<Problem>,
}

impl Inquiry<'_> {
    fn report(&mut self, refusal: &Refusal, problem: Problem) {
        self.explained.push(refusal.clone());
        if !self.problems.contains(&problem) {
            self.problems.push(problem);
        }
    }

    fn errors(&mut self, site: &Site, value: &Value) -> Vec<Refusal> {
        let Verdict { refusal, dropped, .. } = self.explorer.ask(site, value).unwrap_or_default();
        let swallowed = dropped.into_iter().filter(|_| site.grouped && !site.untagged);
        refusal.into_iter().chain(swallowed).collect()
    }

    /// A field that reads another type refuses most types alike, and takes one. A sound field
    /// refuses them for a reason of its own.
    fn check_type(&mut self, site: &Site) -> Option<()> {
        let sample = self.explorer.sample(site)?;
        let errors = self.errors(site, &sample);
        // `#[schemars(with = "serde_json::Value")]` leaves the checking to serde on purpose.
        if samples::allows_anything(self.explorer.at(site)) {
            self.explained.extend(errors.into_iter().filter(|it| site.is_within(&it.path)));
            return None;
        }
        let refusal = errors.iter().find(|it| it.kind == RefusalKind::InvalidType)?;
        let (refused_alike, mut others): (Vec<_>, Vec<_>) =
            values_of_each_type().into_iter().partition(|value| {
                self.errors(site, value).iter().any(|it| refusals::are_alike(it, refusal))
            });
        if refused_alike.len() <= others.len() || others.is_empty() {
            return None;
        }
        let message = refused(&sample, refusal);
        self.report(refusal, Problem::new(&site.path, message, NAME_THE_TYPE));
        // Lets serde get past this field, to whatever is wrong after it.
        self.explorer.set(site, samples::LEARNT_VALUE, others.remove(0));
        Some(())
    }

    fn check_variants(&mut self, site: &Site) {
        for value in walk::into_list(self.explorer.at(site)["enum"].clone()) {
            let is_about_it = |refusal: &Refusal| {
                refusal.kind == RefusalKind::UnknownVariant
                    && refusal.subject.as_deref() == value.as_str()
            };
            if let Some(refusal) = self.errors(site, &value).into_iter().find(is_about_it) {
                let fix = "give the variant the same name for serde and for schemars";
                self.report(&refusal, Problem::new(&site.path, refused(&value, &refusal), fix));
            }
        }
    }

    fn check_optional_fields(&mut self, site: &Site) -> Option<()> {
        self.explorer.at(site).get("properties")?;
        loop {
            let sample = self.explorer.sample(site)?;
            let refusal = self.explorer.ask(site, &sample)?.refusal?;
            let name = refusals::missing_field(&refusal)?;
            let schema = self.explorer.at(site);
            if walk::is_required(schema, name) || !sample.is_object() {
                return None;
            }
            let required = [walk::list(&schema["required"]), &[name.into()]].concat();
            let fuller = with(&sample, name, self.explorer.sample_field(site, name)?);
            let next = self.explorer.ask(site, &fuller)?.refusal;
            if next.is_some_and(|next| refusals::are_alike(&next, &refusal)) {
                return None;
            }
            let problem = Problem::new(
                &walk::field_path(&site.path, name),
                "the schema says that this is optional, but serde requires it",
                "add `#[serde(default)]`, which an `Option` with `deserialize_with` needs",
            );
            self.report(&refusal, problem);
            self.explorer.set(site, "required", required.into());
        }
    }

    /// Sites come outermost first, so a refusal is reported where it first appears, and if
    /// possible no further out than serde puts it.
    fn report_the_unexplained(&mut self, site: &Site, anywhere: bool) -> Option<()> {
        let sample = self.explorer.sample(site)?;
        let Verdict { refusal, dropped, .. } = self.explorer.ask(site, &sample)?;
        let refusal =
            refusal.filter(|new| !self.explained.iter().any(|it| refusals::are_alike(it, new)))?;
        (anywhere || site.is_within(&refusal.path)).then_some(())?;
        let reasons = if refusals::matched_no_variant(&refusal) { &dropped[..] } else { &[] };
        if reasons.iter().chain([&refusal]).any(refusals::is_validation) {
            return None;
        }
        let arguments = site.embed(&self.explorer.schema, sample)?;
        let mut message = refused(&arguments, &refusal);
        if !reasons.is_empty() {
            let reasons: Vec<_> = reasons.iter().take(8).map(refusals::reason).collect();
            message = format!("{message} ({})", reasons.join("; "));
        }
        let path = if refusal.path.len() > site.path.len() { &refusal.path } else { &site.path };
        let fix = reasons
            .iter()
            .chain([&refusal])
            .find_map(|it| known_fix(it, site))
            .unwrap_or(NAME_THE_TYPE);
        self.report(&refusal, Problem::new(path, message, fix));
        Some(())
    }
}

/// The fixes for shapes that compile, and that serde still cannot read.
fn known_fix(refusal: &Refusal, site: &Site) -> Option<&'static str> {
    let reason = refusals::reason(refusal);
    let is_wrong_type = refusal.kind == RefusalKind::InvalidType;
    Some(if reason.starts_with("unknown field `") {
        "remove `#[serde(deny_unknown_fields)]`, which does not work with `flatten`; unknown keys \
         are refused without it"
    } else if reason.ends_with("128 is not supported") {
        "use a 64-bit integer or `webmcp_tool::AsString`, since serde cannot read 128 bits inside \
         a tagged, untagged or flattened value"
    } else if is_wrong_type && site.is_entry() {
        "give the map `String` or `webmcp_tool::AsString` keys, or take a list of pairs; JSON keys \
         are strings, and serde parses no number from one inside a tagged, untagged or flattened value"
    } else if refusal.kind == RefusalKind::MissingField {
        "give the field the same name for serde and for schemars, or add `#[serde(default)]` if \
         the schema leaves it out on purpose"
    } else if is_wrong_type && site.buffered && !site.untagged {
        "an internally tagged variant must hold a struct or named fields, as in `Text { text: \
         String }`; for `deserialize_with`, name the type that it reads with `#[schemars(with = \"..\")]`"
    } else {
        return None;
    })
}

fn refused(value: &Value, refusal: &Refusal) -> String {
    let reason = refusals::reason(refusal);
    format!("the schema allows {}, but serde refuses it: {reason}", shown(value))
}

fn shown(value: &Value) -> String {
    let text = value.to_string();
    match text.char_indices().nth(SHOWN_CHARS) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text,
    }
}
