//! Every file of ours says so itself, which holds through merges, copies and partial commits as no
//! list would. A script also says its own path, so a copy under another name is the user's.

use crate::emit::bindings::WASM;
use crate::emit::manifest::{self, GENERATOR};
use crate::emit::signature::{is_script, signature};
use crate::emit::typescript::exported;
use crate::emit::{module, wasm};

pub fn could_be_ours(name: &str) -> bool {
    is_script(name) || [WASM, manifest::FILE, manifest::STRICT_FILE, exported::FILE].contains(&name)
}

/// A file that was cut short may have lost its signature, but has nothing that `new` lacks.
pub fn may_replace(name: &str, old: &[u8], new: &[u8]) -> bool {
    // Every module starts as the empty one does.
    is_ours(name, old) || new.starts_with(old) && old != wasm::PREAMBLE
}

pub fn is_ours(name: &str, contents: &[u8]) -> bool {
    let says = |words: String| memchr::memmem::find(contents, words.as_bytes()).is_some();
    match name {
        WASM => module::is_ours(contents),
        manifest::FILE | manifest::STRICT_FILE | exported::FILE => says(format!("\"{GENERATOR}\"")),
        _ => says(signature(name)),
    }
}
