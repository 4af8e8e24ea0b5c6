//! Holds a document to a [`Plan`], and repairs what is unambiguous.
//!
//! The walk only notes where a fault is. Paths and words are worked out afterwards, in `report`.

mod array;
mod audit;
mod defaults;
mod expectation;
mod extras;
mod follow;
mod kinds;
mod object;
mod pattern;
mod repair;
mod report;
mod secrets;
mod spelling;
mod suggest;
mod tally;
mod union;
mod unique;

pub use self::audit::{Audit, Refusal, Rehearse};
pub use self::extras::Extras;
pub use self::follow::{Follower, Open};
use self::kinds::Kinds;
pub use self::pattern::Matcher;
pub use self::report::{push_fault, push_serde_error};
pub use self::suggest::nearest;
use self::unique::Sameness;
use crate::json::{Document, MAX_SAFE_INTEGER, Position, Token};
use crate::plan::{
    Count, Literal, Node, NodeId, NumberRule, ObjectRule, Plan, Property, Spelling, StringRule,
};

/// More than this would not fit in a message.
const MAX_FAULTS_KEPT: usize = 100;

/// One of a plan's schemas. An error from any of its checks is a list of faults, a line each.
#[derive(Clone, Copy)]
pub struct Schema<'p> {
    pub plan: &'p Plan,
    pub root: NodeId,
}

/// An input that fits its schema. What serde then makes of it has yet to be audited.
pub struct Checked<'p> {
    schema: Schema<'p>,
    extras: Extras,
    /// An untagged enum has an earlier variant that serde might take.
    has_rivals: bool,
    /// Keys that the schema leaves to a map, and serde might read as a field.
    extra_keys: Vec<Key>,
    /// Maps and sets whose keys may be equal once they are parsed.
    parsed: Vec<(Position, Spelling)>,
}

impl<'p> Schema<'p> {
    /// `max_depth` is how deep the JSON in a string may take the document.
    pub fn check_input(
        self,
        document: &mut Document<'_>,
        max_depth: usize,
        extras: Extras,
    ) -> Result<Checked<'p>, String> {
        if let Node::Object(_) = self.plan.node(self.root) {
            document.null_as_object();
        }
        let mut checker = Checker::new(self.plan, document, Purpose::Input, extras);
        checker.repair_depth = Some(max_depth);
        checker.run(self.root)?;
        // A repair may have made an earlier branch of a union fit, and serde would take that.
        if checker.repaired && checker.trials.were_needed {
            checker = Checker::new(self.plan, checker.document, Purpose::Input, extras);
            checker.run(self.root)?;
        }
        (extras.forms.refuse_too_costly)(&checker.trials, checker.document.token_count())?;
        Ok(Checked {
            schema: self,
            extras,
            has_rivals: checker.has_rivals,
            extra_keys: checker.extra_keys,
            parsed: checker.parsed,
        })
    }

    pub fn check_output(self, document: &mut Document<'_>) -> Result<(), String> {
        Checker::new(self.plan, document, Purpose::Output, Extras::NONE).run(self.root)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Input,
    Output,
    Defaults,
    Audit,
}

/// What a walk does besides checking. A module that needs neither an audit nor defaults can then
/// leave their code out.
struct Hooks {
    /// May check the value itself.
    value: fn(&mut Checker<'_, '_>, NodeId, Position) -> Option<Fit>,
    /// At an untagged enum, before its branch is checked.
    choice: fn(&mut Checker<'_, '_>, union::Choice, &[NodeId], Position),
    /// At a key, with its property unless it is unknown.
    key: fn(&mut Checker<'_, '_>, Option<&Property>, Key),
    /// After an object's entries.
    object: fn(&mut Checker<'_, '_>, &ObjectRule, Position),
}

impl Hooks {
    const NONE: Self = Self {
        value: |_, _, _| None,
        choice: |_, _, _, _| {},
        key: |_, _, _| {},
        object: |_, _, _| {},
    };
}

/// How well a value fits a node, by what serde would make of it. From best to worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    Exact,
    /// serde would take it, without its unknown keys.
    Lossy,
    /// It breaks a limit, which serde may or may not know of.
    Doubtful,
    /// serde refuses it, unless a lenient reader or an alias that the plan lacks lets it in.
    Unlikely,
    /// It is another kind of JSON value.
    Foreign,
}

#[derive(Clone, Copy)]
struct Fault {
    at: Position,
    node: NodeId,
    kind: FaultKind,
}

