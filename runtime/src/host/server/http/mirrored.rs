//! Holds the headers that repeat parts of a call to its body, since a gateway may act on them alone.
//!
//! 2026-07-28 requires them. An earlier revision need not send them, but they must not lie.

use std::borrow::Cow;

use axum::http::header::{GetAll, HeaderMap, HeaderName, HeaderValue};
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use webmcp_tool_core::json::{Document, OWN_DEPTH, shorten};

use crate::host::server::mcp::call::McpCall;
use crate::host::server::served::Served;

const METHOD: HeaderName = HeaderName::from_static("mcp-method");
const NAME: HeaderName = HeaderName::from_static("mcp-name");

pub(super) async fn check(
    headers: &HeaderMap,
    call: &McpCall,
    served: &Served,
) -> Result<(), String> {
    let is_required = call.client.is_modern();
    let compare =
        |name: &str, values: GetAll<'_, HeaderValue>, expected: Option<&str>, is_number: bool| {
            // `42.0` is the integer 42.
            let is_zeros =
                |fraction: &str| !fraction.is_empty() && fraction.bytes().all(|it| it == b'0');
            let whole = |text: &'_ str| match text.split_once('.') {
                Some((whole, fraction)) if is_number && is_zeros(fraction) => whole.len(),
                _ => text.len(),
            };
            match (value(values, name)?, expected) {
                (None, Some(_)) if is_required => Err(format!("The {name} header is missing.")),
                (None, _) => Ok(()),
                (Some(given), Some(expected))
                    if given[..whole(&given)] == expected[..whole(expected)] =>
                {
                    Ok(())
                }
                (Some(given), _) => Err(format!(
                    "The {name} header, {:?}, does not match the body.",
                    shorten(&given, 200)
                )),
            }
        };
    compare("Mcp-Method", headers.get_all(METHOD), Some("tools/call"), false)?;
    compare("Mcp-Name", headers.get_all(NAME), Some(&call.name), false)?;

    let mirrored = served.forms_of(&call.name).map_or(&[][..], |(_, tool)| &tool.mirrored);
    let Some(tool) = (!mirrored.is_empty()).then(|| served.tool(&call.name).ok()).flatten() else {
        return Ok(());
    };
    // An argument may have come under an alias, or inside a string of JSON.
    let checked = Box::pin(tool.check(call.arguments.clone())).await.unwrap_or_default();
    let documents = [&call.arguments, &checked].map(|json| Document::parse(json, OWN_DEPTH).ok());
    mirrored.iter().try_for_each(|(path, name)| {
        let found = documents.iter().flatten().find_map(|document| scalar_at(document, path));
        let is_number = found.as_ref().is_some_and(|(_, is_number)| *is_number);
        let name = format!("Mcp-Param-{name}");
        compare(&name, headers.get_all(&name), found.as_ref().map(|(text, _)| &**text), is_number)
    })
}

/// As a header would hold it, and whether it is no string.
fn scalar_at(document: &Document<'_>, path: &[&str]) -> Option<(String, bool)> {
    let at = path.iter().try_fold(document.resolve(0), |at, key| {
        document
            .children(at)
            .find(|&(name, value)| name != value && document.key(name) == *key)
            .map(|it| it.1)
    })?;
    match document.text(at) {
        Some(text) => Some((text.to_owned(), false)),
        None if document.token(at).is_container() => None,
        None => Some((document.json_at(at), true)).filter(|(json, _)| json != "null"),
    }
}

fn value<'h>(values: GetAll<'h, HeaderValue>, name: &str) -> Result<Option<Cow<'h, str>>, String> {
    let mut values = values.iter();
    let Some(value) = values.next() else { return Ok(None) };
    let malformed = || format!("The {name} header is repeated or malformed.");
    let text = value.to_str().ok().filter(|_| values.next().is_none()).ok_or_else(malformed)?;
    match text.strip_prefix("=?base64?").and_then(|rest| rest.strip_suffix("?=")) {
        Some(base64) => {
            let decoded =
                STANDARD.decode(base64).ok().and_then(|bytes| String::from_utf8(bytes).ok());
            Ok(Some(decoded.ok_or_else(malformed)?.into()))
        }
        None => Ok(Some(text.into())),
    }
}
