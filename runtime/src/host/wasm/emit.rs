//! The module's one import, through which it tells the page everything.

use webmcp_tool_core::abi::Event;

#[link(wasm_import_module = "webmcp")]
unsafe extern "C" {
    /// The host only reads the text, and neither throws nor calls back.
    #[link_name = "emit"]
    safe fn emit_to_host(event: u32, id: u32, text: *const u8, len: usize);
}

pub(super) fn emit(event: Event, id: u32, text: &str) {
    emit_to_host(event as u32, id, text.as_ptr(), text.len());
}

/// A trap says only "unreachable", so the message is sent ahead of it.
pub(super) fn report_panics() {
    crate::host::panics::report_first(|panic| {
        panic.location().inspect(|place| emit(Event::PanicPlace, place.line(), place.file()));
        emit(Event::Panic, 0, panic.payload_as_str().unwrap_or("no message"));
    });
}
