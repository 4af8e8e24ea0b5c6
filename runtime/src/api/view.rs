//! The HTML that chat hosts show with a tool's result.

use serde_json::{Map, Value, json};
use webmcp_tool_core::description::ViewDescription;

/// What an [MCP Apps](https://modelcontextprotocol.io/extensions/apps) host shows with a tool's result.
///
/// ```
/// use webmcp_tool::{View, webmcp_tool};
///
/// const CARD: View = View::new("<!doctype html><output></output>").script(
///     r#"import { Hello } from "../webmcp/webmcp.js";
///     const { output } = await Hello.app().opening();
///     document.querySelector("output").value = output;"#,
/// );
///
/// /// Greets someone by name.
/// #[webmcp_tool(read_only, view = CARD)]
/// fn say_hello(name: &str) -> String {
///     format!("Hello, {name}!")
/// }
/// ```
///
/// A view reaches no origin and no device unless it names them here.
#[derive(Clone, Copy, Debug)]
#[must_use]
pub struct View {
    html: &'static str,
    script: &'static str,
    connect_domains: &'static [&'static str],
    resource_domains: &'static [&'static str],
    frame_domains: &'static [&'static str],
    base_uri_domains: &'static [&'static str],
    permissions: &'static [Permission],
    domain: Option<&'static str>,
    prefers_border: Option<bool>,
    meta: Option<&'static str>,
}

/// What a [`View`] may ask its host for. The host need not grant it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Permission {
    /// To use the camera.
    Camera,
    /// To use the microphone.
    Microphone,
    /// To know where the person is.
    Geolocation,
    /// To write to the clipboard.
    ClipboardWrite,
}

impl View {
    /// Takes a whole document, usually from `include_str!`.
    pub const fn new(html: &'static str) -> Self {
        Self {
            html,
            script: "",
            connect_domains: &[],
            resource_domains: &[],
            frame_domains: &[],
            base_uri_domains: &[],
            permissions: &[],
            domain: None,
            prefers_border: None,
            meta: None,
        }
    }

    /// Adds a JavaScript module to the document. The server supplies what it imports from `webmcp.js`.
    pub const fn script(self, script: &'static str) -> Self {
        Self { script, ..self }
    }

    /// The origins that it may reach with `fetch` and WebSockets.
    pub const fn connect_domains(self, origins: &'static [&'static str]) -> Self {
        Self { connect_domains: origins, ..self }
    }

    /// The origins of its scripts, styles, images, fonts and media.
    pub const fn resource_domains(self, origins: &'static [&'static str]) -> Self {
        Self { resource_domains: origins, ..self }
    }

    /// The origins that it may show in frames.
    pub const fn frame_domains(self, origins: &'static [&'static str]) -> Self {
        Self { frame_domains: origins, ..self }
    }

    /// The origins that its `<base>` may name.
    pub const fn base_uri_domains(self, origins: &'static [&'static str]) -> Self {
        Self { base_uri_domains: origins, ..self }
    }

    /// Asks for the camera, the clipboard and the like.
    pub const fn permissions(self, permissions: &'static [Permission]) -> Self {
        Self { permissions, ..self }
    }

    /// Asks for an origin of its own. Each host has its own form for this.
    pub const fn domain(self, domain: &'static str) -> Self {
        Self { domain: Some(domain), ..self }
    }

    /// Says whether the host should draw a border and a background.
    pub const fn prefers_border(self, prefers_border: bool) -> Self {
        Self { prefers_border: Some(prefers_border), ..self }
    }

    /// Adds to the resource's `_meta`, as JSON text.
    pub const fn meta(self, json: &'static str) -> Self {
        Self { meta: Some(json), ..self }
    }

    pub(crate) fn describe(&self) -> ViewDescription {
        let csp = [
            ("connectDomains", self.connect_domains),
            ("resourceDomains", self.resource_domains),
            ("frameDomains", self.frame_domains),
            ("baseUriDomains", self.base_uri_domains),
        ];
        let permissions = self.permissions.iter().map(|permission| match permission {
            Permission::Camera => "camera",
            Permission::Microphone => "microphone",
            Permission::Geolocation => "geolocation",
            Permission::ClipboardWrite => "clipboardWrite",
        });
        let policy = said([
            ("csp", said(csp.map(|(key, origins)| (key, json!(origins))))),
            ("permissions", permissions.map(|name| (name, json!({}))).collect()),
            ("domain", json!(self.domain)),
            ("prefersBorder", json!(self.prefers_border)),
        ]);
        ViewDescription {
            html: self.html.into(),
            script: self.script.into(),
            policy: policy.to_string(),
            meta: self.meta.map(Into::into),
        }
    }
}

/// An object of the members that are not empty.
fn said(members: [(&str, Value); 4]) -> Value {
    let said =
        members.into_iter().filter(|it| ![json!(null), json!([]), json!({})].contains(&it.1));
    said.map(|(key, value)| (key.to_owned(), value)).collect::<Map<_, _>>().into()
}
