//! Arguments whose values a function of the state or of the provided value lists.

use std::any::{Any, TypeId, type_name};
use std::collections::HashSet;

use webmcp_tool_core::check::{nearest, push_fault};
use webmcp_tool_core::json::{Document, Position, push_quoted, push_string};

use super::invocation::{Resources, invalid};
use crate::api::{Shared, ToolError};

/// A longer list is enforced but not advertised. OpenAI refuses more for a whole tool at 1,000.
const MOST_ADVERTISED: usize = 250;

/// A refusal names no more than this many choices, or this many wrong values.
const MOST_NAMED: usize = 20;

/// Those of one tool. A module whose tools have none leaves out the code behind the pointers.
#[cfg_attr(
    not(any(feature = "mcp", feature = "page")),
    allow(dead_code, reason = "only a host uses them")
)]
pub struct Choices {
    pub arguments: &'static [Chosen],
    pub(super) check: fn(&Self, &mut Document<'_>, Resources<'_>) -> Result<(), ToolError>,
    pub(super) to_json: fn(&Self, Resources<'_>) -> Result<String, ToolError>,
}

pub struct Chosen {
    /// The argument's key.
    pub key: &'static str,
    /// It is a plain `Option`, so a blank that is no choice can only mean `None`.
    pub is_optional: bool,
    /// Calls `Lister::list` with the author's function.
    pub list: fn(&mut Lister<'_>),
}

/// Runs a function that lists choices, or only learns what it takes.
pub struct Lister<'a> {
    resources: Option<Resources<'a>>,
    /// The state, for a caller that holds it already.
    held: Option<&'a dyn Any>,
    source: Option<(TypeId, &'static str)>,
    listed: Option<Result<Vec<String>, ToolError>>,
}

impl Lister<'_> {
    pub fn list<Source: 'static>(&mut self, list: impl FnOnce(&Source) -> Vec<String>) {
        self.source = Some((TypeId::of::<Source>(), type_name::<Source>()));
        let Some(resources) = self.resources else {
            self.listed = self.held.and_then(|it| it.downcast_ref()).map(|state| Ok(list(state)));
            return;
        };
        self.listed = match resources.state.downcast_ref::<Shared<Source>>() {
            Some(state) => Some(state.try_read(list).map_err(|it| ToolError::new(it.to_string()))),
            None => resources.provided::<Source>().map(|provided| Ok(list(&provided))),
        };
    }
}

#[diagnostic::on_unimplemented(
    message = "a `choices` function gives strings, and `{Self}` is no list of them",
    label = "return a `Vec<String>`, a `Vec<&str>` or an iterator of either"
)]
pub trait Strings {
    fn into_strings(self) -> Vec<String>;
}

#[diagnostic::do_not_recommend]
impl<T: IntoIterator<Item: AsRef<str>>> Strings for T {
    fn into_strings(self) -> Vec<String> {
        self.into_iter().map(|choice| choice.as_ref().to_owned()).collect()
    }
}

impl Chosen {
    /// The id and the name of the type that its function takes.
    #[cfg(any(feature = "describe", feature = "page", not(target_family = "wasm")))]
    pub(crate) fn source(&self) -> Option<(TypeId, &'static str)> {
        self.run(None, None).source
    }

    /// Where its key and its value are.
    fn find(&self, document: &Document<'_>) -> Option<(Position, Position)> {
        document.children(document.resolve(0)).find(|&(key, _)| document.key(key) == self.key)
    }

    fn now(&self, resources: Resources<'_>) -> Result<Vec<String>, ToolError> {
        self.run(Some(resources), None).listed.unwrap_or_else(|| Err(Resources::missing()))
    }

    fn run<'a>(&self, resources: Option<Resources<'a>>, held: Option<&'a dyn Any>) -> Lister<'a> {
        let mut lister = Lister { resources, held, source: None, listed: None };
        (self.list)(&mut lister);
        lister
    }
}

impl Choices {
    pub const fn new(arguments: &'static [Chosen]) -> Self {
        Self { arguments, check: Self::check, to_json: Self::to_json }
    }

