//! Our eight tools as a Rust frontend.

use ours::Shop;
use wasm_bindgen::prelude::wasm_bindgen;
use webmcp_tool::page;

#[wasm_bindgen]
pub fn register() {
    page::precompute!(Shop);
    page::register(Shop::new()).forget();
}
