//! Makes sure that serde read a checked input as the schema means it.
//!
//! Two things are observed, and neither is an error's wording. `tally` counts the errors that serde
//! swallowed. And a rehearsal repeats a key, which serde refuses just where it reads it as a field.

use super::report::{OWN_REFUSAL, push_fault};
use super::tally::{Finding, HOOKS, Tally};
use super::unique::{Sameness, find_repeat};
use super::{Checked, Checker, Fit, Hooks, Key, Purpose, spelling};
use crate::decoding::{Decoding, ErrorKind, SerdeError};
use crate::json::{Document, OWN_DEPTH, Position, push_quoted};
use crate::plan::{Node, ObjectRule, Spelling};

/// Decodes a document without running the tool.
pub type Rehearse<'r> = &'r mut dyn FnMut(Document<'_>) -> Decoding;

/// The tokens that the rehearsals for one call may decode, besides this many for each of its own.
const SPARE_TOKENS: usize = 1 << 20;
const MAX_REHEARSALS: usize = 64;

const ADVICE: &str = "The tool's author can give the enum a #[serde(tag)]";

pub struct Refusal {
    /// A line each.
    pub faults: String,
    /// The schema allows the value, and serde would read it as an earlier untagged variant.
    pub is_shadowed: bool,
}

/// [`Checked::audit`], or a stand-in that keeps its code out of a module with no use for it.
pub type Audit =
    fn(&Checked<'_>, &mut Document<'_>, &Decoding, Rehearse<'_>) -> Result<(), Refusal>;

impl Checked<'_> {
    pub fn audit(
        &self,
        document: &mut Document<'_>,
        decoding: &Decoding,
        rehearse: Rehearse<'_>,
    ) -> Result<(), Refusal> {
        if decoding.failure.is_none() && self.is_plain(decoding) {
            return Ok(());
        }
        // A call that is refused anyway gets few.
        let least = if decoding.failure.is_some() { 2 } else { MAX_REHEARSALS };
        let (rehearsals_left, faults) =
            (least + SPARE_TOKENS / document.token_count(), String::new());
        let mut auditor =
            Auditor { checked: self, document, decoding, rehearse, rehearsals_left, faults };
        let is_shadowed = auditor.run();
        if auditor.faults.is_empty() {
            Ok(())
        } else {
            Err(Refusal { faults: auditor.faults, is_shadowed })
        }
    }

    /// For types in which serde has no choice to make. If it had one after all, the call is refused.
    pub fn audit_plain(
        &self,
        document: &mut Document<'_>,
        decoding: &Decoding,
        _: Rehearse<'_>,
    ) -> Result<(), Refusal> {
        let mut faults = String::new();
        match &decoding.failure {
            Some(error) => self.push_refusal(&mut faults, document, error.at.unwrap_or(0), error),
            None if self.is_plain(decoding) => return Ok(()),
            None => push_fault(
                &mut faults,
                "",
                "a macro hides how serde reads the arguments. The tool's author can \
                 declare their types outside it",
            ),
        }
        Err(Refusal { faults, is_shadowed: false })
    }

    fn checker<'c, 's>(
        &'c self,
        document: &'c mut Document<'s>,
        purpose: Purpose,
    ) -> Checker<'c, 's> {
        Checker::new(self.schema.plan, document, purpose, self.extras)
    }

    fn is_plain(&self, decoding: &Decoding) -> bool {
        !self.has_rivals
            && self.extra_keys.is_empty()
            && self.parsed.is_empty()
            && decoding.swallowed.is_empty()
            && decoding.ignored.is_empty()
    }

    /// `None` if the document does not fit, which only copied values can cause.
    fn tally(
        &self,
        document: &mut Document<'_>,
        decoding: &Decoding,
        has_copied_values: bool,
    ) -> Option<Tally> {
        let (root, mut swallowed) = (document.resolve(0), vec![0; document.token_count()]);
        decoding.swallowed.iter().for_each(|&(at, count)| swallowed[at as usize] += count);
        let at_root = std::mem::take(&mut swallowed[root as usize]);
        let mut checker = self.checker(document, Purpose::Audit);
        checker.hooks = Some(&HOOKS);
        checker.tally = Tally { swallowed, has_copied_values, ..Tally::default() };
        (checker.tally_region(self.schema.root, root, at_root) == Fit::Exact)
            .then_some(checker.tally)
    }
}

struct Auditor<'a, 's> {
    checked: &'a Checked<'a>,
    document: &'a mut Document<'s>,
    decoding: &'a Decoding,
    rehearse: Rehearse<'a>,
    rehearsals_left: usize,
    faults: String,
}

impl<'a> Auditor<'a, '_> {
    /// Says whether a variant was shadowed.
    #[inline(never)]
    fn run(&mut self) -> bool {
        if let Some(failure) = &self.decoding.failure {
            // These words tell an agent nothing, and the error that led to them may.
            let is_telling = |it: &&SerdeError| !it.message.starts_with("data did not match");
            let around = failure.at.unwrap_or(0);
            let cause = self
                .errors_around(around)
                .filter(is_telling)
                .rfind(|it| it.kind == ErrorKind::Other);
            self.refuse(
                around,
                around,
                Some(failure).filter(is_telling).or(cause).unwrap_or(failure),
            );
            return false;
        }
        self.find_respelt();
        self.find_hidden_field();
        self.find_unread();
        if !self.faults.is_empty() || !self.checked.has_rivals && self.decoding.swallowed.is_empty()
        {
            return false;
        }
        let Some(mut tally) = self.checked.tally(self.document, self.decoding, false) else {
            self.explain(Finding::Undecided(0));
            return false;
        };
        if let Some(finding) = tally.finding.or_else(|| self.with_copies(&tally.copies)) {
            self.explain(finding);
            return matches!(finding, Finding::Shadowed(..));
        }
        // One field's keys are tried together, in all the objects that have it.
        while let Some(&first) = tally.suspects.first().filter(|_| self.faults.is_empty()) {
            let is_alike = |key: &Key| {
                key.node == first.node && self.document.key(key.at) == self.document.key(first.at)
            };
            let mut alike: Vec<Key> = tally.suspects.iter().copied().filter(is_alike).collect();
            tally.suspects.retain(|key| !is_alike(key));
            alike.dedup_by_key(|key| key.at);
            self.find_dropped(&alike);
        }
        false
    }

    fn fault(&mut self, at: Position, text: &str) {
        push_fault(&mut self.faults, &self.document.path_to(at), text);
    }

    /// Each of `keys` is given again at the end of its object.
    fn rehearse_repeating(&mut self, keys: &[Key]) -> Option<Decoding> {
        self.rehearsals_left = self.rehearsals_left.checked_sub(1)?;
        let entry = |key: &Key| {
            self.document.json_at(key.at)
                + ":"
                + &self.document.json_at(self.document.resolve(key.at + 1))
        };
        let entries: Vec<_> = keys.iter().map(|key| (key.object, entry(key))).collect();
        let json = self.document.to_json_with(&entries);
        Some((self.rehearse)(Document::parse(&json, OWN_DEPTH).ok()?))
    }

    fn find_respelt(&mut self) -> Option<()> {
        let repeat = self.checked.parsed.iter().find_map(|&(at, spelling)| {
            let is_parsed = spelling == Spelling::Parsed;
            let canonical = if is_parsed { spelling::parsed } else { spelling::known };
            find_repeat(
                self.document,
                at,
                Sameness { ignores_nulls: is_parsed, canonical: Some(canonical) },
            )
        })?;
        self.fault(repeat, "a duplicate of an earlier one, in another spelling");
        None
    }

    /// A hand-written reader must not skip a value that the schema describes.
    fn find_unread(&mut self) {
        if self.decoding.ignored.is_empty() {
            return;
        }
        let mut checker = self.checked.checker(self.document, Purpose::Audit);
        checker.hooks = Some(&Hooks { object: note_described, ..Hooks::NONE });
        checker.value(self.checked.schema.root, checker.document.resolve(0));
        let mut is_described = vec![false; checker.document.token_count()];
        checker.described.iter().for_each(|&at| is_described[at as usize] = true);
        if let Some(&at) = self.decoding.ignored.iter().find(|&&at| is_described[at as usize]) {
            self.fault(at, "the schema has this value, but the tool's type does not read it");
        }
    }

    /// An alias, or a field that the schema skips, must not be set through a flattened map's keys.
    fn find_hidden_field(&mut self) {
        let keys = &self.checked.extra_keys;
        let Some(first) = keys.first() else { return };
        let Some(repeated) = self.rehearse_repeating(keys) else {
            return self.explain(Finding::Undecided(first.at));
        };
        let differs = repeated.failure.is_some()
            || repeated.swallowed_count() != self.decoding.swallowed_count();
        if let Some(field) = repeated.duplicate.filter(|_| differs) {
            let named = keys.iter().find(|key| self.document.key(key.at) == field);
            let mut text =
                "a key that the schema does not name would be read as the field ".to_owned();
            push_quoted(&mut text, &field);
            self.fault(named.map_or(first.object, |key| key.at), &text);
        }
    }

    fn with_copies(&mut self, copies: &[(Position, Position)]) -> Option<Finding> {
        let undecided = Some(Finding::Undecided(copies.first()?.0));
        let mut copy = self.document.clone();
        copies.iter().for_each(|&(from, to)| copy.copy_scalar(from, to));
        let decoding = (self.rehearse)(copy.clone());
        match self.checked.tally(&mut copy, &decoding, true) {
            Some(tally) if decoding.failure.is_none() && tally.copies.is_empty() => tally.finding,
            _ => undecided,
        }
    }

    /// Repeating a key that serde reads costs one more error. If its struct was dropped anyway, it
    /// costs none.
    fn find_dropped(&mut self, keys: &[Key]) {
        let Some(repeated) = self.rehearse_repeating(keys) else {
            return self.explain(Finding::Undecided(keys[0].at));
        };
        if repeated.failure.is_some()
            || repeated.swallowed_count() >= self.decoding.swallowed_count() + keys.len() as u64
        {
            return;
        }
        if let [key] = keys {
            return self.own_refusal(key.object, self.document.resolve(key.at + 1));
        }
        for half in keys.chunks(keys.len().div_ceil(2)) {
            if self.faults.is_empty() {
                self.find_dropped(half);
            }
        }
    }

    /// The field whose own value caused the error, inside a value that serde buffered. The error
    /// goes when that field is left out, and comes before serde can notice that it is repeated.
    fn refused_field(&mut self, object: Position, error: &SerdeError) -> Option<Position> {
        let fails_alike = |it: Decoding| {
            it.errors.iter().chain(&it.failure).any(|it| it.message == error.message)
        };
        let children: Vec<_> = self.document.children(object).collect();
        for (key, value) in children {
            let is_field = key != value;
            if is_field {
                self.rehearsals_left = self.rehearsals_left.checked_sub(1)?;
                let mut copy = self.document.clone();
                copy.mark_absent(key + 1);
                // It stays out, or two fields with the same fault would excuse each other.
                if fails_alike((self.rehearse)(copy)) {
                    self.document.mark_absent(key + 1);
                    continue;
                }
            }
            if let Some(inner) = self.refused_field(value, error) {
                return Some(inner);
            }
            let key = Key { at: key, object, node: self.checked.schema.root };
            if is_field && fails_alike(self.rehearse_repeating(&[key])?) {
                return Some(value);
            }
        }
        None
    }

    #[cold]
    fn explain(&mut self, finding: Finding) {
        match finding {
            Finding::Shadowed(at, rival) => {
                let mut checker = self.checked.checker(self.document, Purpose::Input);
                checker.value(rival, at);
                self.faults = checker.list_faults(self.checked.schema.root);
                let why = "a later variant of this untagged enum would fit, but serde takes the \
                           first that its Rust type can hold";
                self.fault(at, &format!("{why}. {ADVICE}"));
            }
            Finding::FellThrough(at) => self.own_refusal(at, at),
            Finding::Undecided(at) => self.fault(
                at,
                &format!(
                    "it cannot be told which variant of an untagged enum serde takes here. {ADVICE}"
                ),
            ),
        }
    }

    /// Reports the swallowed error that best explains why serde passed over the value at `around`.
    #[cold]
    fn own_refusal(&mut self, around: Position, at: Position) {
        let own = self.errors_around(around).rfind(|it| it.kind == ErrorKind::Other);
        match own.or_else(|| self.errors_around(around).next_back()) {
            Some(error) => self.refuse(around, at, error),
            None => self.fault(at, OWN_REFUSAL),
        }
    }

    fn errors_around(&self, at: Position) -> impl DoubleEndedIterator<Item = &'a SerdeError> {
        let holds_it = move |region: Position| (region..self.document.end_of(region)).contains(&at);
        self.decoding.errors.iter().filter(move |error| error.at.is_some_and(holds_it))
    }

    /// Reports an error at the field inside `around` that caused it, or else `at`.
    fn refuse(&mut self, around: Position, at: Position, error: &SerdeError) {
        let whole = self.document.clone();
        let at = self.refused_field(around, error).unwrap_or(at);
        *self.document = whole;
        self.checked.push_refusal(&mut self.faults, self.document, at, error);
    }
}

fn note_described(checker: &mut Checker<'_, '_>, rule: &ObjectRule, at: Position) {
    for property in &rule.properties {
        let is_described = !checker.is_trying && *checker.plan.node(property.node) != Node::Any;
        checker.described.extend(checker.given(at, property).filter(|_| is_described));
    }
}
