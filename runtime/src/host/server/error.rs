use std::{fmt, io};

use crate::DefinitionError;

/// Why a server did not start, or stopped.
#[non_exhaustive]
pub enum ServeError {
    /// A tool's schema cannot be served.
    Definition(DefinitionError),
    /// The rmcp router already has tools with these names.
    Duplicate(Vec<String>),
    /// The tools have `scopes`, and nothing says who has which.
    NoScopeRule,
    /// The tools have views, which `merge` alone cannot serve.
    UnservedViews,
    /// Standard input or output failed.
    Io(io::Error),
}

impl fmt::Display for ServeError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Definition(error) => error.fmt(formatter),
            Self::Duplicate(names) => write!(
                formatter,
                "the router already has a tool named `{}`; \
                 give the toolset's another name with `#[webmcp_tool(name = \"..\")]`",
                names.join("`, and one named `")
            ),
            Self::NoScopeRule => formatter.write_str(
                "these tools have `scopes`, and nothing says who has which; \
                 serve them with `Server` or `Endpoints`, and give that a rule with `.scopes(..)`",
            ),
            Self::UnservedViews => formatter.write_str(
                "these tools have views, and a router holds no resources; merge them with \
                 `Views::merge`, and call the result's `read` in your handler's `read_resource`",
            ),
            Self::Io(error) => write!(formatter, "MCP over stdio failed: {error}"),
        }
    }
}

/// The same as `Display`, because this is what `main` prints when it returns the error.
impl fmt::Debug for ServeError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, formatter)
    }
}

impl std::error::Error for ServeError {}

impl From<DefinitionError> for ServeError {
    fn from(error: DefinitionError) -> Self {
        Self::Definition(error)
    }
}

impl From<io::Error> for ServeError {
    fn from(error: io::Error) -> Self {
        Self::Io(error)
    }
}
