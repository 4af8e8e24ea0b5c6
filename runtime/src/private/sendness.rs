//! Finds out whether a tool's future is `Send`, without demanding it.
//!
//! `(&FutureOf::new(|| tool(..))).sendness()` takes the first trait below if it applies, and the
//! second through one more reference.

use std::marker::PhantomData;

use crate::call::{Outcome, Sendness, Started};

pub struct FutureOf<F>(PhantomData<fn() -> F>);

impl<F> FutureOf<F> {
    pub fn new(_never_called: impl FnOnce() -> F) -> Self {
        Self(PhantomData)
    }
}

/// A value of any type, for closures that are only there to be type-checked.
pub fn unreachable<T>() -> T {
    unreachable!()
}

pub trait FutureIsSend {
    fn sendness(&self) -> Sendness<true> {
        Sendness
    }
}

impl<F: Send> FutureIsSend for FutureOf<F> {}

pub trait FutureIsLocal {
    fn sendness(&self) -> Sendness<false> {
        Sendness
    }
}

impl<F> FutureIsLocal for &FutureOf<F> {}

impl Sendness<true> {
    pub fn start(self, future: impl Future<Output = Outcome> + Send + 'static) -> Started {
        Started::Send(Box::pin(future))
    }
}

impl Sendness<false> {
    pub fn start(self, future: impl Future<Output = Outcome> + 'static) -> Started {
        Started::Local(Box::pin(future))
    }
}

pub const fn is_send<const IS_SEND: bool>(_: fn() -> Sendness<IS_SEND>) -> bool {
    IS_SEND
}

pub struct Served<const CAN_BE: bool>;

#[diagnostic::on_unimplemented(
    message = "the tool `{Tool}` cannot be served: its future is not `Send`, or it has no body",
    label = "a server runs every tool of this toolset on its own threads",
    note = "hold no `Rc`, `RefCell` borrow or JavaScript value across an `.await`, or serve a toolset without this tool"
)]
pub trait CanBeServed<Tool> {}

#[diagnostic::do_not_recommend]
impl<Tool> CanBeServed<Tool> for Served<true> {}
