use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use rusqlite::{Connection, TransactionBehavior};
use tokio::task::spawn_blocking;
use webmcp_tool::http::Refusal;

/// All the app's state. Several servers can open the same file.
#[derive(Clone)]
pub struct Database(Arc<Mutex<Connection>>);

impl Database {
    /// Gives a new file its tables and some sample reviews.
    pub fn open(path: impl AsRef<Path>) -> rusqlite::Result<Self> {
        let mut connection = Connection::open(path)?;
        let setup = connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
        if !setup.table_exists(None, "contexts")? {
            setup.execute_batch(include_str!("schema.sql"))?;
        }
        setup.commit()?;
        Ok(Self(Arc::new(Mutex::new(connection))))
    }

    /// For providers and hooks. Unlike tools, they run on tokio's own threads and must not block.
    pub(crate) async fn run<T: Send + 'static>(
        &self,
        query: impl FnOnce(&Connection) -> rusqlite::Result<T> + Send + 'static,
    ) -> Result<T, Refusal> {
        let database = self.clone();
        Ok(spawn_blocking(move || query(&database.connection())).await??)
    }

    pub(crate) fn connection(&self) -> MutexGuard<'_, Connection> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A tool's failure. Callers read the first two. The server logs the last, and gives only a reference to it.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("This review has no comment {0:?}.")]
    NoSuchComment(String),
    #[error("There is no such context.")]
    NoSuchContext,
    #[error(transparent)]
    Database(#[from] rusqlite::Error),
}
