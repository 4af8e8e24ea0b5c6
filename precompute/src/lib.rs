//! Works out a Rust frontend's definitions while rustc compiles it. Use it through `webmcp-tool`.
//!
//! The macro has rustc compile the crate a second time, as a twin in which the same invocation
//! becomes an export. It runs that export in an interpreter, and expands to the answer. Nothing is
//! kept between builds, and the twin links the very libraries that the real module does, so the
//! answer can be neither stale nor made with other features.

mod interpreter;
mod snippet;
mod twin;

use std::hash::{DefaultHasher, Hash, Hasher};

use proc_macro::{Delimiter, Group, Literal, TokenStream, TokenTree};

use self::twin::{Failure, Rustc};

/// Takes `(callback!) toolsets`, and gives `callback! { @step [values] toolsets }`.
#[proc_macro]
pub fn precompute(input: TokenStream) -> TokenStream {
    let mut input = input.into_iter();
    let Some(TokenTree::Group(callback)) = input.next() else {
        panic!("write `webmcp_tool::page::precompute!`");
    };
    let toolsets: TokenStream = input.collect();
    let step: TokenStream = step(&export_name(&toolsets)).parse().expect("each step is tokens");
    let arguments = Group::new(Delimiter::Brace, TokenStream::from_iter([step, toolsets]));
    callback.stream().into_iter().chain([arguments.into()]).collect()
}

/// Makes a `#[wasm_bindgen(module = ..)]` block of the runtime's import that module's bare code.
#[proc_macro_attribute]
pub fn without_comments(_: TokenStream, item: TokenStream) -> TokenStream {
    snippet::inline(item)
}

fn step(export: &str) -> String {
    let with_text = |step: &str, text: &str| format!("@{step} [{}]", Literal::string(text));
    if twin::is_being_compiled() {
        return with_text("export", export);
    }
    // clippy, `cargo check` and rust-analyzer make no module.
    let Some(rustc) = Rustc::if_linking() else { return "@in_page []".to_owned() };
    match rustc.compile_twin().map(|twin| interpreter::ask(&twin, export)) {
        Ok(Ok(finished)) => format!("@finished [{finished}]"),
        Ok(Err(message)) => with_text("error", &message),
        Err(Failure::Library) => with_text(
            "error",
            "`page::precompute!` needs the crate that becomes the wasm module; move it from this \
             library to your binary or cdylib",
        ),
        Err(Failure::Compiling(log)) => with_text(
            "error_if_sound",
            &format!("`page::precompute!` could not compile this crate a second time:\n{log}"),
        ),
    }
}

/// The same in the twin, and different for each invocation.
fn export_name(toolsets: &TokenStream) -> String {
    let mut hasher = DefaultHasher::new();
    toolsets.to_string().hash(&mut hasher);
    for span in toolsets.clone().into_iter().map(|token| token.span()) {
        (span.file(), span.line(), span.column()).hash(&mut hasher);
    }
    format!("__webmcp_precompute_{:016x}", hasher.finish())
}
