//! serde fills in a default after the checker has run.

use crate::support::{assert_reports, inputs, listed, reports};

fn twenty() -> Size {
    Size(20)
}

fn computed() -> Size {
    Size(twenty().0 - 20)
}

impl Default for Paging {
    fn default() -> Self {
        Self { page_size: 20, tags: Vec::new() }
    }
}

impl Default for Inherits {
    fn default() -> Self {
        Self { small: Size(0), fine: Self::usual() }
    }
}

impl Inherits {
    const fn usual() -> Size {
        Size(2 * 10)
    }
}

inputs! {
    #[serde(default)]
    struct Inherits { #[schemars(range(min = 1))] small: Size, #[schemars(range(min = 1))] fine: Size }
    #[derive(Default)]
    struct Size(u32);
    #[serde(rename_all = "camelCase")]
    struct Paging { #[schemars(range(min = 1))] page_size: u32, #[schemars(length(max = 2))] tags: Vec<String> }

    #[serde(untagged)]
    enum Choice { Named { name: String }, Paged(Zero) }
    struct Dropped { #[serde(flatten)] choice: Option<Choice>, #[serde(flatten)] other: Option<Other> }
    struct Other { other: u8 }
    struct Zero { #[serde(default)] #[schemars(range(min = 1))] per_page: u32 }
    struct Unshown { #[serde(default)] #[schemars(range(min = 1))] size: Size }
    struct Computed { #[serde(default = "computed")] #[schemars(range(min = 1))] size: Size }
    struct Sound {
        #[serde(default = "twenty")] #[schemars(range(min = 1))] size: Size,
        #[serde(default = "computed")] unlimited: Size,
        #[serde(default)] paging: Paging,
    }
}

reports!(Tools {
    zero: Zero,
    unshown: Unshown,
    unknown: Computed,
    sound: Sound,
    dropped: Dropped,
    inherits: Inherits
});

#[test]
fn a_default_outside_its_limits_is_never_used() {
    assert_reports(
        &Tools::new(),
        &[
            ("zero", "{}", Err("value.per_page: missing")),
            ("zero", r#"{"per_page":null}"#, Err("value.per_page: ")),
            ("zero", r#"{"per_page":1}"#, Ok("Zero { per_page: 1 }")),
            ("dropped", "{}", Err("value")),
            ("unshown", "{}", Err("value.size: missing")),
            ("inherits", "{}", Err("value.small: missing")),
            ("inherits", r#"{"small":1}"#, Ok("Inherits { small: Size(1), fine: Size(20) }")),
            ("unknown", "{}", Err("value.size: missing")),
        ],
    );
    let advertised = &listed::<Tools>("zero")["inputSchema"]["properties"]["value"];
    assert_eq!(advertised["required"][0], "per_page");
    assert_eq!(advertised["properties"]["per_page"].get("default"), None);
}

#[test]
fn a_default_within_its_limits_needs_no_serialize() {
    let arrives =
        "Sound { size: Size(20), unlimited: Size(0), paging: Paging { page_size: 20, tags: [] } }";
    assert_reports(&Tools::new(), &[("sound", "{}", Ok(arrives))]);
}