#[derive(Clone, Copy)]
enum FaultKind {
    Mismatch,
    /// `at` is the object, and this is the position of the property in its rule.
    Missing(u32),
    /// `at` is the key.
    UnknownKey,
    /// `at` is an object whose tag names no branch of the union; here is one branch's tag.
    Tag {
        branch: NodeId,
        property: u32,
    },
    /// `at` is an item or a key that equals an earlier one.
    Duplicate,
    AmbiguousAlias,
    UnsafeInteger,
    OverflowsF32,
}

/// A key of the document, and the rule of its object.
#[derive(Clone, Copy)]
struct Key {
    at: Position,
    object: Position,
    node: NodeId,
}

struct Checker<'c, 's> {
    plan: &'c Plan,
    document: &'c mut Document<'s>,
    purpose: Purpose,
    extras: Extras,
    hooks: Option<&'static Hooks>,
    /// How deep the JSON in a string may be at the current value. `None` allows no repairs.
    repair_depth: Option<usize>,
    repaired: bool,
    names_given: u32,
    /// The value is as near to another branch of a union, where a repair might mean something else.
    is_guessing: bool,
    /// A union's branch is being tried: nothing is repaired and no fault is noted.
    is_trying: bool,
    is_in_set: bool,
    faults: Vec<Fault>,
    fault_count: usize,
    has_rivals: bool,
    extra_keys: Vec<Key>,
    parsed: Vec<(Position, Spelling)>,
    /// Entries to add, by object.
    defaults: Vec<(Position, String)>,
    /// The values of named properties.
    described: Vec<Position>,
    trials: union::Trials,
    tally: tally::Tally,
    matcher: Matcher,
}

impl<'c, 's> Checker<'c, 's> {
    #[inline(never)]
    fn new(
        plan: &'c Plan,
        document: &'c mut Document<'s>,
        purpose: Purpose,
        extras: Extras,
    ) -> Self {
        Self {
            plan,
            document,
            purpose,
            extras,
            hooks: None,
            repair_depth: None,
            repaired: false,
            names_given: 0,
            is_guessing: false,
            is_trying: false,
            is_in_set: false,
            faults: Vec::new(),
            fault_count: 0,
            has_rivals: false,
            extra_keys: Vec::new(),
            parsed: Vec::new(),
            defaults: Vec::new(),
            described: Vec::new(),
            trials: union::Trials::default(),
            tally: tally::Tally::default(),
            matcher: Matcher::default(),
        }
    }

    #[inline(never)]
    fn run(&mut self, root: NodeId) -> Result<(), String> {
        match self.value(root, self.document.resolve(0)) {
            Fit::Exact => Ok(()),
            _ => Err(self.list_faults(root)),
        }
    }

    #[cold]
    #[inline(never)]
    fn fault(&mut self, node: NodeId, at: Position, kind: FaultKind, fit: Fit) -> Fit {
        if !self.is_trying {
            self.fault_count += 1;
            if self.faults.len() < MAX_FAULTS_KEPT {
                self.faults.push(Fault { at, node, kind });
            }
        }
        fit
    }

    /// For a limit.
    #[inline]
    fn require(&mut self, holds: bool, node: NodeId, at: Position) -> Fit {
        if holds { Fit::Exact } else { self.fault(node, at, FaultKind::Mismatch, Fit::Doubtful) }
    }

    fn value(&mut self, node: NodeId, at: Position) -> Fit {
        if let Some(hooks) = self.hooks
            && let Some(fit) = (hooks.value)(self, node, at)
        {
            return fit;
        }
        self.trials.count_step();
        match (self.plan.node(node), self.document.token(at)) {
            (Node::Null, Token::Null) | (Node::Boolean, Token::Boolean(_)) => Fit::Exact,
            (Node::Number(rule), Token::Integer(_) | Token::Huge(_) | Token::Float(_)) => {
                self.number(node, rule, at)
            }
            (Node::String(rule), Token::Text { .. }) => {
                let holds = self.string_fits(rule, at);
                self.require(holds, node, at)
            }
            (Node::Enum(literals), _) => match literals.iter().find(|it| self.equals(it, at)) {
                Some(Literal::String(name)) if !name.aliases.is_empty() => {
                    (self.extras.forms.give_name)(self, name, at);
                    Fit::Exact
                }
                Some(_) => Fit::Exact,
                None => self.wrong_kind(node, at),
            },
            (Node::Array(rule), Token::Array { len, .. }) => {
                let outer = self.descend();
                let fit = self.array(node, rule, at, len);
                self.repair_depth = outer;
                fit.min(Fit::Unlikely)
            }
            (Node::Object(rule), Token::Object { len, .. }) => {
                let outer = self.descend();
                let fit = self.object(node, rule, at, len);
                self.repair_depth = outer;
                fit.min(Fit::Unlikely)
            }
            (Node::Object(rule), Token::Array { len, .. }) if self.is_trying => {
                (self.extras.forms.array_as_struct)(self, rule, at, len)
            }
            (Node::Union(style, branches), _) => self.union(node, *style, branches, at),
            (Node::Any, _) if self.purpose == Purpose::Input => self.anything(node, at),
            (Node::Any, _) => Fit::Exact,
            _ => self.wrong_kind(node, at),
        }
    }

