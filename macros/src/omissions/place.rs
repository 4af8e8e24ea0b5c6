//! Where a walk is, in the schema and in the source.

use super::line::Step;
use crate::source::{ScopeId, Ty};

#[derive(Clone, Default)]
pub(super) struct Place {
    pub owner: String,
    pub route: Vec<Step>,
    pub cfgs: Vec<String>,
    pub scope: ScopeId,
    /// The arguments of the generic type being walked.
    pub bound: Vec<(String, Ty)>,
    /// schemars writes the next named type here, and not under its name.
    pub is_inline: bool,
    pub is_flattened: bool,
    pub is_key: bool,
    /// A limit on the use of the type being walked may have overwritten the type's own.
    pub is_shared: bool,
    /// schemars does not see the limits that are written here.
    pub is_dropped: bool,
    pub is_parameter: bool,
    /// The author's own code gets the value as it is read, and can validate it.
    pub is_converted: bool,
    /// This walk repeats another, or may not be what was compiled, so it notes only limits.
    pub is_extra: bool,
    /// Where a type begins whose layout more `cfg`s decide than were tried.
    pub unsettled: Option<Box<Self>>,
}

impl Place {
    pub fn new(scope: ScopeId) -> Self {
        Self { scope, ..Self::default() }
    }

    pub fn owned_by(&self, owner: &str) -> Self {
        Self { owner: owner.to_owned(), ..self.clone() }
    }

    pub fn at(&self, step: Step) -> Self {
        let route = [&self.route[..], &[step]].concat();
        Self { route, is_inline: false, is_flattened: false, is_shared: false, ..self.clone() }
    }

    pub fn at_field(&self, key: &str) -> Self {
        self.at(Step::Field(key.to_owned()))
    }

    pub fn flattened(&self) -> Self {
        Self { is_flattened: true, ..self.inline() }
    }

    pub fn dropped(&self) -> Self {
        Self { is_dropped: true, ..self.clone() }
    }

    pub fn extra_if(&self, holds: bool) -> Self {
        Self { is_extra: self.is_extra || holds, ..self.clone() }
    }

    pub fn unsettled(&self) -> Self {
        let start = || Box::new(Self { is_extra: false, ..self.clone() });
        Self { unsettled: Some(self.unsettled.clone().unwrap_or_else(start)), ..self.clone() }
    }

    pub fn inline(&self) -> Self {
        Self { is_inline: true, ..self.clone() }
    }
}
