//! Tries samples of a tool's arguments on serde, to tell the author early what every caller would
//! find out. No safety rests on this: the call path refuses whatever the samples miss.

use std::collections::HashMap;
use std::mem::discriminant;

use anyhow::Result;
use serde_json::{Map, Value, json};
use webmcp_tool_core::check::{Extras, Schema};
use webmcp_tool_core::decoding::{Decoding, ErrorKind, SerdeError};
use webmcp_tool_core::json::{Document, OWN_DEPTH, shorten};
use webmcp_tool_core::schema::{Kind, Object, Problem, Shape, Style, TypeId, Types, Width};

use super::Crash;
use super::sample::{self, Size};

const NAME_THE_TYPE: &str = "if this uses `deserialize_with` or a hand-written `Deserialize`, name \
    the type that it reads with `#[schemars(with = \"..\")]`";
const STRING_KEYS: &str = "give the map `String` or `webmcp_tool::AsString` keys, or take a list of \
    pairs; JSON keys are strings, and serde parses no number from one inside a tagged, untagged or \
    flattened value";
const NAMED_FIELDS: &str = "an internally tagged variant must hold a struct or named fields, as in \
    `Text { text: String }`";
const FEWER_BITS: &str = "use a 64-bit integer or `webmcp_tool::AsString`, since serde cannot read \
    128 bits inside a tagged, untagged or flattened value";
const SAME_NAME: &str = "give it the same name for serde and for schemars, or add \
    `#[serde(default)]` to a field that the schema leaves out on purpose";
const TELL_APART: &str = "put the variant that asks for more first, check the earlier one's limits \
    with `#[serde(try_from = \"..\")]`, or give the enum a tag";
const ADD_DEFAULT: &str =
    "add `#[serde(default)]`, which an `Option` with `deserialize_with` needs";

type Decode<'a> = &'a mut dyn FnMut(&str) -> Result<Result<Option<Decoding>, Crash>>;

/// Whether to try a named type inside these others.
type Leads<'a> = &'a dyn Fn(&[TypeId], TypeId) -> bool;

/// A place in the arguments.
#[derive(Clone, Copy)]
struct Site<'a> {
    path: &'a str,
    /// Makes whole arguments around a value. `None` leaves the value out.
    embed: &'a dyn Fn(Option<Value>) -> Option<Value>,
    /// An untagged variant, whose siblings raise errors of their own here.
    is_attempt: bool,
    /// Something around it may fall back on another variant, or on `None`, whatever is given here.
    may_fall_back: bool,
}

#[derive(Default)]
pub struct Findings {
    pub problems: Vec<Problem>,
    pub warnings: Vec<Problem>,
    /// Paths, each with a value that serde would read there and the checker refuses.
    pub leniencies: Vec<(String, Value)>,
}

pub fn run(
    input: &Shape,
    types: &Types,
    schema: Schema<'_>,
    leads: Leads<'_>,
    decode: Decode<'_>,
) -> Result<Findings> {
    let mut trial = Trial {
        types,
        schema,
        decode,
        leads,
        around: Vec::new(),
        visits: vec![0; types.0.len()],
        decoded: HashMap::new(),
        findings: Findings::default(),
        explained: Vec::new(),
        suspects: Vec::new(),
        broken: None,
    };
    let root = Site { path: "", embed: &|value| value, is_attempt: false, may_fall_back: false };
    trial.visit(input, root);
    let unexplained =
        trial.suspects.into_iter().filter(|(message, _)| !trial.explained.contains(message));
    trial.findings.problems.extend(unexplained.map(|(_, problem)| problem));
    trial.broken.map_or(Ok(trial.findings), Err)
}

struct Trial<'a> {
    types: &'a Types,
    schema: Schema<'a>,
    decode: Decode<'a>,
    leads: Leads<'a>,
    around: Vec<TypeId>,
    /// By named type. serde may read one otherwise in a second place, where it buffers.
    visits: Vec<u8>,
    /// By the arguments, since a field's sample is often that of the struct around it.
    decoded: HashMap<String, Decoding>,
    findings: Findings,
    /// The errors whose cause is known. Other samples meet them again.
    explained: Vec<String>,
    /// Each other wrong type, where it was first met.
    suspects: Vec<(String, Problem)>,
    broken: Option<anyhow::Error>,
}

