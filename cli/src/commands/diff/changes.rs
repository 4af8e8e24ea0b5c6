//! What changed between two manifests, tool by tool.

use std::collections::{BTreeSet, HashMap, HashSet};

use anyhow::{Result, bail};
use serde::Serialize;
use serde_json::Value;
use webmcp_tool_core::schema::{View, read_advertised};

use super::inclusion::gaps;
use crate::emit::manifest::{Manifest, Member, ToolsetEntry};

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Change {
    pub breaking: bool,
    pub kind: Kind,
    pub tool: String,
    pub message: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Kind {
    Removed,
    Added,
    Input,
    Output,
    Error,
    Hint,
    Confirm,
    Scope,
    Text,
    View,
}

/// Damage inside a stored schema would otherwise read as "anything goes".
pub fn find_damage(manifest: &Manifest) -> Result<()> {
    let members = manifest.toolsets.iter().flat_map(|it| &it.tools);
    for Member { name, error_schema, .. } in members.clone() {
        if let Some(Err(problems)) =
            error_schema.as_ref().map(|it| read_advertised(it, View::Output))
        {
            bail!("the `errorSchema` of `{name}` has {}", problems[0].message);
        }
    }
    for tool in manifest.tools.iter().chain(members.filter_map(|it| it.definition.as_ref())) {
        for (keyword, view) in [("inputSchema", View::Input), ("outputSchema", View::Output)] {
            if let Some(Err(problems)) =
                tool.get(keyword).filter(|it| !it.is_null()).map(|it| read_advertised(it, view))
            {
                bail!("the `{keyword}` of `{}` has {}", name_of(tool), problems[0].message);
            }
        }
    }
    Ok(())
}

/// Neither manifest has damage.
pub fn between(old: &Manifest, new: &Manifest) -> Vec<Change> {
    let mut changes = Changes::default();
    let successor = |old: &ToolsetEntry| new.toolsets.iter().find(|it| it.name == old.name);
    let everywhere = by_name(&new.tools);
    let mut compared = HashSet::new();
    for toolset in &old.toolsets {
        // The tools of a renamed toolset are still there for agents.
        let successor = successor(toolset);
        let own = successor.map(|it| by_name(new.tools_of(it)));
        for tool in old.tools_of(toolset) {
            let name = name_of(tool);
            compared.insert(name);
            match own.as_ref().unwrap_or(&everywhere).get(name) {
                None if everywhere.contains_key(name) => {
                    let message = format!("is no longer in the toolset `{}`", toolset.name);
                    changes.add(true, Kind::Removed, tool, message);
                }
                current => changes.compare(tool, current.copied()),
            }
        }
        let members: HashMap<_, _> = toolset.tools.iter().map(|it| (&it.name, it)).collect();
        let candidates = successor.map_or(&new.toolsets[..], std::slice::from_ref);
        for member in candidates.iter().flat_map(|it| &it.tools) {
            if let Some(old) = members.get(&member.name) {
                changes.compare_members(everywhere[&*member.name], old, member);
            }
        }
    }
    for tool in old.tools.iter().filter(|tool| !compared.contains(name_of(tool))) {
        changes.compare(tool, everywhere.get(name_of(tool)).copied());
    }
    let known = by_name(&old.tools);
    for tool in new.tools.iter().filter(|tool| !known.contains_key(name_of(tool))) {
        changes.add(false, Kind::Added, tool, "is a new tool");
    }
    changes.list.sort_by_key(|change| !change.breaking);
    changes.list
}

/// A tool that is in several toolsets is reported once.
#[derive(Default)]
struct Changes {
    list: Vec<Change>,
    seen: HashSet<Change>,
}

impl Changes {
    fn add(&mut self, breaking: bool, kind: Kind, tool: &Value, message: impl Into<String>) {
        let change =
            Change { breaking, kind, tool: name_of(tool).to_owned(), message: message.into() };
        if self.seen.insert(change.clone()) {
            self.list.push(change);
        }
    }

    fn compare(&mut self, old: &Value, new: Option<&Value>) {
        let Some(new) = new else {
            return self.add(true, Kind::Removed, old, "the tool was removed or renamed");
        };
        self.schemas(old, new, View::Input);
        self.schemas(old, new, View::Output);
        let hints = [old, new].into_iter().filter_map(|it| it["annotations"].as_object()).flatten();
        for hint in hints.map(|it| it.0).filter(|it| *it != "title").collect::<BTreeSet<_>>() {
            let [was, is] = [old, new].map(|tool| &tool["annotations"][hint]);
            if hint == "readOnlyHint" && was == true && is != true {
                self.add(true, Kind::Hint, old, "is no longer read-only");
            } else if was != is {
                let is = if is.is_null() { "unset".to_owned() } else { is.to_string() };
                self.add(false, Kind::Hint, old, format!("`{hint}` is now {is}"));
            }
        }
        self.views(old, new);
        for text in ["title", "description"].into_iter().filter(|it| old[it] != new[it]) {
            self.add(false, Kind::Text, old, format!("has a new {text}"));
        }
    }

    fn views(&mut self, old: &Value, new: &Value) {
        let [was, is] = [old, new].map(|tool| &tool["_meta"]["ui"]);
        for (caller, callers) in [("model", "models"), ("app", "views")] {
            let is_open = |ui: &Value| {
                ui["visibility"].as_array().is_none_or(|all| all.iter().any(|it| it == caller))
            };
            if is_open(was) != is_open(is) {
                let now = if is_open(is) { "now" } else { "no longer" };
                self.add(is_open(was), Kind::View, old, format!("is {now} offered to {callers}"));
            }
        }
        let message = match [was, is].map(|ui| ui["resourceUri"].as_str()) {
            [was, is] if was == is => return,
            [None, _] => "now has a view",
            [_, None] => "no longer has a view",
            _ => "has another view",
        };
        self.add(false, Kind::View, old, message);
    }

    fn compare_members(&mut self, tool: &Value, old: &Member, new: &Member) {
        if new.confirm && !old.confirm {
            let message = "now needs confirmation, so it is refused where nobody can be asked";
            self.add(true, Kind::Confirm, tool, message);
        }
        let [was, is] = [old, new].map(|it| it.scopes.as_deref().unwrap_or_default());
        for scope in is.iter().filter(|it| !was.contains(it)) {
            self.add(true, Kind::Scope, tool, format!("now needs the scope `{scope}`"));
        }
        for scope in was.iter().filter(|it| !is.contains(it)) {
            self.add(false, Kind::Scope, tool, format!("no longer needs the scope `{scope}`"));
        }
        match (&old.error_schema, &new.error_schema) {
            (was, is) if was == is => {}
            (Some(was), Some(is)) => {
                let gaps = gaps(is, was, View::Output);
                for gap in &gaps {
                    self.add(true, Kind::Error, tool, gap.explain("error", View::Output));
                }
                if gaps.is_empty() {
                    self.add(
                        false,
                        Kind::Error,
                        tool,
                        "its error changed in a way that callers can ignore",
                    );
                }
            }
            (Some(_), None) => self.add(true, Kind::Error, tool, "its error no longer has `data`"),
            (None, _) => self.add(false, Kind::Error, tool, "its error now has `data`"),
        }
    }

    fn schemas(&mut self, old: &Value, new: &Value, view: View) {
        let (kind, keyword, sender, taker) = match view {
            View::Input => (Kind::Input, "inputSchema", old, new),
            View::Output => (Kind::Output, "outputSchema", new, old),
        };
        let (sent, taken) = (&sender[keyword], &taker[keyword]);
        if sent == taken {
            return;
        }
        if sent.is_null() {
            return self.add(true, kind, old, "no longer has a structured output");
        }
        if taken.is_null() {
            return self.add(true, kind, old, "now gives an object, where it gave plain content");
        }
        let gaps = gaps(sent, taken, view);
        for gap in &gaps {
            self.add(true, kind, old, gap.explain(keyword.trim_end_matches("Schema"), view));
        }
        if gaps.is_empty() {
            self.add(
                false,
                kind,
                old,
                format!("`{keyword}` changed in a way that callers can ignore"),
            );
        }
    }
}

fn by_name<'a>(tools: impl IntoIterator<Item = &'a Value>) -> HashMap<&'a str, &'a Value> {
    tools.into_iter().map(|tool| (name_of(tool), tool)).collect()
}

fn name_of(tool: &Value) -> &str {
    tool["name"].as_str().unwrap_or_default()
}
