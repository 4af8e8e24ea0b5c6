//! What the server has to show at this moment.

use std::path::PathBuf;
use std::sync::Arc;

use serde_json::{Value, json};
use webmcp_tool_core::schema::Shape;

use super::forms::Forms;
use super::relay::Upstream;
use super::scope::hash;
use crate::cargo::project::Project;
use crate::emit::Files;
use crate::model::{Tool, Toolset};
use crate::output::Built;

#[derive(Clone, Default)]
pub struct Site {
    /// The last one that succeeded.
    pub build: Arc<Build>,
    /// Why the newest one did not.
    pub error: Option<String>,
    pub is_building: bool,
    pub static_dir: Option<PathBuf>,
    pub static_version: u64,
    pub upstream: Option<Upstream>,
}

impl Site {
    /// What open pages ask for again and again. Each reloads when its version changes.
    pub fn status(&self) -> Value {
        json!({
            "building": self.is_building,
            "error": self.error,
            "buildVersion": self.build.version,
            "pageVersion": self.page_version(),
            "server": self.upstream.as_ref().map(Upstream::summary),
            "hasPage": self.static_dir.is_some(),
        })
    }

    pub fn page_version(&self) -> String {
        format!("{}-{:x}", self.build.version, self.static_version)
    }
}

#[derive(Default)]
pub struct Build {
    /// Depends on the contents alone, so a build that changed nothing reloads nothing.
    version: String,
    pub files: Files,
    /// `Build` in inspector/types.d.ts.
    pub summary: Value,
}

impl Build {
    pub fn new(project: &Project, built: Built, native: bool) -> Self {
        let toolsets: Value = built.toolsets.iter().map(|it| toolset(project, it)).collect();
        let version = format!("{:x}", hash((&built.files, toolsets.to_string())));
        let summary = json!({
            "version": version,
            "package": project.package.name,
            "native": native,
            "toolsets": toolsets,
        });
        Self { version, files: built.files, summary }
    }
}

fn toolset(project: &Project, toolset: &Toolset) -> Value {
    let (description, forms) = (&toolset.description, Forms::new(&toolset.types));
    let state = description.state.as_ref().map(|state| {
        let shape = toolset.state.as_ref().map(|it| &it.input);
        json!({
            "type": state.rust_type,
            "hasDefault": state.has_default,
            "checkpointed": state.checkpointed,
            "schema": shape.map(|it| forms.schema(it)),
            "secretKeys": forms.secret_keys([shape.unwrap_or(&Shape::default())]),
        })
    });
    json!({
        "name": description.name,
        "docs": description.docs,
        "provided": description.provided,
        "state": state,
        "tools": toolset.tools.iter().map(|it| tool(project, toolset, it, &forms)).collect::<Value>(),
    })
}

fn tool(project: &Project, toolset: &Toolset, tool: &Tool, forms: &Forms) -> Value {
    let Tool { description, definition, .. } = tool;
    json!({
        "key": description.key,
        "location": project.locate(&description.location),
        "confirm": description.confirm,
        "timeoutMs": description.timeout_ms,
        "needsHandler": description.needs_handler,
        "definition": toolset.joined(tool),
        "wrapped": definition.wrapped,
        "form": definition.form,
        "input": forms.schema(&definition.input),
        "output": description.needs_handler.then(|| forms.schema(&definition.output)),
        "secretKeys": forms.secret_keys(definition.parts().into_iter().map(|(_, shape)| shape)),
    })
}
