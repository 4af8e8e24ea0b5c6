//! An image in a tool's output.

use std::borrow::Cow;
use std::fmt;

use schemars::{JsonSchema, Schema, SchemaGenerator, json_schema};
use serde::ser::{Serialize, SerializeStruct as _, Serializer};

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
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    bytes: Vec<u8>,
    mime_type: Cow<'static, str>,
}

impl Image {
    /// Takes the bytes of an image file, not their base64.
    pub fn new(bytes: impl Into<Vec<u8>>, mime_type: impl Into<Cow<'static, str>>) -> Self {
        Self { bytes: bytes.into(), mime_type: mime_type.into() }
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
        &self.bytes
    }

    /// Such as `image/png`.
    pub fn mime_type(&self) -> &str {
        &self.mime_type
    }
}

impl fmt::Debug for Image {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "Image({}, {} bytes)", self.mime_type, self.bytes.len())
    }
}

impl Serialize for Image {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut image = serializer.serialize_struct("Image", 3)?;
        image.serialize_field("type", "image")?;
        image.serialize_field("data", &base64(&self.bytes))?;
        image.serialize_field("mimeType", &self.mime_type)?;
        image.end()
    }
}

impl JsonSchema for Image {
    fn schema_name() -> Cow<'static, str> {
        "Image".into()
    }

    fn schema_id() -> Cow<'static, str> {
        "webmcp_tool::Image".into()
    }

    fn json_schema(_: &mut SchemaGenerator) -> Schema {
        json_schema!({
            "type": "object",
            "properties": {
                "type": { "type": "string", "enum": ["image"] },
                "data": { "type": "string", "description": "The image file, in base64." },
                "mimeType": { "type": "string" },
            },
            "required": ["type", "data", "mimeType"],
        })
    }
}

fn base64(bytes: &[u8]) -> String {
    const DIGITS: &[u8; 64] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let mut text = String::with_capacity(bytes.len().div_ceil(3) * 4);
    for chunk in bytes.chunks(3) {
        let mut group = [0; 4];
        group[1..=chunk.len()].copy_from_slice(chunk);
        let bits = u32::from_be_bytes(group) as usize;
        for place in 0..4 {
            let digit = DIGITS[(bits >> (18 - 6 * place)) & 63];
            text.push(if place <= chunk.len() { digit.into() } else { '=' });
        }
    }
    text
}

#[cfg(test)]
mod tests {
    #[test]
    fn base64_pads_each_length() {
        let encoded = [&b""[..], b"f", b"fo", b"foo", b"foob", b"\xfb\xff\xfe"].map(super::base64);
        assert_eq!(encoded, ["", "Zg==", "Zm8=", "Zm9v", "Zm9vYg==", "+//+"]);
    }
}
