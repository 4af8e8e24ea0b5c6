//! What runs around every call, from the page and over MCP.

use axum::http::StatusCode;
use axum::http::header::RETRY_AFTER;
use webmcp_tool::ToolError;
use webmcp_tool::http::{Next, Output, Refusal, ToolCall};

use crate::{Account, Database};

const RECORD: &str =
    "INSERT INTO audit (account, tool, arguments, outcome, error) VALUES (?, ?, ?, ?, ?)";

/// An account's minute starts with its first call. Gives its calls, and the seconds that are left.
const COUNT: &str = "INSERT INTO usage VALUES (?, 1, unixepoch() + 60) ON CONFLICT DO UPDATE SET
                         calls = iif(ends > unixepoch(), calls + 1, 1),
                         ends = iif(ends > unixepoch(), ends, excluded.ends)
                     RETURNING calls, ends - unixepoch()";

/// Records each write, failure and refusal. Reads that succeed are left out, since the page polls.
pub async fn audit(call: ToolCall, next: Next) -> Result<Output, ToolError> {
    let outcome = next.run().await;
    let error = outcome.as_ref().err();
    if error.is_some() || !call.is_read_only() {
        let (account, database) = (call.provided::<Account>(), call.provided::<Database>());
        let ended = error.map_or("ok", |error| error.kind().as_str());
        let (tool, arguments) = (call.tool().to_owned(), call.arguments().map(String::from));
        let row = (account.name.clone(), tool, arguments, ended, error.map(ToolError::to_string));
        database.run(|db| db.execute(RECORD, row)).await?;
    }
    outcome
}

/// Counts in the database, so that replicas share one allowance.
pub async fn limit(per_minute: u32, call: ToolCall, next: Next) -> Result<Output, ToolError> {
    let (account, database) = (call.provided::<Account>(), call.provided::<Database>());
    let (calls, wait): (u32, u32) =
        database.run(move |db| db.query_one(COUNT, [&account.name], |row| row.try_into())).await?;
    if calls > per_minute {
        let message = format!("Too many calls. Try again in {wait} seconds.");
        let refusal = Refusal::new(StatusCode::TOO_MANY_REQUESTS, message);
        return Err(refusal.with_header(RETRY_AFTER, wait.into()).into());
    }
    next.run().await
}
