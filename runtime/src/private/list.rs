//! Checks at compile time that tools belong in their toolset.

use std::any::{Any, TypeId};
use std::marker::PhantomData;

use webmcp_tool_core::check::Extras;

use crate::Provided;
use crate::call::{Access, Choices, ErasedTool, IS_DESCRIBED, Limits, Run, ToolDescriber};

/// A tool that takes the state `S` and the provided types `P`, which are a list `(A, (B, ()))`.
pub struct Tool<S, P> {
    listed: Listed,
    is_called_as_free: bool,
    takes: PhantomData<fn(S, P)>,
}

/// A tool with what only these checks need to know, which stays out of the program.
#[derive(Clone, Copy)]
pub struct Listed {
    erased: ErasedTool,
    name: &'static str,
    key: &'static str,
    access: Access,
    can_be_served: bool,
    /// `None` for a broken tool.
    has_scopes: Option<bool>,
}

const BROKEN: Listed = Listed {
    erased: ErasedTool {
        run: |_| None,
        extras: Extras::NONE,
        with_defaults: None,
        choices: None,
        #[cfg(not(target_family = "wasm"))]
        access: Access::None,
        describer: None,
    },
    name: "",
    key: "",
    access: Access::None,
    can_be_served: true,
    has_scopes: None,
};

pub enum NoState {}

impl<S, P> Tool<S, P> {
    pub const fn new(
        [name, key]: [&'static str; 2],
        describer: &'static ToolDescriber,
        access: Access,
        choices: Option<&'static Choices>,
        is_send: bool,
        extras: Extras,
        run: Run,
    ) -> Self {
        let has_body = !describer.description.needs_handler;
        let erased = ErasedTool {
            run,
            extras,
            with_defaults: if has_body {
                None
            } else {
                Some(|schema, it| schema.with_defaults(it))
            },
            choices,
            #[cfg(not(target_family = "wasm"))]
            access,
            describer: if IS_DESCRIBED { Some(describer) } else { None },
        };
        let has_scopes = Some(describer.description.scopes.is_some());
        Self {
            listed: Listed {
                erased,
                name,
                key,
                access,
                can_be_served: is_send && has_body,
                has_scopes,
            },
            is_called_as_free: false,
            takes: PhantomData,
        }
    }

    pub const fn called_as_free(self) -> Self {
        Self { is_called_as_free: true, ..self }
    }

    /// For a tool listed as `Type::function`. If the attribute saw no sign of the `impl`, it would
    /// call a free function of the same name.
    #[track_caller]
    pub const fn associated(self) -> Self {
        assert!(
            !self.is_called_as_free,
            "a tool in an `impl` must take `&self` or mention `Self`; otherwise move it out of the `impl`"
        );
        self
    }

    /// Stands in for a tool whose definition has an error, so that its toolset adds no second one.
    pub const fn broken(name: &'static str) -> Self {
        Self {
            listed: Listed { name, key: name, ..BROKEN },
            is_called_as_free: false,
            takes: PhantomData,
        }
    }
}

/// A toolset as `..` finds it.
pub struct Included<S, P> {
    pub tools: &'static [Listed],
    pub limits: Limits,
    pub server_only: bool,
    pub takes: PhantomData<fn(S, P)>,
}

// The second parameter keeps each pair of impls from overlapping, and is inferred.
pub enum Same {}
pub enum Unused {}
pub struct Later<How>(How);

#[diagnostic::on_unimplemented(
    message = "this tool takes the state `{Self}`, but its toolset's state is `{S}`",
    label = "takes `{Self}` as its state",
    note = "write `toolset!(Name: {Self} {{ .. }})`; if `{Self}` is an argument, take it by value and not by reference"
)]
pub trait StateOf<S, How> {}

#[diagnostic::do_not_recommend]
impl<S> StateOf<S, Same> for S {}
#[diagnostic::do_not_recommend]
impl<S> StateOf<S, Unused> for NoState {}

#[diagnostic::on_unimplemented(
    message = "this tool takes `Provided<{Self}>`, which its toolset does not provide",
    label = "nobody supplies `{Self}`",
    note = "write `toolset!(Name with {Self} {{ .. }})`, or `with Other, {Self}` to provide several"
)]
pub trait ProvidedBy<P, How> {}

#[diagnostic::do_not_recommend]
impl<T, Rest> ProvidedBy<(T, Rest), Same> for T {}
#[diagnostic::do_not_recommend]
impl<T: ProvidedBy<Rest, How>, Other, Rest, How> ProvidedBy<(Other, Rest), Later<How>> for T {}

pub trait AllProvidedBy<P, How> {}

impl<P> AllProvidedBy<P, Unused> for () {}
impl<P, T: ProvidedBy<P, How>, Rest: AllProvidedBy<P, HowRest>, How, HowRest>
    AllProvidedBy<P, (How, HowRest)> for (T, Rest)
{
}

pub const fn list<State, Provided, S, P, HowS, HowP>(tool: Tool<S, P>) -> Listed
where
    S: StateOf<State, HowS>,
    P: AllProvidedBy<Provided, HowP>,
{
    tool.listed
}

