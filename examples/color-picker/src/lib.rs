use web_sys::css;
use webmcp_tool::{toolset, webmcp_tool};

/// Changes the background color of the page, and returns the color as the browser computed it.
#[webmcp_tool(idempotent, destructive = false)]
pub fn set_background_color(
    /// Any CSS color, such as `coral`, `#ff7f50` or `oklch(74% 0.17 40)`.
    #[schemars(length(min = 1, max = 100))]
    color: &str,
) -> Result<String, String> {
    if !is_color(color) {
        return Err(format!("{color:?} is not a CSS color. Try a name like coral, or #ff7f50."));
    }
    paint(color).ok_or_else(|| "There is no page here to paint.".to_owned())
}

/// A property alone would also accept `inherit`, and anything at all with a `var()` in it.
fn is_color(text: &str) -> bool {
    let accepts = |value: &str| css::supports_with_value("color", value).unwrap_or(false);
    accepts(text)
        && accepts(&format!("color-mix(in srgb, {text}, red)"))
        && !text.to_lowercase().contains("var(")
}

fn paint(color: &str) -> Option<String> {
    let window = web_sys::window()?;
    let body = window.document()?.body()?;
    body.style().set_property("background-color", color).ok()?;
    window.get_computed_style(&body).ok()??.get_property_value("background-color").ok()
}

toolset!(pub ColorPicker { set_background_color });
