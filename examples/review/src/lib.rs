//! A code-review app. Its tools need SQLite, so they run on the server and the page calls them.

mod accounts;
mod comments;
mod database;
mod hooks;
mod server;
mod workspace;

pub use accounts::{Account, Tokens};
pub use comments::{Context, Review};
pub use database::Database;
pub use server::{App, serve};
pub use workspace::Workspace;
