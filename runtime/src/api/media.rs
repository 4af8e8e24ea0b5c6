//! Images, sound, files and links in a tool's output. Each serialises as MCP's content block does.

use std::borrow::Cow;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::Serialize;
use serde_json::{Value, json};

use crate::api::Bytes;

/// An image that a tool returns, alone or anywhere inside its output.
///
/// It serialises as `{ "type": "image", "data": base64, "mimeType": .. }`, which is what a page
/// gets. An MCP client also gets it as image content, which a model can look at.
///
/// ```
/// use webmcp_tool::{Image, webmcp_tool};
///
/// /// Draws a red dot.
/// #[webmcp_tool(read_only)]
/// pub fn draw_dot() -> Image {
///     let svg = r#"<svg xmlns="http://www.w3.org/2000/svg"><circle r="9" fill="red"/></svg>"#;
///     Image::new(svg, "image/svg+xml")
/// }
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "type", rename = "image", rename_all = "camelCase")]
pub struct Image {
    data: Bytes,
    mime_type: Cow<'static, str>,
}

impl Image {
    /// Takes the bytes of an image file, not their base64.
    pub fn new(bytes: impl Into<Vec<u8>>, mime_type: impl Into<Cow<'static, str>>) -> Self {
        Self { data: Bytes::new(bytes), mime_type: mime_type.into() }
    }

    /// Takes the bytes of a PNG file.
    pub fn png(bytes: impl Into<Vec<u8>>) -> Self {
        Self::new(bytes, "image/png")
    }

    /// Takes the bytes of a JPEG file.
    pub fn jpeg(bytes: impl Into<Vec<u8>>) -> Self {
        Self::new(bytes, "image/jpeg")
    }

    /// The image file.
    pub fn bytes(&self) -> &[u8] {
        &self.data
    }

    /// The image's type, such as `image/png`.
    pub fn mime_type(&self) -> &str {
        &self.mime_type
    }
}

/// A recording, anywhere in a tool's output. It is sent as an [`Image`] is, with the type `audio`.
///
/// ```
/// use webmcp_tool::{Audio, webmcp_tool};
///
/// /// Gives the recorded greeting.
/// #[webmcp_tool(read_only)]
/// pub fn greeting() -> std::io::Result<Audio> {
///     Ok(Audio::new(std::fs::read("greeting.wav")?, "audio/wav"))
/// }
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "type", rename = "audio", rename_all = "camelCase")]
pub struct Audio {
    data: Bytes,
    mime_type: Cow<'static, str>,
}

impl Audio {
    /// Takes the bytes of a sound file, and a type such as `audio/wav`.
    pub fn new(bytes: impl Into<Vec<u8>>, mime_type: impl Into<Cow<'static, str>>) -> Self {
        Self { data: Bytes::new(bytes), mime_type: mime_type.into() }
    }
}

/// A link to something that the client may fetch, anywhere in a tool's output.
///
/// ```
/// use webmcp_tool::{ResourceLink, webmcp_tool};
///
/// /// Says where an invoice is.
/// #[webmcp_tool(read_only)]
/// pub fn find_invoice(id: u32) -> ResourceLink {
///     ResourceLink::new(format!("https://example.com/invoices/{id}.pdf"), format!("{id}.pdf"))
///         .with_mime_type("application/pdf")
/// }
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "type", rename = "resource_link", rename_all = "camelCase")]
pub struct ResourceLink {
    uri: String,
    name: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    description: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    mime_type: Option<Cow<'static, str>>,
}

impl ResourceLink {
    /// Links to `uri`. `name` is what to call it, such as a file's name.
    pub fn new(uri: impl Into<String>, name: impl Into<String>) -> Self {
        Self { uri: uri.into(), name: name.into(), description: None, mime_type: None }
    }

    /// Tells the model what is behind the link.
    #[must_use]
    pub fn with_description(self, description: impl Into<String>) -> Self {
        Self { description: Some(description.into()), ..self }
    }

    /// Says what type of file is behind the link, such as `text/csv`.
    #[must_use]
    pub fn with_mime_type(self, mime_type: impl Into<Cow<'static, str>>) -> Self {
        Self { mime_type: Some(mime_type.into()), ..self }
    }
}

/// A file with its contents, anywhere in a tool's output. MCP calls it an embedded resource.
///
/// ```
/// use webmcp_tool::{Attachment, webmcp_tool};
///
/// /// Exports the totals.
/// #[webmcp_tool(read_only)]
/// pub fn export() -> Attachment {
///     Attachment::text("export:///totals.csv", "month,total\n1,40\n", "text/csv")
/// }
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(tag = "type", rename = "resource")]
pub struct Attachment {
    resource: Resource,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "camelCase")]
struct Resource {
    uri: String,
    mime_type: Cow<'static, str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    blob: Option<Bytes>,
}

impl Attachment {
    /// Attaches a text file, which a model can read. `uri` only names it, and is not fetched.
    pub fn text(
        uri: impl Into<String>,
        text: impl Into<String>,
        mime_type: impl Into<Cow<'static, str>>,
    ) -> Self {
        let (uri, mime_type) = (uri.into(), mime_type.into());
        Self { resource: Resource { uri, mime_type, text: Some(text.into()), blob: None } }
    }

    /// Attaches a binary file, which is sent as base64.
    pub fn bytes(
        uri: impl Into<String>,
        bytes: impl Into<Vec<u8>>,
        mime_type: impl Into<Cow<'static, str>>,
    ) -> Self {
        let (uri, mime_type) = (uri.into(), mime_type.into());
        Self { resource: Resource { uri, mime_type, text: None, blob: Some(Bytes::new(bytes)) } }
    }
}

fn string() -> Value {
    json!({ "type": "string" })
}

fn base64(what: &str) -> Value {
    json!({ "type": "string", "description": format!("The {what}, in base64.") })
}

// Written out, because the derive leaves out a struct's tag.
macro_rules! schemas {
    ($($name:ident $tag:literal { $($key:literal: $value:expr),* } needs $($required:literal)*;)*) => {$(
        impl JsonSchema for $name {
            fn schema_name() -> Cow<'static, str> {
                stringify!($name).into()
            }

            fn schema_id() -> Cow<'static, str> {
                concat!("webmcp_tool::", stringify!($name)).into()
            }

            fn json_schema(_: &mut SchemaGenerator) -> Schema {
                json_schema!({
                    "type": "object",
                    "properties": { "type": { "type": "string", "enum": [$tag] }, $($key: $value),* },
                    "required": ["type", $($required),*],
                })
            }
        }
    )*};
}

schemas! {
    Image "image" { "data": base64("image file"), "mimeType": string() } needs "data" "mimeType";
    Audio "audio" { "data": base64("sound file"), "mimeType": string() } needs "data" "mimeType";
    ResourceLink "resource_link" {
        "uri": string(), "name": string(), "description": string(), "mimeType": string()
    } needs "uri" "name";
    Attachment "resource" {
        "resource": json!({
            "type": "object",
            "properties": { "uri": string(), "mimeType": string(), "text": string(), "blob": base64("file") },
            "required": ["uri", "mimeType"],
        })
    } needs "resource";
}