    /// The arguments have passed their schema, so each is a string, a list of them or absent.
    fn check(
        &self,
        document: &mut Document<'_>,
        resources: Resources<'_>,
    ) -> Result<(), ToolError> {
        let mut faults = String::new();
        for argument in self.arguments {
            let Some((key, at)) = argument.find(document) else { continue };
            let choices = argument.now(resources)?;
            let choices: Vec<&str> = choices.iter().map(String::as_str).collect();
            let known: HashSet<&str> = choices.iter().copied().collect();
            let is_blank = |text| matches!(text, "" | "null") && !known.contains(text);
            if argument.is_optional && document.text(at).is_some_and(is_blank) {
                document.mark_absent(key + 1);
                continue;
            }
            let given = strings(document, at);
            for (at, wrong) in given.filter(|(_, it)| !known.contains(it)).take(MOST_NAMED) {
                push_fault(&mut faults, &document.path_to(at), &refusal(wrong, &choices));
            }
        }
        if faults.is_empty() { Ok(()) } else { Err(invalid(faults)) }
    }

    /// An object with the list of each argument that has one to advertise.
    fn to_json(&self, resources: Resources<'_>) -> Result<String, ToolError> {
        let mut json = String::from("{");
        for argument in self.arguments {
            let mut choices = argument.now(resources)?;
            let mut seen = HashSet::new();
            choices.retain(|choice| seen.len() > MOST_ADVERTISED || seen.insert(choice.clone()));
            // Model APIs refuse an empty `enum`.
            if !(1..=MOST_ADVERTISED).contains(&choices.len()) {
                continue;
            }
            json.push_str(if json.len() > 1 { "," } else { "" });
            push_string(&mut json, argument.key);
            for (index, choice) in choices.iter().enumerate() {
                json.push_str(if index == 0 { ":[" } else { "," });
                push_string(&mut json, choice);
            }
            json.push(']');
        }
        Ok(json + "}")
    }
}

/// What a call has chosen. On a server the state may change while the call waits for it.
#[derive(Default)]
pub struct Picks(#[cfg(not(target_family = "wasm"))] Vec<(&'static Chosen, Vec<String>)>);

#[cfg(not(target_family = "wasm"))]
impl Picks {
    pub(super) fn of(choices: &Choices, document: &Document<'_>) -> Self {
        let picked = |argument: &'static Chosen| {
            let (_, at) = argument.find(document)?;
            Some((argument, strings(document, at).map(|(_, it)| it.to_owned()).collect()))
        };
        Self(choices.arguments.iter().filter_map(picked).collect())
    }
}

impl Picks {
    /// Checks them again, now that the tool holds the state.
    pub(crate) fn confirm(&self, _state: &dyn Any) -> Result<(), ToolError> {
        #[cfg(not(target_family = "wasm"))]
        for (argument, picked) in &self.0 {
            let Some(Ok(choices)) = argument.run(None, Some(_state)).listed else { continue };
            let choices: Vec<&str> = choices.iter().map(String::as_str).collect();
            let known: HashSet<&str> = choices.iter().copied().collect();
            if let Some(gone) = picked.iter().find(|it| !known.contains(it.as_str())) {
                let mut faults = String::new();
                push_fault(&mut faults, argument.key, &refusal(gone, &choices));
                return Err(invalid(faults));
            }
        }
        Ok(())
    }
}

/// The value at `at`, or its items.
fn strings<'d>(
    document: &'d Document<'_>,
    at: Position,
) -> impl Iterator<Item = (Position, &'d str)> {
    let values = match document.token(at).is_container() {
        true => document.children(at).map(|(_, item)| item).collect(),
        false => vec![at],
    };
    values.into_iter().filter_map(|at| Some((at, document.text(at)?)))
}

fn refusal(given: &str, choices: &[&str]) -> String {
    let mut text = String::new();
    if choices.is_empty() {
        return "there is nothing to choose from at present".to_owned();
    }
    for (index, choice) in choices.iter().take(MOST_NAMED).enumerate() {
        text.push_str(if index == 0 { "expected one of " } else { ", " });
        push_quoted(&mut text, choice);
    }
    if choices.len() > MOST_NAMED {
        text += &format!(" or {} more", choices.len() - MOST_NAMED);
    }
    text.push_str(", got ");
    push_quoted(&mut text, given);
    if let Some(meant) = nearest(given, choices) {
        text.push_str("; did you mean ");
        push_quoted(&mut text, meant);
        text.push('?');
    }
    text
}