/// The including toolset's settings apply, so they must not undo what the included one promises.
#[track_caller]
pub const fn include<State, Provided, S, P, HowS, HowP>(
    included: Included<S, P>,
    limits: Limits,
    server_only: bool,
) -> &'static [Listed]
where
    S: StateOf<State, HowS>,
    P: AllProvidedBy<Provided, HowP>,
{
    assert!(
        server_only || !included.server_only,
        "the included toolset is `server_only`; write `#[webmcp(server_only)]` on this one too"
    );
    let (own, default) = (included.limits, Limits::DEFAULT);
    assert!(
        (own.max_input_bytes == default.max_input_bytes
            || limits.max_input_bytes <= own.max_input_bytes)
            && (own.max_depth == default.max_depth || limits.max_depth <= own.max_depth),
        "the included toolset has a lower `max_input_bytes` or `max_depth`; set it on this one too"
    );
    included.tools
}

#[diagnostic::on_unimplemented(
    message = "each of several provided values is cloned for the tools that take it, and `{Self}` is not `Clone`",
    label = "derive `Clone` for it, or provide an `Arc<{Self}>`"
)]
pub trait Part: Clone + 'static {}

#[diagnostic::do_not_recommend]
impl<T: Clone + 'static> Part for T {}

pub fn provided_part<T: Part>(value: &T, wanted: TypeId) -> Option<Box<dyn Any>> {
    (wanted == TypeId::of::<T>()).then(|| Box::new(Provided::new(value.clone())) as Box<dyn Any>)
}

/// Each entry of a `toolset!` is a list of tools, since one may include another toolset.
type Entries = &'static [&'static [Listed]];

pub const fn count(mut entries: Entries) -> usize {
    let mut count = 0;
    while let [entry, rest @ ..] = entries {
        (count, entries) = (count + entry.len(), rest);
    }
    count
}

pub const fn flatten<const COUNT: usize>(mut entries: Entries) -> [Listed; COUNT] {
    let (mut tools, mut index) = ([BROKEN; COUNT], 0);
    while let [entry, later @ ..] = entries {
        let mut entry = *entry;
        while let [tool, rest @ ..] = entry {
            (tools[index], index, entry) = (*tool, index + 1, rest);
        }
        entries = later;
    }
    tools
}

pub const fn erase<const COUNT: usize>(tools: &[Listed]) -> [ErasedTool; COUNT] {
    let (mut erased, mut index) = ([BROKEN.erased; COUNT], 0);
    while index < COUNT {
        erased[index] = tools[index].erased;
        index += 1;
    }
    erased
}

/// Walks a toolset's entries in a constant. A table of `SLOTS` keeps that linear in their number.
pub struct ToolList<const SLOTS: usize> {
    later: Entries,
    /// The tools of the present entry.
    tools: &'static [Listed],
    names: [Option<&'static str>; SLOTS],
    keys: [Option<&'static str>; SLOTS],
    any_has_scopes: bool,
    any_writes: bool,
}

/// `Iterator::any` for a constant.
macro_rules! any {
    ($tool:ident in $tools:expr => $test:expr) => {{
        let (mut rest, mut found): (&[Listed], _) = ($tools, false);
        while let [$tool, later @ ..] = rest {
            (found, rest) = (found | $test, later);
        }
        found
    }};
}

impl<const SLOTS: usize> ToolList<SLOTS> {
    pub const fn new(entries: Entries, all: &'static [Listed]) -> Self {
        Self {
            later: entries,
            tools: &[],
            names: [None; SLOTS],
            keys: [None; SLOTS],
            any_has_scopes: any!(tool in all => matches!(tool.has_scopes, Some(true))),
            any_writes: any!(tool in all => matches!(tool.access, Access::Mutable | Access::Shared)),
        }
    }

    pub const fn advance(&mut self) {
        if let [next, later @ ..] = self.later {
            (self.tools, self.later) = (next, later);
        }
    }

    pub const fn repeats_name(&mut self) -> bool {
        any!(tool in self.tools => !insert(&mut self.names, tool.name))
    }

    pub const fn repeats_key(&mut self) -> bool {
        any!(tool in self.tools => !insert(&mut self.keys, tool.key))
    }

    pub const fn forgets_scopes(&self) -> bool {
        self.any_has_scopes && any!(tool in self.tools => matches!(tool.has_scopes, Some(false)))
    }

    /// A page cannot wait for a loan to end, and cannot lend an object that JavaScript owns.
    pub const fn cannot_lend(&self, is_class: bool, is_provided: bool) -> bool {
        cfg!(target_family = "wasm")
            && (!is_provided || cfg!(feature = "page"))
            && (is_class || self.any_writes)
            && any!(tool in self.tools => matches!(tool.access, Access::Lent))
    }

    pub const fn can_be_served(&self) -> bool {
        can_be_served(self.tools)
    }
}

pub const fn can_be_served(tools: &[Listed]) -> bool {
    !any!(tool in tools => !tool.can_be_served)
}

/// False if `text` is there already. The table must have a free slot.
const fn insert(table: &mut [Option<&'static str>], text: &'static str) -> bool {
    let (mut hash, mut rest) = (0usize, text.as_bytes());
    while let [byte, later @ ..] = rest {
        hash = (hash * 131 + *byte as usize) % 8_388_593;
        rest = later;
    }
    let mut slot = hash * 257 % table.len();
    while let Some(taken) = table[slot] {
        if equal(taken.as_bytes(), text.as_bytes()) {
            return false;
        }
        slot = (slot + 1) % table.len();
    }
    table[slot] = Some(text);
    true
}

/// From the end, where numbered names differ.
const fn equal(mut left: &[u8], mut right: &[u8]) -> bool {
    while let ([left_rest @ .., a], [right_rest @ .., b]) = (left, right) {
        if *a != *b {
            return false;
        }
        (left, right) = (left_rest, right_rest);
    }
    left.is_empty() && right.is_empty()
}
