//! Tells the errors that a tool's author worded from those of other libraries.
//!
//! Where it cannot tell, the error counts as another library's, and a server hides it.

use super::failure::Worded;
#[cfg(any(not(target_family = "wasm"), feature = "npm"))]
use crate::api::error::Sharing;

/// What the macro found out about a tool's crate and its error type.
#[derive(Clone, Copy)]
pub struct Authorship {
    /// The crate that declares the error, if it is the tool's own or a path dependency.
    pub crates: &'static [&'static str],
    /// Each way in which it holds another library's error: how its `Debug` form or its discriminant
    /// then begins, and how many causes away that error is. If all of those causes have the error's
    /// own text, the text is the other library's.
    pub wrappers: &'static [(&'static str, usize)],
}

/// In a page nothing is hidden, and the names stay out of the download.
const IS_NEEDED: bool = cfg!(any(not(target_family = "wasm"), feature = "npm"));

impl Authorship {
    #[inline(always)]
    pub(super) fn declares<E>(self) -> bool {
        !IS_NEEDED || self.crates.contains(&crate_of(std::any::type_name::<E>()))
    }

    #[inline(always)]
    pub(super) fn passes_on(self, _error: &Worded) -> bool {
        #[cfg(any(not(target_family = "wasm"), feature = "npm"))]
        return self.wrappers.iter().any(|&(form, causes)| {
            causes <= _error.echoes && _error.forms.iter().any(|it| it.starts_with(form))
        });
        #[cfg(all(target_family = "wasm", not(feature = "npm")))]
        false
    }
}

/// Looks through references and smart pointers.
fn crate_of(mut type_name: &str) -> &str {
    loop {
        type_name = type_name.trim_start_matches('&');
        match type_name.split_once('<') {
            Some((outer, inner)) if outer.starts_with("alloc::") => type_name = inner,
            _ => return type_name.split("::").next().unwrap_or_default(),
        }
    }
}

#[cfg(any(not(target_family = "wasm"), feature = "npm"))]
impl Worded {
    pub(super) fn sharing(&self, is_for_agents: bool) -> Sharing {
        let text = match &self.inner {
            // It came from a call that the tool made, and may quote a hidden error.
            Some(inner) if matches!(inner.sharing, Sharing::Only(_) | Sharing::Nothing) => {
                return inner.sharing.clone();
            }
            _ if is_for_agents => &self.whole[..self.own_len],
            Some(inner) => inner.message(),
            None => return Sharing::Nothing,
        };
        if text == self.whole { Sharing::All } else { Sharing::Only(text.to_owned()) }
    }
}
