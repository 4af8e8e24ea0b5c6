//! `page::precompute!`, and what its expansions call.

#![allow(missing_docs, reason = "what is public here is only reached through `__private`")]

use std::any::TypeId;
use std::cell::RefCell;

use webmcp_tool_core::plan::Plan;

use super::host;
pub use super::prepared::Label;
use super::prepared::{Prepare, Prepared};
use crate::call::{ErasedTool, ErasedToolset};
use crate::{ToolError, Toolset};
#[cfg(all(target_family = "wasm", target_os = "unknown"))]
pub use {twin::reply_with, webmcp_tool_precompute::precompute};

/// Lists every toolset that the app registers, so that a release carries finished definitions.
///
/// Write it as the first statement of `main`, or of whatever starts your wasm: in the binary or
/// cdylib, although the toolsets and the calls to [`register`](crate::page::register) may be in
/// any crate. With the feature `precompute`, a toolset that is not listed is refused.
///
/// ```
/// # use webmcp_tool::{page, toolset, webmcp_tool};
/// # /// Answers.
/// # #[webmcp_tool]
/// # fn ping() {}
/// # toolset!(Hello { ping });
/// page::precompute!(Hello);
/// page::register(Hello::new()).forget();
/// ```
#[doc(hidden)]
#[macro_export]
macro_rules! __precompute {
    ($($toolset:ty),+ $(,)?) => {{
        // The interpreter has no threads.
        #[cfg(all(target_family = "wasm", target_os = "unknown", not(debug_assertions), not(target_feature = "atomics")))]
        $crate::__private::precompute::precompute! { ($crate::__precompute_step!) $($toolset),+ }
        #[cfg(not(all(target_family = "wasm", target_os = "unknown", not(debug_assertions), not(target_feature = "atomics"))))]
        $crate::__precompute_step! { @in_page [] $($toolset),+ }
    }};
}

#[doc(hidden)]
#[macro_export]
macro_rules! __precompute_step {
    (@in_page [] $($toolset:ty),+) => {
        $($crate::__private::precompute::list_for_page::<$toolset>();)+
    };
    (@export [$name:literal] $($toolset:ty),+) => {
        const _: () = {
            #[unsafe(export_name = $name)]
            extern "C" fn __export() {
                $crate::__private::precompute::reply_with(&[$(<$toolset as $crate::Toolset>::ERASED),+]);
            }
        };
    };
    (@finished [$(($listing:literal, $plan:literal, $labels:expr, $asks:literal, $has_choices:literal))+] $($toolset:ty),+) => {$(
        $crate::__private::precompute::list::<$toolset>(|| {
            const __WHOLE: &$crate::__private::ErasedToolset = <$toolset as $crate::Toolset>::ERASED;
            // In a block, since the toolset may have one of these names.
            {
                use $crate::__private::{ErasedToolset, precompute::{Label, bare_tools, finished}};
                static BARE: ErasedToolset = ErasedToolset {
                    tools: &bare_tools::<{ __WHOLE.tools.len() }>(__WHOLE.tools),
                    describer: ::core::option::Option::None,
                    ..*__WHOLE
                };
                finished::<$asks, $has_choices>(&BARE, $listing, $plan, &$labels)
            }
        });
    )+};
    (@error [$message:literal] $($toolset:ty),+) => {
        ::core::compile_error!($message);
        $crate::__precompute_step! { @in_page [] $($toolset),+ }
    };
    // rustc evaluates this only if it has found no error of its own, which would be the cause.
    (@error_if_sound [$message:literal] $($toolset:ty),+) => {
        {
            fn fail<T>() {
                const { ::core::panic!("{}", $message) }
            }
            fail::<()>();
        }
        $crate::__precompute_step! { @in_page [] $($toolset),+ }
    };
}

thread_local! {
    static LISTED: RefCell<Vec<(TypeId, Prepare)>> = const { RefCell::new(Vec::new()) };
}

pub fn list<T: Toolset>(prepare: Prepare) {
    // A server registers nothing, and should link nothing for it.
    if cfg!(target_family = "wasm") && listed(TypeId::of::<T>()).is_none() {
        LISTED.with_borrow_mut(|all| all.push((TypeId::of::<T>(), prepare)));
    }
}

pub fn list_for_page<T: Toolset>() {
    list::<T>(|| Prepared::in_page(T::ERASED));
}

fn listed(toolset: TypeId) -> Option<Prepare> {
    LISTED.with_borrow(|all| Some(all.iter().find(|it| it.0 == toolset)?.1))
}

pub(super) fn find(toolset: TypeId, name: &str) -> Result<Prepared, ToolError> {
    let unlisted = || {
        let advice = "` is not listed. Name it in `page::precompute!(..)`, at the start of `main`.";
        ToolError::new(["The toolset `", name, advice].concat())
    };
    listed(toolset).ok_or_else(unlisted)?()
}

/// Without their describers, so that the linker drops the text and the schema generators.
pub const fn bare_tools<const N: usize>(tools: &[ErasedTool]) -> [ErasedTool; N] {
    let mut bare = *tools.first_chunk().expect("`N` is their number");
    let mut index = 0;
    while index < N {
        bare[index].describer = None;
        index += 1;
    }
    bare
}

pub fn finished<const ASKS: bool, const HAS_CHOICES: bool>(
    toolset: &'static ErasedToolset,
    listing: &'static str,
    plan: &str,
    labels: &'static [Label],
) -> Result<Prepared, ToolError> {
    if ASKS {
        host::link_questions();
    }
    if HAS_CHOICES {
        host::link_choices();
    }
    let plan = Plan::unpack(plan).expect("the twin packed it");
    Ok(Prepared { toolset, plan: Box::leak(Box::new(plan)), listing, labels })
}

/// The side of the module that the macro runs.
#[cfg(all(target_family = "wasm", target_os = "unknown"))]
#[allow(unsafe_code, reason = "naming an import is unsafe")]
mod twin {
    use super::{ErasedToolset, Prepared};

    #[link(wasm_import_module = "webmcp")]
    unsafe extern "C" {
        /// The interpreter only reads the text.
        safe fn reply(is_ok: bool, text: *const u8, len: usize);
    }

    fn send(is_ok: bool, text: &str) {
        reply(is_ok, text.as_ptr(), text.len());
    }

    /// Replies with the values of the step `finished`, as Rust source.
    pub fn reply_with(toolsets: &[&'static ErasedToolset]) {
        std::panic::set_hook(Box::new(|panic| {
            send(false, &format!("a default value or a `JsonSchema` impl {panic}"));
        }));
        let source = toolsets.iter().map(|toolset| {
            let Prepared { listing, plan, labels, .. } = Prepared::work_out(toolset)?;
            let asks = toolset.describe().tools.iter().any(|tool| tool.confirm);
            let has_choices = toolset.tools.iter().any(|tool| tool.choices.is_some());
            Ok(format!("({listing:?}, {:?}, {labels:?}, {asks}, {has_choices})", plan.pack()))
        });
        match source.collect::<Result<String, crate::DefinitionError>>() {
            Ok(source) => send(true, &source),
            Err(faults) => send(false, &faults.to_string()),
        }
    }
}
