//! How a call fails.

use std::cell::RefCell;
use std::fmt::{self, Display};

/// Why a call failed, in words that are meant for the agent.
///
/// A server hides other libraries' errors from its clients, but never this one. So it is also the
/// way to put words for the agent into an `anyhow::Error`:
///
/// ```
/// use anyhow::Context as _;
/// use webmcp_tool::{ToolError, webmcp_tool};
///
/// /// Gives the notes.
/// #[webmcp_tool(read_only)]
/// pub fn read_notes() -> anyhow::Result<String> {
///     std::fs::read_to_string("notes.txt").context(ToolError::new("There are no notes yet."))
/// }
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ToolError {
    pub(crate) message: String,
    pub(crate) kind: ErrorKind,
    pub(crate) data: Option<String>,
    #[cfg(any(not(target_family = "wasm"), feature = "npm"))]
    pub(crate) sharing: Sharing,
}

/// How a server passes an error on. On stdio, whose client owns it, the first three are alike.
#[cfg(any(not(target_family = "wasm"), feature = "npm"))]
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(
    any(not(feature = "http"), target_family = "wasm"),
    allow(dead_code, reason = "only a native server uses them all")
)]
pub(crate) enum Sharing {
    All,
    /// This text, without the causes around it.
    Only(String),
    Nothing,
    /// The JSON of a `CallToolResult` that says `isError`.
    McpResult(String),
    /// The JSON of an `ErrorData`.
    McpError(String),
    NoSuchTool,
    /// With this HTTP status and these headers, if the tool has not started.
    Refusal(u16, Vec<(String, Vec<u8>)>),
}

/// What went wrong, for code to act on. TypeScript has the same names, in lower case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ErrorKind {
    /// The tool returned an error.
    Failed,
    /// The arguments were refused.
    Invalid,
    /// The person said no, or could not be asked.
    Declined,
    /// The caller gave up, or the server is stopping.
    Cancelled,
    /// The tool's `timeout_ms` has passed.
    Timeout,
    /// The tool panicked.
    Panicked,
    /// The tool failed with an error that only the server's log shows.
    Internal,
    /// The tool ran, but its result is too large, or is not what its schema says.
    Unsendable,
    /// The tool did not run, because there is no such tool or the server refused the call.
    Unavailable,
}

impl ErrorKind {
    /// Its name in TypeScript, over MCP and in logs.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Failed => "failed",
            Self::Invalid => "invalid",
            Self::Declined => "declined",
            Self::Cancelled => "cancelled",
            Self::Timeout => "timeout",
            Self::Panicked => "panicked",
            Self::Internal => "internal",
            Self::Unsendable => "unsendable",
            Self::Unavailable => "unavailable",
        }
    }
}

impl ToolError {
    /// An error with this message, of the kind [`ErrorKind::Failed`].
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            kind: ErrorKind::Failed,
            data: None,
            #[cfg(any(not(target_family = "wasm"), feature = "npm"))]
            sharing: Sharing::All,
        }
    }

    /// Gives it another kind, such as [`ErrorKind::Invalid`] for arguments that the tool refuses.
    #[must_use]
    pub fn with_kind(mut self, kind: ErrorKind) -> Self {
        self.kind = kind;
        self
    }

    /// The text that the agent reads.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// What went wrong.
    pub fn kind(&self) -> ErrorKind {
        self.kind
    }

    /// The tool's own error as JSON, if its type is `Serialize + JsonSchema`.
    pub fn data(&self) -> Option<&str> {
        self.data.as_deref()
    }

    #[cfg(any(not(target_family = "wasm"), feature = "npm"))]
    pub(crate) fn shared_as(self, sharing: Sharing) -> Self {
        Self { sharing, ..self }
    }

    /// The HTTP status, if this is a refusal that has one, such as 403 for a missing scope.
    #[cfg(not(target_family = "wasm"))]
    pub fn status(&self) -> Option<u16> {
        if let Sharing::Refusal(status, _) = self.sharing { Some(status) } else { None }
    }

    /// The form in which JavaScript gets it, from the wasm or from a server.
    #[cfg(any(
        feature = "http",
        all(target_family = "wasm", any(feature = "exports", feature = "page"))
    ))]
    pub(crate) fn to_json(&self) -> String {
        let mut json = String::from(r#"{"error":"#);
        webmcp_tool_core::json::push_string(&mut json, &self.message);
        let data = self.data().map_or(["", ""], |data| [r#","data":"#, data]);
        for part in [r#","kind":""#, self.kind.as_str(), "\"", data[0], data[1]] {
            json.push_str(part);
        }
        // What the package's HTTP handler may show: all of the message, this text, or nothing.
        #[cfg(all(target_family = "wasm", feature = "npm"))]
        {
            json.push_str(r#","cause":{"shown":"#);
            match &self.sharing {
                Sharing::Only(text) => webmcp_tool_core::json::push_string(&mut json, text),
                Sharing::All => json.push_str("true"),
                _ => json.push_str("false"),
            }
            json.push('}');
        }
        json.push('}');
        json
    }

    /// Runs `show`, and gives the first `ToolError` that it displays.
    ///
    /// That finds one inside any wrapper. Downcasting would miss one that is an `anyhow` context,
    /// or that a `transparent` error stands for.
    pub(crate) fn displayed_by(show: impl FnOnce()) -> Option<Self> {
        let outer = DISPLAYED.replace(Some(None));
        show();
        DISPLAYED.replace(outer).flatten()
    }
}

thread_local! {
    /// `None` while nobody asks.
    static DISPLAYED: RefCell<Option<Option<ToolError>>> = const { RefCell::new(None) };
}

impl Display for ToolError {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        // It may be displayed while its thread ends.
        let _ = DISPLAYED.try_with(|displayed| {
            if let Some(first @ None) = &mut *displayed.borrow_mut() {
                *first = Some(self.clone());
            }
        });
        formatter.write_str(&self.message)
    }
}

impl std::error::Error for ToolError {}
