//! Runs the twin's export, which answers through the import `webmcp.reply`.

use wasmi::{
    Caller, CompilationMode, Config, Engine, Error, Extern, Linker, Module, Store, TrapCode,
};

/// Rust source, or a message for the author.
type Reply = Result<String, String>;

pub fn ask(twin: &[u8], export: &str) -> Reply {
    let mut config = Config::default();
    // Most of a module is the app and the tools' bodies, which never run here.
    config.compilation_mode(CompilationMode::Lazy).ignore_custom_sections(true);
    config.set_max_recursion_depth(20_000).set_max_stack_height(64 << 20);
    let mut store = Store::new(&Engine::new(&config), None);
    let ran = run(&mut store, twin, export);
    store.into_data().unwrap_or_else(|| {
        let cause = ran.map_or_else(|error| explain(&error), |()| "it gave no answer".to_owned());
        Err(format!("`page::precompute!` could not work out the definitions: {cause}"))
    })
}

fn run(store: &mut Store<Option<Reply>>, twin: &[u8], export: &str) -> Result<(), Error> {
    let module = Module::new(store.engine(), twin)?;
    let mut linker = Linker::new(store.engine());
    linker.allow_shadowing(true);
    for import in module.imports() {
        let Some(signature) = import.ty().func() else { continue };
        // A made-up answer would give other definitions than a page does.
        let refusal = format!(
            "a default value or a `JsonSchema` impl calls JavaScript (`{}`), which only a page can \
             run; take an `Option`, and make that call in the tool",
            import.name()
        );
        let refuse = move |_: Caller<_>, _: &[_], _: &mut [_]| Err(Error::new(&refusal));
        linker.func_new(import.module(), import.name(), signature.clone(), refuse)?;
    }
    linker.func_wrap("webmcp", "reply", keep_reply)?;
    let instance = linker.instantiate_and_start(&mut *store, &module)?;
    instance.get_typed_func::<(), ()>(&*store, export)?.call(store, ())
}

fn keep_reply(mut caller: Caller<Option<Reply>>, is_ok: u32, at: u32, len: u32) {
    let memory = caller.get_export("memory").and_then(Extern::into_memory);
    let text = memory.and_then(|it| it.data(&caller).get(at as usize..)?.get(..len as usize));
    let text = text.map(|text| String::from_utf8_lossy(text).into_owned());
    *caller.data_mut() = text.map(if is_ok == 1 { Ok } else { Err });
}

fn explain(error: &Error) -> String {
    match error.as_trap_code() {
        // Rust's stack lies at the bottom of memory, so it overflows out of bounds.
        Some(TrapCode::StackOverflow | TrapCode::MemoryOutOfBounds) => {
            "schemars overflowed the stack; look for a type that contains itself through \
             `#[serde(flatten)]`, and put the inner value in a named field"
                .to_owned()
        }
        _ => error.to_string(),
    }
}