    /// Leaves the comparing of parsed keys or items to the audit.
    fn note_spelling(&mut self, at: Position, spelling: Spelling) {
        if spelling != Spelling::Exact && !self.is_trying && self.document.end_of(at) > at + 2 {
            self.parsed.push((at, spelling));
        }
    }

    #[inline]
    fn descend(&mut self) -> Option<usize> {
        let outer = self.repair_depth;
        self.repair_depth = outer.map(|depth| depth.saturating_sub(1));
        outer
    }

    /// Even a `serde_json::Value` cannot hold a rounded integer, or both values of a repeated key.
    #[inline(never)]
    fn anything(&mut self, node: NodeId, at: Position) -> Fit {
        if let Some(at) = self.document.find_unsafe_integer(at) {
            return self.fault(node, at, FaultKind::UnsafeInteger, Fit::Doubtful);
        }
        // A `serde_json::Value` tells `2.0` from `2`.
        #[cfg(not(target_family = "wasm"))]
        if !self.is_trying {
            self.document.keep_floats(at);
        }
        let mut objects = (at..self.document.end_of(at))
            .filter(|&it| matches!(self.document.token(it), Token::Object { len: 2.., .. }));
        match objects.find_map(|it| unique::find_repeat(self.document, it, Sameness::JSON)) {
            Some(key) => self.fault(node, key, FaultKind::Duplicate, Fit::Doubtful),
            None => Fit::Exact,
        }
    }

    fn misfit(&self, node: NodeId, at: Position) -> Fit {
        let may_be_read = Kinds::read_by_serde(self.plan, node).admit(self.document.token(at));
        if may_be_read { Fit::Unlikely } else { Fit::Foreign }
    }

    fn equals(&self, literal: &Literal, at: Position) -> bool {
        match (literal, self.document.token(at)) {
            (Literal::String(name), Token::Text { len, .. }) => {
                (name.text.len() == len as usize || !name.aliases.is_empty())
                    && name.is(self.document.key(at))
            }
            (Literal::Null, Token::Null) => true,
            (Literal::Boolean(expected), Token::Boolean(value)) => *expected == value,
            (Literal::Number(expected), token) => token.number() == Some(*expected),
            _ => false,
        }
    }

    fn number(&mut self, node: NodeId, rule: &NumberRule, at: Position) -> Fit {
        let token = self.document.token(at);
        let number = token.number().unwrap_or_default();
        let safe = MAX_SAFE_INTEGER as f64;
        // A narrower bound is the more useful thing to hear.
        if rule.integer
            && number.abs() > safe
            && if number > 0.0 { rule.max } else { rule.min }.is_none()
        {
            let fit = if number.abs() <= u64::MAX as f64 { Fit::Doubtful } else { Fit::Unlikely };
            return self.fault(node, at, FaultKind::UnsafeInteger, fit);
        }
        if rule.single && (number as f32).is_infinite() {
            return self.fault(node, at, FaultKind::OverflowsF32, Fit::Doubtful);
        }
        let is_of_its_type = !rule.integer || matches!(token, Token::Integer(_));
        if is_of_its_type && rule.admits(number) {
            return Fit::Exact;
        }
        let may_be_taken = rule.has_limits && (is_of_its_type || token.is_unsafe_integer());
        self.fault(
            node,
            at,
            FaultKind::Mismatch,
            if may_be_taken { Fit::Doubtful } else { Fit::Unlikely },
        )
    }

    #[inline(never)]
    fn string_fits(&mut self, rule: &StringRule, at: Position) -> bool {
        if rule.length == Count::default() && rule.patterns.is_empty() && rule.number.is_none() {
            return true;
        }
        let text = self.document.key(at);
        let matches = |&id: &u32| self.matcher.is_match(&self.plan.patterns[id as usize], text);
        rule.admits_length(text)
            && rule.patterns.iter().all(matches)
            && rule.number.as_ref().is_none_or(|it| it.admits_text(text))
    }
}
