//! Does what `wasm-bindgen --target=web --out-name=module [--keep-debug] --out-dir FOLDER MODULE`
//! does, and takes the same arguments.

use std::process::ExitCode;

use wasm_bindgen_cli_support::Bindgen;

fn main() -> ExitCode {
    let arguments: Vec<_> = std::env::args_os().collect();
    let [flags @ .., folder, module] = &arguments[..] else { return ExitCode::FAILURE };
    let mut bindgen = Bindgen::new();
    bindgen
        .input_path(module)
        .out_name("module")
        .typescript(true)
        .omit_default_module_path(false)
        .keep_debug(flags.iter().any(|flag| flag == "--keep-debug"));
    match bindgen.web(true).and_then(|bindgen| bindgen.generate(folder)) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}
