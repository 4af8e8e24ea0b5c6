//! Takes the comments and the indentation out of the page's JavaScript, a third of its download.

use std::{env, fs};

use proc_macro::{Literal, TokenStream, TokenTree};
use webmcp_tool_core::script::without_comments;

/// `item` is one of the runtime's own `#[wasm_bindgen(module = "/js/..")] extern` blocks.
pub fn inline(item: TokenStream) -> TokenStream {
    let mut tokens = item.into_iter();
    let attribute = tokens.nth(1).as_ref().map(TokenTree::to_string).unwrap_or_default();
    let module = attribute.split('"').nth(1).expect("the first attribute names a module");
    let path = env::var("CARGO_MANIFEST_DIR").expect("cargo sets it") + module;
    let source = fs::read_to_string(&path).expect("the module is in the package");
    let code = without_comments(&source);
    let lines = Vec::from_iter(code.lines().map(str::trim).filter(|line| !line.is_empty()));
    let (path, code) = (Literal::string(&path), Literal::string(&lines.join("\n")));
    // `include_str!` tells cargo to watch the file.
    let head = format!("const _: &str = include_str!({path}); #[wasm_bindgen(inline_js = {code})]");
    head.parse::<TokenStream>().expect("these are tokens").into_iter().chain(tokens).collect()
}
