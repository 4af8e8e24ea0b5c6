//! The path by which generated code reaches the runtime.

use std::sync::LazyLock;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::Path;

/// A renamed dependency reaches rustc as `--extern name=../libwebmcp_tool-hash.rlib`. Reading that
/// costs nothing, where reading the manifests would add a TOML parser to every user's build.
static CRATE_NAME: LazyLock<Option<String>> = LazyLock::new(|| {
    std::env::args_os().find_map(|argument| {
        let (name, library) = argument.to_str()?.split_once('=')?;
        let file = std::path::Path::new(library).file_name()?.to_str()?;
        (file.starts_with("libwebmcp_tool-") && syn::parse_str::<Ident>(name).is_ok())
            .then(|| name.to_owned())
    })
});

pub(crate) fn resolve(given: Option<&Path>) -> TokenStream {
    let name = Ident::new(CRATE_NAME.as_deref().unwrap_or("webmcp_tool"), Span::call_site());
    given.map_or_else(|| quote!(::#name), Path::to_token_stream)
}

pub(crate) fn is_runtime(name: &Ident) -> bool {
    name == "webmcp_tool" || CRATE_NAME.as_ref().is_some_and(|renamed| name == renamed)
}
