//! Which file of the static folder a URL may have.

use std::path::{Component, Path, PathBuf};

use percent_encoding::percent_decode_str;

/// The file or folder at `url_path`, unless it is hidden or, by a link, outside `root`.
pub fn find(root: &Path, url_path: &str) -> Option<PathBuf> {
    let decoded = percent_decode_str(url_path.strip_prefix('/')?).decode_utf8().ok()?;
    let mut relative = PathBuf::from(&*decoded);
    if url_path.ends_with('/') {
        relative.push("index.html");
    }
    if !is_public(&relative) {
        return None;
    }
    let root = root.canonicalize().ok()?;
    let found = root.join(relative).canonicalize().ok()?;
    is_public(found.strip_prefix(root).ok()?).then_some(found)
}

/// No dotfile, `..`, root or drive.
fn is_public(path: &Path) -> bool {
    path.components().all(|part| match part {
        Component::Normal(name) => !name.as_encoded_bytes().starts_with(b"."),
        _ => false,
    })
}
