//! Runs the Rust code in the README and the manual as doctests. manual.test.mjs checks that
//! every page is listed here, except the tutorial, which has a test of its own.

// Only the doctests use these, which cargo cannot see.
use {anyhow as _, webmcp_tool as _};

macro_rules! pages {
    ($($name:ident $path:literal)*) => {$(
        #[cfg(doctest)]
        #[doc = include_str!(concat!("../../../", $path))]
        mod $name {}
    )*};
}

pages! {
    readme "README.md"
    attribute "docs/attribute.md"
    lint "docs/lint.md"
    migrating "docs/migrating.md"
    production "docs/production.md"
    results "docs/results.md"
    rust_frontends "docs/rust-frontends.md"
    servers "docs/servers.md"
    types "docs/types.md"
    typescript "docs/typescript.md"
    views "docs/views.md"
}
