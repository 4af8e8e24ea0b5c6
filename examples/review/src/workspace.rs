//! What only the page's own controls do. The page calls these tools and never registers them.

use std::time::Duration;

use rusqlite::OptionalExtension as _;
use schemars::JsonSchema;
use serde::Serialize;
use webmcp_tool::{Provided, toolset, webmcp_tool};

use crate::accounts::Account;
use crate::database::{Database, Error};

#[derive(Serialize, JsonSchema)]
pub struct ContextSummary {
    id: String,
    title: String,
    comments_on: bool,
    open_comments: u32,
}

/// Gives the name and the scopes of the person who is signed in.
#[webmcp_tool(read_only, scopes = [])]
pub fn get_account(account: Provided<Account>) -> Account {
    Account::clone(&account)
}

/// Lists the changes under review.
#[webmcp_tool(read_only, scopes = ["comments:read"])]
pub fn list_contexts(database: Provided<Database>) -> Result<Vec<ContextSummary>, Error> {
    let query = "SELECT id, title, comments_on,
                 (SELECT count(*) FROM comments WHERE context = contexts.id AND NOT resolved)
                 FROM contexts ORDER BY rowid";
    let summarise = |row: &rusqlite::Row| {
        let (id, title, comments_on, open_comments) = row.try_into()?;
        Ok(ContextSummary { id, title, comments_on, open_comments })
    };
    Ok(database.connection().prepare(query)?.query_map([], summarise)?.collect::<Result<_, _>>()?)
}

/// Switches a context's review comments on or off.
#[webmcp_tool(idempotent, destructive = false, scopes = ["comments:write"])]
pub fn switch_comments(
    database: Provided<Database>,
    /// The context's `id`.
    context: String,
    /// Whether people and agents get the comments.
    on: bool,
) -> Result<(), Error> {
    let update = "UPDATE contexts SET comments_on = ? WHERE id = ?";
    match database.connection().execute(update, (on, context))? {
        0 => Err(Error::NoSuchContext),
        _ => Ok(()),
    }
}

/// Adds a comment in the name of the person who is signed in, and returns its id.
#[webmcp_tool(destructive = false, scopes = ["comments:write"])]
pub fn add_comment(
    account: Provided<Account>,
    database: Provided<Database>,
    /// The context's `id`.
    context: String,
    /// The path of the file that the comment is about.
    #[schemars(length(min = 1, max = 200))]
    file: String,
    /// The line that it is about.
    #[schemars(range(min = 1))]
    line: u32,
    /// What it says.
    #[schemars(length(min = 1, max = 2000))]
    text: String,
    /// An id for it. A call that repeats one adds nothing, so it is safe to send again.
    #[schemars(pattern("^c-[0-9a-f]{16}$"))]
    id: Option<String>,
) -> Result<String, Error> {
    let insert = "INSERT INTO comments (id, context, author, file, line, text)
                  SELECT coalesce(?, 'c-' || lower(hex(randomblob(8)))), id, ?, ?, ?, ?
                  FROM contexts WHERE id = ?
                  ON CONFLICT DO UPDATE SET id = id RETURNING id";
    let connection = database.connection();
    let values = (id, &account.name, file, line, text, context);
    let id = connection.query_one(insert, values, |row| row.get(0));
    id.optional()?.ok_or(Error::NoSuchContext)
}

/// Returns the database's revision once it is not `seen`, or after twenty seconds.
#[webmcp_tool(read_only, scopes = ["comments:read"])]
pub async fn wait_for_change(
    database: Provided<Database>,
    /// The revision that this tool last returned.
    seen: Option<u32>,
) -> Result<u32, Error> {
    let revision =
        || database.connection().query_one("SELECT * FROM revision", [], |row| row.get(0));
    // Another server may make the change, and SQLite does not announce those.
    for _ in 0..200 {
        if Some(revision()?) != seen {
            break;
        }
        tokio::time::sleep(Duration::from_millis(100)).await;
    }
    Ok(revision()?)
}

toolset! {
    /// The page's own controls.
    pub Workspace with Account, Database {
        get_account, list_contexts, switch_comments, add_comment, wait_for_change
    }
}
