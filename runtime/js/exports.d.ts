/** The crate's own `#[wasm_bindgen]` exports. `cargo webmcp build` writes their exact types here. */
export type WasmBindgenExports = Record<string, any>;
