//! The numbers and names by which a compiled module, the CLI and the page's JavaScript talk.

use serde::{Deserialize, Serialize};

/// The version of the exports, of the JSON in `description` and of packed plans. The CLI and the
/// runtime must have the same one.
pub const VERSION: u32 = 2;

/// How the name of the export that gives a toolset's handle begins.
pub const TOOLSET_PREFIX: &str = "__webmcp_toolset_";

/// What `__webmcp_describe` is asked for. Each answer but the omissions is JSON.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[repr(u32)]
pub enum Topic {
    Toolset,
    /// `Schemas` with nothing but the input.
    Input,
    /// `Schemas` with neither the input nor the omissions.
    Output,
    /// As they are, since escaping them for each tool is slow in an interpreter.
    Omissions,
    /// What serde does with the arguments in the input buffer, or null if it only reads them.
    Decoding,
}

/// What the module tells its host through `webmcp.emit`.
#[derive(Clone, Copy)]
#[repr(u32)]
pub enum Event {
    Result = 0,
    /// For a call, the text is `ToolError`'s JSON form.
    Failure = 1,
    Progress = 2,
    /// The state with this id may have been written.
    Written = 3,
    Wake = 4,
    /// Comes before `Panic`. The id is the line, and the text is the file.
    PanicPlace = 5,
    Panic = 6,
}
