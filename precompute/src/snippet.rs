//! Takes the comments and the indentation out of the page's JavaScript, a third of its download.

use std::{env, fs};

use proc_macro::{Literal, TokenStream, TokenTree};

/// `item` is one of the runtime's own `#[wasm_bindgen(module = "/js/..")] extern` blocks.
pub fn inline(item: TokenStream) -> TokenStream {
    let mut tokens = item.into_iter();
    let attribute = tokens.nth(1).as_ref().map(TokenTree::to_string).unwrap_or_default();
    let module = attribute.split('"').nth(1).expect("the first attribute names a module");
    let path = env::var("CARGO_MANIFEST_DIR").expect("cargo sets it") + module;
    let source = fs::read_to_string(&path).expect("the module is in the package");
    let (path, code) = (Literal::string(&path), Literal::string(&only_code(&source)));
    // `include_str!` tells cargo to watch the file.
    let head = format!("const _: &str = include_str!({path}); #[wasm_bindgen(inline_js = {code})]");
    head.parse::<TokenStream>().expect("these are tokens").into_iter().chain(tokens).collect()
}

/// Only comments that fill their lines go, which needs no parser.
fn only_code(source: &str) -> String {
    let mut in_comment = false;
    let lines = source.lines().map(str::trim).filter(|line| {
        let is_comment = in_comment || *line == "/**";
        in_comment = is_comment && !line.ends_with("*/");
        let is_short_comment = line.starts_with("/**") && line.find("*/") == Some(line.len() - 2);
        !(is_comment || is_short_comment || line.starts_with("//") || line.is_empty())
    });
    lines.flat_map(|line| [line, "\n"]).collect()
}
