//! The tools that agents get, in the page and over MCP.

use rusqlite::{Connection, OptionalExtension as _, Row};
use schemars::JsonSchema;
use serde::Serialize;
use webmcp_tool::{Provided, Untrusted, View, toolset, webmcp_tool};

use crate::accounts::Account;
use crate::database::{Database, Error};

/// The change under review. It comes from the URL, so an agent cannot choose another.
#[derive(Clone)]
pub struct Context {
    id: String,
    pub comments_on: bool,
}

impl Context {
    pub fn find(connection: &Connection, id: String) -> rusqlite::Result<Option<Self>> {
        let query = "SELECT comments_on FROM contexts WHERE id = ?";
        let found = connection.query_one(query, [&id], |row| row.get(0)).optional()?;
        Ok(found.map(|comments_on| Self { id, comments_on }))
    }
}

/// A remark on one line of the change.
#[derive(Serialize, JsonSchema)]
pub struct Comment {
    id: String,
    author: Untrusted<String>,
    file: Untrusted<String>,
    line: u32,
    text: Untrusted<String>,
    resolved: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct Comments {
    comments: Vec<Comment>,
}

/// Resolving tells the agent nothing that someone else wrote.
#[derive(Serialize, JsonSchema)]
pub struct Resolution {
    comment_id: String,
    resolved: bool,
}

impl Comment {
    fn from_row(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            id: row.get("id")?,
            author: Untrusted(row.get("author")?),
            file: Untrusted(row.get("file")?),
            line: row.get("line")?,
            text: Untrusted(row.get("text")?),
            resolved: row.get("resolved")?,
        })
    }
}

const COMMENTS: View = View::new(include_str!("../view/comments.html"))
    .script(include_str!("../view/comments.js"))
    .prefers_border(true);

/// Lists the review comments on this change, oldest first.
#[webmcp_tool(
    read_only,
    destructive = false,
    open_world = false,
    title = "Get review comments",
    view = COMMENTS,
    scopes = ["comments:read"]
)]
pub fn get_review_comments(
    database: Provided<Database>,
    context: Provided<Context>,
    /// Whether to list the comments that are already resolved too.
    #[serde(default)]
    include_resolved: bool,
) -> Result<Comments, Error> {
    let comments = database
        .connection()
        .prepare("SELECT * FROM comments WHERE context = ? AND (? OR NOT resolved) ORDER BY rowid")?
        .query_map((&context.id, include_resolved), Comment::from_row)?
        .collect::<Result<_, _>>()?;
    Ok(Comments { comments })
}

/// Marks a review comment as resolved, once what it asks for has been done.
#[webmcp_tool(
    read_only = false,
    idempotent,
    destructive = false,
    open_world = false,
    title = "Resolve review comment",
    scopes = ["comments:write"]
)]
pub fn resolve_review_comment(
    database: Provided<Database>,
    context: Provided<Context>,
    /// The comment's `id`, from `get_review_comments`.
    #[schemars(length(min = 1, max = 64))]
    comment_id: String,
) -> Result<Resolution, Error> {
    let update = "UPDATE comments SET resolved = 1 WHERE context = ? AND id = ?";
    match database.connection().execute(update, (&context.id, &comment_id))? {
        0 => Err(Error::NoSuchComment(comment_id)),
        _ => Ok(Resolution { comment_id, resolved: true }),
    }
}

/// Deletes a review comment for good. To mark one as done, use `resolve_review_comment`.
#[webmcp_tool(
    confirm,
    read_only = false,
    destructive,
    open_world = false,
    title = "Delete review comment",
    scopes = ["comments:write"]
)]
pub fn delete_review_comment(
    database: Provided<Database>,
    context: Provided<Context>,
    /// The comment's `id`, from `get_review_comments`.
    #[schemars(length(min = 1, max = 64))]
    comment_id: String,
) -> Result<(), Error> {
    let delete = "DELETE FROM comments WHERE context = ? AND id = ?";
    match database.connection().execute(delete, (&context.id, &comment_id))? {
        0 => Err(Error::NoSuchComment(comment_id)),
        _ => Ok(()),
    }
}

toolset! {
    /// Reads, resolves and deletes the review comments on one change.
    pub Review with Account, Database, Context {
        get_review_comments, resolve_review_comment, delete_review_comment
    }
}
