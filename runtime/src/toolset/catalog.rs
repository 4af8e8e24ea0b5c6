//! A toolset's definitions and plans, worked out once per process.

use std::any::TypeId;
use std::fmt::{self, Debug, Display};
use std::sync::{Mutex, PoisonError};

use crate::call::Callable;
use crate::call::ErasedToolset;
use crate::{ToolError, Toolset};
use webmcp_tool_core::description::ToolsetDescription;
use webmcp_tool_core::schema::{self, Definition, Problem};

/// `definitions` and `description.tools` are in the order of `toolset!`.
pub(crate) struct Catalog {
    pub(crate) info: &'static ErasedToolset,
    #[allow(dead_code, reason = "only hosts read it")]
    pub(crate) description: ToolsetDescription,
    pub(crate) definitions: Vec<Definition>,
    /// Indexes of the tools, sorted by name.
    by_name: Vec<usize>,
}

impl Catalog {
    pub(crate) fn of<T: Toolset>() -> Result<&'static Self, DefinitionError> {
        static BUILT: Mutex<Vec<(TypeId, &Catalog)>> = Mutex::new(Vec::new());
        let mut built = BUILT.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&(_, catalog)) = built.iter().find(|(id, _)| *id == TypeId::of::<T>()) {
            return Ok(catalog);
        }
        let catalog = Box::leak(Box::new(Self::build(T::INFO)?));
        built.push((TypeId::of::<T>(), catalog));
        Ok(catalog)
    }

    fn build(info: &'static ErasedToolset) -> Result<Self, DefinitionError> {
        let description = info.describe();
        let (mut definitions, mut lines) = (Vec::new(), Vec::new());
        for (index, tool) in description.tools.iter().enumerate() {
            let probe = &mut |sample: &str| info.tools[index].probe(sample);
            let problems: Vec<Problem> =
                match schema::define(tool, &info.schemas(index as u32), probe) {
                    Ok(definition) => {
                        let disagreements = schema::disagreements(&definition, probe);
                        definitions.push(definition);
                        disagreements
                    }
                    Err(problems) => problems,
                };
            let (name, at) = (&tool.name, &tool.location);
            lines.extend(
                problems.iter().map(|it| format!("tool `{name}` ({}:{}): {it}", at.file, at.line)),
            );
        }
        if !lines.is_empty() {
            return Err(DefinitionError(lines.join("\n")));
        }
        let mut by_name: Vec<usize> = (0..info.tools.len()).collect();
        by_name.sort_unstable_by_key(|&index| info.tools[index].name);
        Ok(Self { info, description, definitions, by_name })
    }

    pub(crate) fn find(&self, name: &str) -> Option<usize> {
        let found = self.by_name.binary_search_by_key(&name, |&index| self.info.tools[index].name);
        Some(self.by_name[found.ok()?])
    }

    pub(crate) fn callable(&'static self, index: usize) -> Callable {
        Callable {
            tool: &self.info.tools[index],
            plan: &self.definitions[index].plan,
            limits: self.info.limits,
        }
    }
}

/// A tool's schema cannot be enforced, or disagrees with serde. The text names each tool, field
/// and fix.
#[derive(Clone)]
pub struct DefinitionError(String);

impl Display for DefinitionError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.0)
    }
}

// `main` and `unwrap` print this, and the person needs the lines rather than their escapes.
impl Debug for DefinitionError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        Display::fmt(self, formatter)
    }
}

impl std::error::Error for DefinitionError {}

impl From<DefinitionError> for ToolError {
    fn from(error: DefinitionError) -> Self {
        Self::new(error.0)
    }
}
