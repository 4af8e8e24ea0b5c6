//! The inspector's files, built into the binary.

macro_rules! embed {
    ($($name:literal,)*) => {
        &[$(($name, include_str!(concat!("../../../inspector/", $name))),)*]
    };
}

const FILES: &[(&str, &str)] = embed![
    "dom.js",
    "form/draft.js",
    "form/editor.js",
    "form/fields.js",
    "form/inputs.js",
    "form/shape.js",
    "index.html",
    "json.js",
    "main.js",
    "memory.js",
    "reload.js",
    "run/bindings.js",
    "run/history.js",
    "run/local.js",
    "run/outcome.js",
    "run/remote.js",
    "run/runner.js",
    "run/runners.js",
    "secrets.js",
    "status.js",
    "style.css",
    "view/dialogs.js",
    "view/header.js",
    "view/history.js",
    "view/navigation.js",
    "view/result.js",
    "view/server.js",
    "view/state.js",
    "view/tool.js",
];

pub fn find(name: &str) -> Option<&'static str> {
    FILES.iter().find(|(file, _)| *file == name).map(|(_, text)| *text)
}
