//! A state that lives in an object of a `#[wasm_bindgen]` class, which JavaScript owns.

use std::fmt::{self, Debug};
use std::ops::{Deref, DerefMut};
use std::sync::Arc;

/// Where a state's value is.
pub enum Place<S> {
    /// Others hold it too while it is lent.
    Own(Arc<S>),
    Object(Object<S>),
    /// JavaScript has freed the object, or no longer says when it does.
    Gone,
}

/// Borrows as wasm-bindgen's own exports do, so that each sees the other's borrows.
#[allow(missing_docs, reason = "only `__private` exports it")]
pub struct Object<S> {
    pub address: u32,
    pub read: fn(u32) -> Box<dyn Deref<Target = S>>,
    pub write: fn(u32) -> Box<dyn DerefMut<Target = S>>,
}

impl<S> Place<S> {
    pub(super) fn is_lent(&self) -> bool {
        matches!(self, Self::Own(state) if Arc::strong_count(state) > 1)
    }

    pub(super) fn object(&self) -> Option<&Object<S>> {
        if let Self::Object(object) = self { Some(object) } else { None }
    }
}

#[cold]
pub(super) fn gone() -> ! {
    panic!("The tools' object has been freed.")
}

impl<S: Default> Default for Place<S> {
    fn default() -> Self {
        Self::Own(Arc::default())
    }
}

impl<S: Debug> Debug for Place<S> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Own(state) => state.fmt(formatter),
            _ => formatter.write_str("an object of the page's"),
        }
    }
}
