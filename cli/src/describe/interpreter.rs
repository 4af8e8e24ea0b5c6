//! Runs a wasm module in an interpreter, which spares a second compilation for the host.

use std::ffi::CStr;
use std::fmt::Display;

use anyhow::{Context, Result};
use wasmi::errors::ErrorKind;
use wasmi::{
    Caller, CompilationMode, Config, Engine, Error, Extern, Instance, Linker, Memory, Store,
    TrapCode, Val, WasmParams, WasmResults,
};

use super::{Crash, Module, Question, TOOLSET_PREFIX};
use crate::cargo::compile::remedy::{OR_NATIVE, PLAIN_WASM};
use crate::shell::failure;

const PANIC: u32 = webmcp_tool_core::abi::Event::Panic as u32;

pub struct Interpreter {
    module: wasmi::Module,
    toolset_exports: Vec<String>,
    running: Option<Running>,
}

struct Running {
    /// Holds the message of a panic.
    store: Store<Option<String>>,
    instance: Instance,
    memory: Memory,
}

impl Interpreter {
    pub fn new(wasm: &[u8]) -> Result<Self> {
        let mut config = Config::default();
        // Most of a module is the tools' bodies, which never run here.
        config.compilation_mode(CompilationMode::Lazy).ignore_custom_sections(true);
        config.set_max_recursion_depth(20_000).set_max_stack_height(64 << 20);
        let module = wasmi::Module::new(&Engine::new(&config), wasm).map_err(unsupported)?;
        if module.imports().any(|import| import.ty().memory().is_some()) {
            return Err(unsupported("it imports its memory"));
        }
        let names = module.exports().map(|export| export.name());
        let toolset_exports = names.filter(|it| it.starts_with(TOOLSET_PREFIX)).map(Into::into);
        Ok(Self { toolset_exports: toolset_exports.collect(), module, running: None })
    }

    /// The module and the name of each import.
    pub fn imports(&self) -> impl Iterator<Item = (&str, &str)> {
        self.module.imports().map(|import| (import.module(), import.name()))
    }

    fn start(&self) -> Result<Running> {
        let mut store = Store::new(self.module.engine(), None);
        let mut linker = Linker::new(self.module.engine());
        linker.allow_shadowing(true);
        for import in self.module.imports() {
            let Some(signature) = import.ty().func() else { continue };
            let zeros: Vec<_> =
                signature.results().iter().map(|&it| Val::default_for_ty(it)).collect();
            linker.func_new(
                import.module(),
                import.name(),
                signature.clone(),
                move |_, _, out| {
                    out.clone_from_slice(&zeros);
                    Ok(())
                },
            )?;
        }
        linker.func_wrap("webmcp", "emit", keep_panic_message)?;
        let instance = linker.instantiate_and_start(&mut store, &self.module)?;
        let memory = instance.get_memory(&store, "memory").context("it exports no memory")?;
        let mut running = Running { store, instance, memory };
        running.call::<(), ()>("__webmcp_start", ()).map_err(|error| match error.kind() {
            ErrorKind::Wasm(_) => unsupported(error),
            _ => error.into(),
        })?;
        Ok(running)
    }
}

fn unsupported(cause: impl Display) -> anyhow::Error {
    failure(
        format!("the module needs a feature of wasm that tools cannot use: {cause}"),
        format!("{PLAIN_WASM}\n{OR_NATIVE}"),
    )
}

fn keep_panic_message(mut caller: Caller<Option<String>>, kind: u32, _id: u32, at: u32, len: u32) {
    if let (PANIC, Some(Extern::Memory(memory))) = (kind, caller.get_export("memory")) {
        let text = memory.data(&caller).get(at as usize..).and_then(|it| it.get(..len as usize));
        *caller.data_mut() = text.map(|text| String::from_utf8_lossy(text).into_owned());
    }
}

impl Module for Interpreter {
    fn toolset_exports(&self) -> &[String] {
        &self.toolset_exports
    }

    fn restart(&mut self) {
        self.running = None;
    }

    fn spare_copies(&self) -> Vec<Box<dyn Module>> {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let copy = || Self {
            module: self.module.clone(),
            toolset_exports: self.toolset_exports.clone(),
            running: None,
        };
        (1..cores).map(|_| Box::new(copy()) as _).collect()
    }

    fn ask(&mut self, question: &Question) -> Result<Result<String, Crash>> {
        let mut running = self.running.take().map_or_else(|| self.start(), Ok)?;
        let error = match running.answer(question) {
            Ok(answer) => {
                self.running = Some(running);
                return Ok(Ok(answer));
            }
            Err(error) => error,
        };
        // A function is validated only when it is first called.
        if matches!(error.kind(), ErrorKind::Wasm(_)) {
            return Err(unsupported(error));
        }
        Ok(Err(match (running.store.into_data(), error.as_trap_code()) {
            (Some(panic), _) => Crash::Other(panic),
            // Rust's stack lies at the bottom of memory, so it overflows out of bounds.
            (None, Some(TrapCode::StackOverflow | TrapCode::MemoryOutOfBounds)) => {
                Crash::StackOverflow
            }
            (None, _) => Crash::Other(error.to_string()),
        }))
    }
}

impl Running {
    fn answer(&mut self, question: &Question) -> Result<String, Error> {
        let Question::About { toolset, topic, index, input } = question else {
            return Ok(self.call::<(), u32>("__webmcp_abi", ())?.to_string());
        };
        let (handle, length): (u32, _) = (self.call(toolset, ())?, input.len() as u32);
        let buffer: u32 = self.call("__webmcp_input", length)?;
        self.memory.write(&mut self.store, buffer as usize, input.as_bytes())?;
        let text = self.call("__webmcp_describe", (handle, *topic as u32, *index, length))?;
        self.text_at(text).ok_or_else(|| Error::new("its answer is not text"))
    }

    fn call<P: WasmParams, R: WasmResults>(&mut self, export: &str, params: P) -> Result<R, Error> {
        self.instance.get_typed_func(&self.store, export)?.call(&mut self.store, params)
    }

    fn text_at(&self, address: u32) -> Option<String> {
        let bytes = self.memory.data(&self.store).get(address as usize..)?;
        Some(CStr::from_bytes_until_nul(bytes).ok()?.to_str().ok()?.to_owned())
    }
}
