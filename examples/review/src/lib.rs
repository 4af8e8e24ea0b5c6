//! A code-review app. Its tools need SQLite, so they run on the server and the page calls them.

mod comments;
mod database;
mod workspace;

pub use comments::{Context, Review};
pub use database::Database;
pub use workspace::Workspace;
