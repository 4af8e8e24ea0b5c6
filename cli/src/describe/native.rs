//! Runs a library built for this machine, in a child process that it is free to crash.

use std::collections::BTreeSet;
use std::ffi::{CStr, c_char};
use std::io::{BufRead, BufReader, PipeReader, Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use anyhow::{Context, Result, bail};
use serde::de::DeserializeOwned;

use super::{Crash, Module, Question, TOOLSET_PREFIX, Topic};
use crate::shell::failure;

/// The hidden subcommand that runs [`serve`].
pub const SUBCOMMAND: &str = "describe-library";

/// Sets our lines apart from whatever the user's code prints.
const ANSWER: &str = "\u{1}webmcp ";

/// An allocator such as jemalloc needs more thread-local storage than glibc keeps for late loads.
const ROOM_FOR_THREAD_LOCALS: &str = "glibc.rtld.optional_static_tls=65536";

pub struct Library {
    path: PathBuf,
    toolset_exports: Vec<String>,
    running: Option<Running>,
}

struct Running {
    child: Child,
    /// Both of the child's output streams.
    output: BufReader<PipeReader>,
}

impl Library {
    pub fn open(path: &Path) -> Result<Self> {
        let (running, toolset_exports) = Running::start(path)?;
        Ok(Self { path: path.to_owned(), toolset_exports, running: Some(running) })
    }
}

impl Module for Library {
    fn toolset_exports(&self) -> &[String] {
        &self.toolset_exports
    }

    fn restart(&mut self) {
        self.running = None;
    }

    fn ask(&mut self, question: &Question) -> Result<Result<String, Crash>> {
        let mut running = match self.running.take() {
            Some(running) => running,
            None => Running::start(&self.path)?.0,
        };
        let input = running.child.stdin.as_mut().expect("it is piped");
        writeln!(input, "{}", serde_json::to_string(question)?)?;
        Ok(match running.answer()? {
            Ok(answer) => {
                self.running = Some(running);
                Ok(answer)
            }
            Err(printed) if printed.contains("overflowed its stack") => Err(Crash::StackOverflow),
            Err(printed) => Err(Crash::Other(first_panic(&printed))),
        })
    }
}

/// Leaves out the second panic, which is about unwinding through an export.
fn first_panic(printed: &str) -> String {
    let Some((_, panic)) = printed.split_once("panicked at ") else {
        return format!("the process ended. {}", printed.trim());
    };
    let is_message = |line: &&str| !line.is_empty() && !line.starts_with("note: ");
    format!("panicked at {}", panic.lines().take_while(is_message).collect::<Vec<_>>().join(" "))
}

impl Running {
    /// Also gives the names of the toolsets' exports.
    fn start(library: &Path) -> Result<(Self, Vec<String>)> {
        let (output, writer) = std::io::pipe()?;
        let child = Command::new(std::env::current_exe()?)
            .args(["webmcp", SUBCOMMAND])
            .arg(library)
            .env("RUST_BACKTRACE", "0")
            .env("GLIBC_TUNABLES", ROOM_FOR_THREAD_LOCALS)
            .stdin(Stdio::piped())
            .stdout(writer.try_clone()?)
            .stderr(writer)
            .spawn()?;
        let mut running = Self { child, output: BufReader::new(output) };
        match running.answer()? {
            Ok(exports) => Ok((running, exports)),
            // These are musl's words.
            Err(printed) if printed.contains("Dynamic loading not supported") => bail!(failure(
                "this cargo-webmcp is linked statically, so it cannot load the tools",
                "install it again with `RUSTFLAGS=\"-C target-feature=-crt-static\"`",
            )),
            Err(printed) => bail!("could not load {}\n{}", library.display(), printed.trim()),
        }
    }

    /// The inner error is what the child printed before it ended.
    fn answer<T: DeserializeOwned>(&mut self) -> Result<Result<T, String>> {
        let mut printed = String::new();
        for line in self.output.by_ref().split(b'\n') {
            let line = String::from_utf8_lossy(&line?).into_owned();
            match line.strip_prefix(ANSWER) {
                Some(answer) => return Ok(Ok(serde_json::from_str(answer)?)),
                None => printed += &(line + "\n"),
            }
        }
        Ok(Err(printed))
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// The child's side: names the toolsets' exports, then answers one question a line.
#[expect(unsafe_code, reason = "there is no safe way to call into a dynamic library")]
pub fn serve(path: &Path) -> Result<()> {
    // SAFETY: it is the user's own code, run at their request as `cargo run` would.
    let library = unsafe { libloading::Library::new(path) }?;
    let bytes = std::fs::read(path).context("could not read the library")?;
    // SAFETY: the symbol is looked up and never used.
    let is_export = |name: &&str| unsafe { library.get::<*const ()>(*name) }.is_ok();
    let exports: Vec<_> = toolset_symbols(&bytes).into_iter().filter(is_export).collect();
    println!("\n{ANSWER}{}", serde_json::to_string(&exports)?);
    for line in std::io::stdin().lines() {
        // SAFETY: the parent checks the version of the ABI before it asks anything else.
        let answer = unsafe { answer(&library, serde_json::from_str(&line?)?) }?;
        println!("\n{ANSWER}{}", serde_json::to_string(&answer)?);
    }
    Ok(())
}

/// Every executable format keeps the names of its symbols as NUL-terminated text.
fn toolset_symbols(library: &[u8]) -> BTreeSet<&str> {
    let name_at = |start: usize| CStr::from_bytes_until_nul(&library[start..]).ok()?.to_str().ok();
    memchr::memmem::find_iter(library, TOOLSET_PREFIX).filter_map(name_at).collect()
}

/// # Safety
///
/// But for [`Question::Abi`], the library must have this program's version of the ABI.
#[expect(unsafe_code, reason = "there is no safe way to call into a dynamic library")]
unsafe fn answer(library: &libloading::Library, question: Question) -> Result<String> {
    type Describe = extern "C" fn(usize, Topic, u32, usize) -> *const c_char;
    // SAFETY: these are the signatures of the runtime's exports. The input buffer has the capacity
    // asked for, and an answer stays valid until the next call.
    unsafe {
        let Question::About { toolset, topic, index, input } = question else {
            return Ok(library.get::<extern "C" fn() -> u32>("__webmcp_abi")?().to_string());
        };
        let handle = library.get::<extern "C" fn() -> usize>(&*toolset)?();
        let buffer = library.get::<extern "C" fn(usize) -> *mut u8>("__webmcp_input")?;
        buffer(input.len()).copy_from(input.as_ptr(), input.len());
        let text = library.get::<Describe>("__webmcp_describe")?(handle, topic, index, input.len());
        Ok(CStr::from_ptr(text).to_str()?.to_owned())
    }
}
