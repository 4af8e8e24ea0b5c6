//! The page's JavaScript, which `cargo webmcp` copies into the bindings, and a server into views.

macro_rules! sources {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../js/", $name)))),*]
    };
}

/// Names and contents of the files that all bindings hold.
pub const FILES: &[(&str, &str)] = sources![
    "app-types.d.ts",
    "app.js",
    "bindgen.js",
    "bytes.js",
    "call.js",
    "choices.js",
    "connections.js",
    "dialog.js",
    "dispatch.js",
    "fields.js",
    "fill.js",
    "form.d.ts",
    "form.js",
    "handle.js",
    "handler.js",
    "host.js",
    "instance.js",
    "journal.js",
    "portable.js",
    "questions.js",
    "reuse.js",
    "spawn.js",
    "state.js",
    "submits.js",
    "task.js",
    "vite.d.ts",
    "vite.js",
    "wasm.js",
    "watch.js",
    "scheduler.js",
    "register.js",
    "remote.js",
    "worker-main.js",
    "types.d.ts",
    "worker-client.js",
];

/// What the bindings in a view are made of, starting with their entry.
pub fn for_views() -> Vec<(&'static str, &'static str)> {
    [sources!["view.js"], FILES].concat()
}

/// The files that need React.
pub const REACT_FILES: &[(&str, &str)] = sources!["react.d.ts", "react.js"];

/// The files that make an npm package an MCP server.
pub const SERVER_FILES: &[(&str, &str)] = sources![
    "mcp/call.js",
    "mcp/confirm.js",
    "mcp/fetch.js",
    "mcp/guard.js",
    "mcp/message.js",
    "mcp/reply.js",
    "mcp/server.js",
    "mcp/stdio.js",
    "mcp/types.d.ts",
];

/// Stands in for the types of a crate's own exports until they are known.
pub const EXPORTS_STUB: &str = include_str!("../../js/exports.d.ts");
