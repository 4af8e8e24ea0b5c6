//! What the host supplies for one request.

use std::ops::Deref;
use std::sync::Arc;

/// A value that the host supplies per request: a pool, the user, a route's id.
///
/// It is never in the schema, so an agent can neither see nor set it. Name its type after `with`
/// in [`toolset!`](crate::toolset).
///
/// ```
/// use webmcp_tool::{Provided, toolset, webmcp_tool};
///
/// pub struct User {
///     name: String,
/// }
///
/// /// Says who is signed in.
/// #[webmcp_tool(read_only)]
/// pub fn who_am_i(user: Provided<User>) -> String {
///     user.name.clone()
/// }
///
/// toolset!(pub Account with User { who_am_i });
///
/// assert_eq!(who_am_i(Provided::new(User { name: "Ada".into() })), "Ada");
/// ```
///
/// The value comes from [`Endpoints::providing`](crate::http::Endpoints::providing),
/// [`Server::providing`](crate::mcp::Server::providing) or
/// [`page::register_with`](crate::page::register_with), and in a test from
/// [`Toolset::call_with`](crate::Toolset::call_with).
#[derive(Debug, Default)]
pub struct Provided<T>(Arc<T>);

impl<T> Provided<T> {
    /// Wraps `value`, for calling a tool as an ordinary function.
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
