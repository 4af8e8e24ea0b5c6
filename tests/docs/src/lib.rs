//! Runs the Rust code in the README and the manual as doctests. tests/docs.test.mjs checks that
//! every page is listed here.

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
    servers "docs/servers.md"
}
