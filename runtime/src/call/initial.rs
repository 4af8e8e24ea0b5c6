//! Makes a state from JSON that the page gives, which is checked as a tool's arguments are.

use webmcp_tool_core::check::{Extras, Schema, push_fault, push_serde_error};
use webmcp_tool_core::decoding::Decoding;
use webmcp_tool_core::json::{Document, OWN_DEPTH};

use super::encode::Integers;
use super::erased::{Built, JsonForm};

pub(crate) fn from_json(form: JsonForm, schema: Option<Schema<'_>>, json: &str) -> Built {
    let mut document =
        Document::parse(json, OWN_DEPTH).map_err(|_| "\n- not JSON, or nested too deeply")?;
    match schema {
        Some(schema) => checked(form, schema, &mut document),
        None => without_schema(form, &document),
    }
}

fn checked(form: JsonForm, schema: Schema<'_>, document: &mut Document<'_>) -> Built {
    let (checked, mut decoding) =
        (schema.check_input(document, OWN_DEPTH, Extras::ALL)?, Decoding::default());
    let state = (form.restore)(document, &mut decoding);
    let rehearse = &mut |document: Document<'_>| {
        let mut decoding = Decoding::default();
        (form.restore)(&document, &mut decoding);
        decoding
    };
    checked.audit(document, &decoding, rehearse).map_err(|refusal| refusal.faults)?;
    state.ok_or_else(String::new)
}

/// Here only the state itself can tell what was lost, by what it writes back.
fn without_schema(form: JsonForm, document: &Document<'_>) -> Built {
    let (mut decoding, mut faults) = (Decoding::default(), String::new());
    let state = (form.restore)(document, &mut decoding);
    if let Some(error) = &decoding.failure {
        push_serde_error(&mut faults, document, error.at.unwrap_or(0), error);
    }
    if let Some(state) = state.as_deref() {
        let written = |integers| (form.save)(state, integers)?.ok();
        if let Some(at) =
            document.find_unsafe_integer(0).filter(|_| written(Integers::Safe).is_none())
        {
            let why = "JavaScript may have rounded this integer. Use `webmcp_tool::AsString<_>`";
            push_fault(&mut faults, &document.path_to(at), why);
        }
        let json =
            decoding.ignored.first().and_then(|_| written(Integers::Wide)).unwrap_or_default();
        let is_written =
            |key: String| json.as_bytes().windows(key.len()).any(|it| it == key.as_bytes());
        decoding.ignored.dedup_by_key(|at| document.key(*at - 1));
        if let Some(&at) =
            decoding.ignored.iter().find(|&&at| !is_written(document.json_at(at - 1) + ":"))
        {
            push_fault(&mut faults, &document.path_to(at), "unknown key");
        }
    }
    state.filter(|_| faults.is_empty()).ok_or(faults)
}
