//! Checks at compile time that tools belong in their toolset.

use std::marker::PhantomData;

use crate::call::{ErasedTool, IS_DESCRIBED, Run, ToolDescriber};

/// A tool that takes the state `S` and the provided type `P`.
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
    can_be_served: bool,
}

const BROKEN: ErasedTool = ErasedTool { run: |_| None, with_defaults: None, describer: None };

pub enum NoState {}

pub enum NothingProvided {}

impl<S, P> Tool<S, P> {
    pub const fn new(
        name: &'static str,
        describer: &'static ToolDescriber,
        is_send: bool,
        run: Run,
    ) -> Self {
        let has_body = !describer.description.needs_handler;
        let erased = ErasedTool {
            run,
            with_defaults: if has_body {
                None
            } else {
                Some(|schema, it| schema.with_defaults(it))
            },
            describer: if IS_DESCRIBED { Some(describer) } else { None },
        };
        Self {
            listed: Listed { erased, name, can_be_served: is_send && has_body },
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
            listed: Listed { erased: BROKEN, name, can_be_served: true },
            is_called_as_free: false,
            takes: PhantomData,
        }
    }
}

// The second parameter keeps each pair of impls from overlapping, and is inferred.
pub enum Same {}
pub enum Unused {}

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
    message = "this tool takes `Provided<{Self}>`, but its toolset is provided with `{P}`",
    label = "nobody supplies `{Self}`",
    note = "write `toolset!(Name with {Self} {{ .. }})`; to provide several values, put them in one struct"
)]
pub trait ProvidedBy<P, How> {}

#[diagnostic::do_not_recommend]
impl<P> ProvidedBy<P, Same> for P {}
#[diagnostic::do_not_recommend]
impl<P> ProvidedBy<P, Unused> for NothingProvided {}

pub const fn list<State, Provided, S, P, HowS, HowP>(tool: Tool<S, P>) -> Listed
where
    S: StateOf<State, HowS>,
    P: ProvidedBy<Provided, HowP>,
{
    tool.listed
}

pub const fn erase<const COUNT: usize>(tools: &[Listed]) -> [ErasedTool; COUNT] {
    let (mut erased, mut index) = ([BROKEN; COUNT], 0);
    while index < COUNT {
        erased[index] = tools[index].erased;
        index += 1;
    }
    erased
}

/// Walks a toolset's tools in a constant. A table of `SLOTS` keeps that linear in their number.
pub struct ToolList<const SLOTS: usize> {
    tools: &'static [Listed],
    next: usize,
    names: [Option<&'static str>; SLOTS],
    keys: [Option<&'static str>; SLOTS],
}

impl<const SLOTS: usize> ToolList<SLOTS> {
    pub const fn new(tools: &'static [Listed]) -> Self {
        Self { tools, next: 0, names: [None; SLOTS], keys: [None; SLOTS] }
    }

    /// Moves to the next tool, and says whether an earlier one has its name.
    pub const fn next_repeats_name(&mut self) -> bool {
        self.next += 1;
        !insert(&mut self.names, self.tools[self.next - 1].name)
    }

    pub const fn repeats_key(&mut self, key: &'static str) -> bool {
        !insert(&mut self.keys, key)
    }

    pub const fn next_can_be_served(&mut self) -> bool {
        self.next += 1;
        self.tools[self.next - 1].can_be_served
    }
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
