//! The inspector's files, built into the binary.

macro_rules! embed {
    ($($name:literal,)*) => {
        &[$(($name, include_str!(concat!("../../../inspector/", $name))),)*]
    };
}

const FILES: &[(&str, &str)] = embed![
    "dialogs.js",
    "dom.js",
    "editor.js",
    "fields.js",
    "history.js",
    "index.html",
    "main.js",
    "memory.js",
    "navigation.js",
    "reload.js",
    "runner.js",
    "schema.js",
    "state-view.js",
    "status.js",
    "style.css",
    "tool-view.js",
];

pub fn find(name: &str) -> Option<&'static str> {
    FILES.iter().find(|(file, _)| *file == name).map(|(_, text)| *text)
}