impl Trial<'_> {
    fn visit(&mut self, shape: &Shape, site: Site<'_>) -> Option<()> {
        let types = self.types;
        if shape.annotations.reading.is_custom {
            self.try_other_forms(shape, site);
        }
        match &shape.kind {
            Kind::Named(id) if self.visits[*id] < 2 && (self.leads)(&self.around, *id) => {
                self.visits[*id] += 1;
                self.around.push(*id);
                self.visit(&types[*id].shape, site);
                self.around.pop();
            }
            Kind::Named(_) => {}
            Kind::Union(style, branches) => {
                let is_untagged = matches!(style, Style::Untagged | Style::Flattened);
                for (index, branch) in branches.iter().enumerate() {
                    let is_attempt = site.is_attempt || is_untagged;
                    let may_fall_back = site.may_fall_back || is_untagged;
                    self.visit(branch, Site { is_attempt, may_fall_back, ..site });
                    if is_untagged && index > 0 {
                        self.try_later_variant(branch, site);
                    }
                }
            }
            Kind::Literals(values) => {
                values.iter().for_each(|it| _ = self.try_value(shape, it, site))
            }
            kind => {
                let value = sample::of(shape, types, Size::Small)?;
                self.try_value(shape, &value, site)?;
                match (kind, &value) {
                    (Kind::Object(object), Value::Object(fields)) => {
                        self.visit_fields(object, fields, site)
                    }
                    (Kind::Array(_), Value::Array(items)) => self.visit_items(shape, items, site),
                    _ => {}
                }
            }
        }
        Some(())
    }

    fn visit_items(&mut self, array: &Shape, items: &[Value], site: Site<'_>) {
        for (at, (step, item)) in array.steps().into_iter().enumerate() {
            let embed = |value| {
                let (before, after) =
                    (items.iter().take(at).cloned(), items.iter().skip(at + 1).cloned());
                (site.embed)(Some(before.chain(value).chain(after).collect()))
            };
            let path = &format!("{}{step}", site.path);
            self.visit(item, Site { path, embed: &embed, is_attempt: false, ..site });
        }
    }

    /// Each field comes first in its turn, so that serde meets it before a sibling can refuse.
    fn visit_fields(&mut self, object: &Object, required: &Map<String, Value>, site: Site<'_>) {
        let types = self.types;
        let named = object.properties.iter().map(|it| (&*it.name, it.name.clone(), &it.shape));
        let entries = object
            .entries()
            .filter_map(|(pattern, it)| Some(("*", sample::key(object, pattern, types)?, it)));
        for (step, key, shape) in named.chain(entries) {
            let needs = object.property(&key).into_iter().flat_map(|it| &it.needs);
            let needed = needs.filter_map(|it| {
                Some((it.clone(), sample::of(&object.property(it)?.shape, types, Size::Small)?))
            });
            let siblings: Vec<_> =
                required.clone().into_iter().chain(needed).filter(|it| it.0 != key).collect();
            let embed = |value: Option<Value>| {
                let (tags, rest): (Vec<_>, Vec<_>) =
                    siblings.iter().cloned().partition(|it| object.tags().any(|tag| tag.0 == it.0));
                (site.embed)(Some(
                    tags.into_iter().chain(value.map(|it| (key.clone(), it))).chain(rest).collect(),
                ))
            };
            let is_grouped =
                object.property(&key).is_some_and(|it| it.leads_group || !it.needs.is_empty());
            let (path, may_fall_back) =
                (&format!("{}.{step}", site.path), site.may_fall_back || is_grouped);
            self.visit(shape, Site { path, embed: &embed, is_attempt: false, may_fall_back });
        }
    }

    /// `None` if the site is at fault, and what is inside it cannot be reached.
    fn try_value(&mut self, shape: &Shape, value: &Value, site: Site<'_>) -> Option<()> {
        let Decoding { failure, errors, .. } = self.decode(site, Some(value.clone()));
        // `#[schemars(with = "serde_json::Value")]` leaves the checking to serde on purpose.
        if shape.kind == Kind::Any {
            self.explained.extend(errors.into_iter().map(|error| error.message));
            return None;
        }
        // A swallowed error may be an earlier untagged variant's, and harmless.
        let others = errors.iter().filter(|it| it.kind == ErrorKind::Other).count();
        let is_refused = !errors.is_empty()
            && others <= usize::from(failure.is_some())
            && self.is_shadowed(site, value) == Some(false);
        let mut wrong_types = errors
            .iter()
            .filter(|it| it.kind == ErrorKind::InvalidType && is_refused && !site.is_attempt);
        let is_fatal = failure.as_ref().is_some_and(|it| it.kind == ErrorKind::InvalidType);
        if let Some(error) =
            wrong_types.find(|error| self.takes_one_other_type(error, is_fatal, site))
        {
            return self.report(site.path, value, error, NAME_THE_TYPE);
        }
        let Some(error) = &failure else { return Some(()) };
        match (error.kind, &shape.kind) {
            (ErrorKind::UnknownVariant, _) if error.subject.as_deref() == value.as_str() => {
                self.report(site.path, value, error, SAME_NAME)
            }
            (ErrorKind::MissingField, Kind::Object(object)) => {
                self.try_missing_field(object, value, error, site)
            }
            (ErrorKind::InvalidType, _) => {
                self.suspect(shape, value, error, site.path);
                Some(())
            }
            (ErrorKind::Other, Kind::Number(number))
                if matches!(number.width, Width::Integer { has_128_bits: true, .. }) =>
            {
                if self.raises(error, site, Some("a".into())) && !self.raises(error, site, None) {
                    return self.report(site.path, value, error, FEWER_BITS);
                }
                Some(())
            }
            _ => Some(()),
        }
    }

    /// Keeps the first place where an error is met, unless a later one is a variant with only its tag.
    fn suspect(&mut self, shape: &Shape, value: &Value, error: &SerdeError, path: &str) {
        let is_only_a_tag = |it: &Object| it.tags().count() == 1 && it.properties.len() == 1;
        let fix = match shape.as_object() {
            Some(object) if is_only_a_tag(object) => NAMED_FIELDS,
            _ if path.ends_with('*') => STRING_KEYS,
            _ => NAME_THE_TYPE,
        };
        let problem = refused(path, value, error, fix);
        match self.suspects.iter_mut().find(|it| it.0 == error.message) {
            Some((_, known)) if fix == NAMED_FIELDS && known.fix != fix => *known = problem,
            Some(_) => {}
            None => self.suspects.push((error.message.clone(), problem)),
        }
    }

    /// Finds a value that the site's own reader takes, but that could never get past the checker.
    fn try_other_forms(&mut self, shape: &Shape, site: Site<'_>) -> Option<()> {
        let types = self.types;
        let value = sample::of(shape, types, Size::Small)?;
        let item = types.alternatives(shape).into_iter().find_map(|it| match &it.kind {
            Kind::Array(array) => sample::of(array.item(0)?, types, Size::Small),
            _ => None,
        });
        let others = [json!("a"), json!("1"), json!(1), json!(true), json!([value]), json!({})];
        let mut forms = Vec::from_iter(item.into_iter().chain(others));
        // One of the schema's own kinds is refused only for a limit, which is the checker's job.
        forms.retain(|form| !types.alternatives(shape).iter().any(|it| is_of_kind(form, &it.kind)));
        let mut failure =
            |value: &Value| self.decode(site, Some(value.clone())).failure.map(|it| it.message);
        // A sibling's own validation may refuse every sample.
        let (usual, count) = (failure(&value), forms.len());
        forms.retain(|form| failure(form) == usual);
        if forms.len() == count && (site.may_fall_back || usual.is_some()) {
            return None;
        }
        let is_allowed = |value: &Value| {
            let json = (site.embed)(Some(value.clone())).unwrap_or_default().to_string();
            let document = Document::parse(&json, OWN_DEPTH);
            document.is_ok_and(|mut it| {
                self.schema.check_input(&mut it, OWN_DEPTH, Extras::ALL).is_ok()
            })
        };
        let form = forms.into_iter().find(|form| is_allowed(&value) && !is_allowed(form))?;
        let path = site.path.trim_start_matches('.');
        if self.findings.leniencies.iter().all(|known| known.0 != path) {
            self.findings.leniencies.push((path.to_owned(), form));
        }
        None
    }

    /// A field that reads another type refuses most types alike. A sound one has errors of its own.
    fn takes_one_other_type(&mut self, error: &SerdeError, is_fatal: bool, site: Site<'_>) -> bool {
        let values = [json!("a"), json!(1), json!(true), json!([]), json!({}), Value::Null];
        let mut others = Vec::from(values.map(|value| self.decode(site, Some(value))));
        others.retain(|other| other.errors.iter().all(|it| it.message != error.message));
        others.len() <= 2 && others.iter().any(|other| is_fatal || other.failure.is_none())
    }

    /// A type's own validation may miss a field too, but not whatever else is given.
    fn try_missing_field(
        &mut self,
        object: &Object,
        value: &Value,
        error: &SerdeError,
        site: Site<'_>,
    ) -> Option<()> {
        let name = error.subject.as_deref()?;
        let mut fullest = sample::of(&Shape::object(object.clone()), self.types, Size::Large)?;
        let given = fullest.as_object_mut()?.shift_remove(name).unwrap_or_default();
        let is_always_missed = self.raises(error, site, Some(fullest.clone()));
        fullest[name] = given;
        if is_always_missed && !object.requires(name) && !self.raises(error, site, Some(fullest)) {
            let fix = if object.property(name).is_some() { ADD_DEFAULT } else { SAME_NAME };
            self.report(&format!("{}.{name}", site.path), value, error, fix);
        }
        Some(())
    }

    fn try_later_variant(&mut self, variant: &Shape, site: Site<'_>) {
        let types = self.types;
        let mut values =
            [Size::Small, Size::Large].into_iter().filter_map(|it| sample::of(variant, types, it));
        if let Some(value) = values.find(|value| self.is_shadowed(site, value) == Some(true)) {
            let message = format!(
                "a call with {} is refused, since serde would take it for an earlier variant of \
                 this untagged enum",
                shown(&value)
            );
            self.findings.warnings.push(Problem::new(site.path, message, TELL_APART));
        }
    }

    /// `None` unless the schema allows the value and the call is still refused.
    fn is_shadowed(&mut self, site: Site<'_>, value: &Value) -> Option<bool> {
        let json = (site.embed)(Some(value.clone()))?.to_string();
        let mut document = Document::parse(&json, OWN_DEPTH).ok()?;
        let checked = self.schema.check_input(&mut document, OWN_DEPTH, Extras::ALL).ok()?;
        let decoding = self.decode_json(&json);
        let audit =
            checked.audit(&mut document, &decoding, &mut |it| self.decode_json(&it.to_json()));
        Some(audit.err()?.is_shadowed)
    }

    fn raises(&mut self, error: &SerdeError, site: Site<'_>, value: Option<Value>) -> bool {
        self.decode(site, value).errors.iter().any(|other| other.message == error.message)
    }

    fn decode(&mut self, site: Site<'_>, value: Option<Value>) -> Decoding {
        (site.embed)(value)
            .map(|arguments| self.decode_json(&arguments.to_string()))
            .unwrap_or_default()
    }

    fn decode_json(&mut self, json: &str) -> Decoding {
        if let Some(known) = self.decoded.get(json) {
            return known.clone();
        }
        match (self.decode)(json) {
            Ok(Ok(decoding)) => {
                return self
                    .decoded
                    .entry(json.into())
                    .or_insert(decoding.unwrap_or_default())
                    .clone();
            }
            Ok(Err(crash)) if self.findings.warnings.is_empty() => {
                self.findings.warnings.push(Problem::new(
                    "",
                    format!("decoding the arguments crashed on {}: {crash}", shown(json)),
                    "refuse such a value with an error, as `#[serde(try_from = \"..\")]` can",
                ))
            }
            Ok(Err(_)) => {}
            Err(error) => self.broken = Some(error),
        }
        Decoding::default()
    }

    fn report(&mut self, path: &str, value: &Value, error: &SerdeError, fix: &str) -> Option<()> {
        self.explained.push(error.message.clone());
        self.findings.problems.push(refused(path, value, error, fix));
        None
    }
}

fn is_of_kind(value: &Value, kind: &Kind) -> bool {
    match kind {
        Kind::Any => true,
        Kind::Boolean => value.is_boolean(),
        Kind::Number(_) => value.is_number(),
        Kind::Text(_) => value.is_string(),
        Kind::Literals(values) => discriminant(&values[0]) == discriminant(value),
        Kind::Array(_) => value.is_array(),
        // serde's derive reads a struct from an array too.
        Kind::Object(_) => value.is_object() || value.is_array(),
        _ => false,
    }
}

fn refused(path: &str, value: &Value, error: &SerdeError, fix: &str) -> Problem {
    let (value, cause) = (shown(value), &error.message);
    Problem::new(path, format!("the schema allows {value}, but serde refuses it: {cause}"), fix)
}

fn shown(json: impl ToString) -> String {
    shorten(&json.to_string(), 120).into_owned()
}
