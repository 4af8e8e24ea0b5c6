//! What the host supplies for one request.

use std::ops::Deref;
use std::sync::Arc;

/// A value that the host supplies per request: a pool, the user, a route's id.
///
/// It is never in the schema, so an agent can neither see nor set it. Name its type after `with`
/// in [`toolset!`](crate::toolset).
#[derive(Debug, Default)]
pub struct Provided<T>(Arc<T>);

impl<T> Provided<T> {
    /// For calling a tool as an ordinary function.
    pub fn new(value: T) -> Self {
        Self(Arc::new(value))
    }
}

impl<T> From<T> for Provided<T> {
    fn from(value: T) -> Self {
        Self::new(value)
    }
}

impl<T> Clone for Provided<T> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<T> Deref for Provided<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}
