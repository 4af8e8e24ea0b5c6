//! Asks the person about a call.

use std::fmt::{self, Debug};
use std::sync::{Arc, OnceLock};

use serde_json::Value;

use super::prepared::Label;
use crate::api::signal::Signal;

/// A call that waits for the person's consent. Its arguments have passed every check.
///
/// The first answer counts. Dropping the question and its clones without one declines the call.
///
/// ```
/// use webmcp_tool::page::{self, Question};
/// # /// Answers.
/// # #[webmcp_tool::webmcp_tool]
/// # fn ping() {}
/// # webmcp_tool::toolset!(Notes { ping });
/// # fn open_dialog(_: &str, _: impl Fn(bool)) {}
/// # fn close_dialog() {}
///
/// let registration = page::register(Notes::new()).confirm(|question: Option<Question>| {
///     match question {
///         Some(question) => open_dialog(question.title(), move |yes| question.answer(yes)),
///         None => close_dialog(),
///     }
/// });
/// ```
#[derive(Clone)]
pub struct Question(Arc<Asked>);

struct Asked {
    tool: &'static Label,
    arguments: Value,
    answer: Arc<Answer>,
}

#[derive(Default)]
struct Answer {
    allowed: OnceLock<bool>,
    given: Signal,
}

impl Question {
    /// The question, and a future of its answer.
    pub(super) fn new(
        tool: &'static Label,
        arguments: Value,
    ) -> (Self, impl Future<Output = bool>) {
        let answer = Arc::new(Answer::default());
        let question = Self(Arc::new(Asked { tool, arguments, answer: Arc::clone(&answer) }));
        (question, async move {
            loop {
                let given = answer.given.next();
                if let Some(&allowed) = answer.allowed.get() {
                    return allowed;
                }
                given.await;
            }
        })
    }

    /// The tool's name.
    pub fn name(&self) -> &'static str {
        self.0.tool.name
    }

    /// The tool's title, or else its name.
    pub fn title(&self) -> &'static str {
        self.0.tool.title
    }

    /// The tool's description.
    pub fn description(&self) -> &'static str {
        self.0.tool.description
    }

    /// What the agent sent.
    pub fn arguments(&self) -> &Value {
        &self.0.arguments
    }

    /// Lets the tool run, or declines the call.
    pub fn answer(&self, allowed: bool) {
        self.0.answer.give(allowed);
    }
}

impl Answer {
    fn give(&self, allowed: bool) {
        if self.allowed.set(allowed).is_ok() {
            self.given.raise();
        }
    }
}

impl Drop for Asked {
    fn drop(&mut self) {
        self.answer.give(false);
    }
}

/// A question equals only its own clones.
impl PartialEq for Question {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Debug for Question {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Question").field(&self.name()).field(self.arguments()).finish()
    }
}
