//! A toolset's state, and the ways in which tools reach it.

use std::cell::{Cell, RefCell};
use std::fmt::{self, Debug, Display};
use std::ops::{Deref, DerefMut};
use std::sync::{Arc, PoisonError, RwLockReadGuard, RwLockWriteGuard, TryLockError};

#[cfg(not(target_family = "wasm"))]
use crate::api::loan::Queue;
use crate::api::lock::Lock;
use crate::api::object::{Place, gone};
use crate::api::signal::Signal;
#[cfg(all(feature = "mcp", not(target_family = "wasm")))]
use crate::host::server::blocking::for_lock;

#[cfg(not(all(feature = "mcp", not(target_family = "wasm"))))]
fn for_lock<T>(wait: impl FnOnce() -> T) -> T {
    wait()
}

/// The toolset's state, borrowed for a synchronous call with the promise that nothing changes.
///
/// A tool that takes this is marked read-only, so agents may call it without asking the person.
/// Take `&S` instead if the tool writes through a cell, a signal or a connection.
///
/// ```
/// use webmcp_tool::{ReadOnly, webmcp_tool};
///
/// pub struct Cart {
///     prices: Vec<u32>,
/// }
///
/// /// Gives the cart's total, in cents.
/// #[webmcp_tool]
/// pub fn total(cart: ReadOnly<Cart>) -> u32 {
///     cart.prices.iter().sum()
/// }
///
/// assert_eq!(total(ReadOnly::new(&Cart { prices: vec![250, 100] })), 350);
/// ```
#[derive(Debug)]
pub struct ReadOnly<'a, S: ?Sized>(&'a S);

impl<'a, S: ?Sized> ReadOnly<'a, S> {
    /// Wraps `state`, for calling a tool as an ordinary function.
    pub fn new(state: &'a S) -> Self {
        Self(state)
    }

    /// The state for the whole call, for a result that borrows from it.
    pub fn get(self) -> &'a S {
        self.0
    }
}

impl<'a, S: ?Sized> From<&'a S> for ReadOnly<'a, S> {
    fn from(state: &'a S) -> Self {
        Self(state)
    }
}

impl<S: ?Sized> Clone for ReadOnly<'_, S> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<S: ?Sized> Copy for ReadOnly<'_, S> {}

impl<S: ?Sized> Deref for ReadOnly<'_, S> {
    type Target = S;

    fn deref(&self) -> &S {
        self.0
    }
}

/// A handle to the toolset's state, for an `async fn`. Clones share the state.
///
/// The state is only ever held inside a closure, so a tool that waits cannot block another call.
///
/// ```
/// use webmcp_tool::{Shared, toolset, webmcp_tool};
///
/// #[derive(Default)]
/// pub struct Inbox {
///     messages: Vec<String>,
/// }
///
/// /// Waits for a message, and gives the latest.
/// #[webmcp_tool(read_only)]
/// pub async fn wait_for_message(inbox: Shared<Inbox>) -> String {
///     inbox.until(|inbox| inbox.messages.last().cloned()).await
/// }
///
/// toolset!(pub Mail: Inbox { wait_for_message });
///
/// // Your own code has the same handle. This write wakes any call that is waiting.
/// let mail = Mail::new();
/// mail.state().write(|inbox| inbox.messages.push("Hello".into()));
/// ```
#[derive(Default)]
pub struct Shared<S>(Arc<Guarded<S>>);

#[derive(Default)]
struct Guarded<S> {
    /// A panic does not poison it: on a server a panic fails one call, and the rest go on.
    value: Lock<Place<S>>,
    written: Arc<Signal>,
    #[cfg(not(target_family = "wasm"))]
    queue: Queue,
}

impl<S> Shared<S> {
    /// Takes `state` into a new handle.
    pub fn new(state: S) -> Self {
        Self::at(Place::Own(Arc::new(state)))
    }

    pub(crate) fn at(place: Place<S>) -> Self {
        Self(Arc::new(Guarded {
            value: Lock::new(place),
            written: Arc::default(),
            #[cfg(not(target_family = "wasm"))]
            queue: Queue::default(),
        }))
    }

    /// Looks at the state.
    ///
    /// # Panics
    ///
    /// Inside [`write`](Self::write) or a `&mut` tool on the same state. Inside another `read` or a
    /// tool that borrows the state, only if another thread is waiting to write.
    #[track_caller]
    pub fn read<T>(&self, look: impl FnOnce(&S) -> T) -> T {
        match self.try_read(look) {
            Ok(value) => value,
            Err(held) => panic!("{held}"),
        }
    }

    /// Changes the state, and wakes every [`until`](Self::until). It blocks its thread while an
    /// `async fn(&self)` tool is running.
    ///
    /// # Panics
    ///
    /// Inside another `read` or `write`, or a tool that borrows the same state. Also where blocking
    /// would keep an `async fn(&self)` tool from ending: in a page, in the task that runs that tool,
    /// and on a single-threaded runtime outside a served tool. Use `write_async` there.
    #[track_caller]
    pub fn write<T>(&self, change: impl FnOnce(&mut S) -> T) -> T {
        match self.try_write(change) {
            Ok(value) => value,
            Err(held) => panic!("{held}"),
        }
    }

    /// Like [`write`](Self::write), but it awaits the end of any `async fn(&self)` tools.
    #[cfg(not(target_family = "wasm"))]
    pub async fn write_async<T>(&self, change: impl FnOnce(&mut S) -> T) -> T {
        let _turn = self.0.queue.turn(|| self.is_lent()).await;
        self.write(change)
    }

    /// Like [`read`](Self::read), for code that may run while its caller holds the state.
    pub fn try_read<T>(&self, look: impl FnOnce(&S) -> T) -> Result<T, StateHeld> {
        Ok(look(&*self.borrow(false)?))
    }

    /// Like [`write`](Self::write), for code that may run while its caller holds the state.
    pub fn try_write<T>(&self, change: impl FnOnce(&mut S) -> T) -> Result<T, StateHeld> {
        Ok(change(&mut *self.borrow_mut()?))
    }

    /// Waits until `look` gives a value. It is asked at once, and again after each write.
    pub async fn until<T>(&self, mut look: impl FnMut(&S) -> Option<T>) -> T {
        loop {
            let written = self.0.written.next();
            if let Some(value) = self.read(&mut look) {
                return value;
            }
            written.await;
        }
    }

    /// Shows the state to `look` at once, and again after writes, until the future is dropped.
    ///
    /// Spawn it to keep a framework's signal up to date with what agents do.
    pub fn watch<F: FnMut(&S)>(&self, mut look: F) -> impl Future<Output = ()> + use<S, F> {
        let shared = self.clone();
        let never = move |state: &S| {
            look(state);
            None
        };
        async move { shared.until(never).await }
    }

    pub(crate) fn written(&self) -> &Signal {
        &self.0.written
    }

    /// Lets go of the page's object, if that is where the state is.
    pub(crate) fn leave_object(&self) {
        if let Some(mut place) = self.0.value.try_write().ok().filter(|it| it.object().is_some()) {
            *place = Place::Gone;
        }
    }

    /// `may_change` is for a tool that takes `&S`, and so may write through a cell.
    pub(crate) fn borrow(&self, may_change: bool) -> Result<Reading<'_, S>, StateHeld> {
        let lock = &self.0.value;
        let (guard, _hold) = self.hold(may_change, lock.try_read(), || lock.read())?;
        Ok(Borrow { object: guard.object().map(|it| (it.read)(it.address)), guard, _hold })
    }

    #[cfg_attr(target_family = "wasm", expect(clippy::never_loop, reason = "a page cannot wait"))]
    pub(crate) fn borrow_mut(&self) -> Result<Writing<'_, S>, StateHeld> {
        let lock = &self.0.value;
        #[cfg(not(target_family = "wasm"))]
        let mut _turn = None;
        loop {
            let (guard, mut _hold) = self.hold(false, lock.try_write(), || lock.write())?;
            if !guard.is_lent() {
                _hold.may_change = true;
                let object = guard.object().map(|it| (it.write)(it.address));
                return Ok(Borrow { object, guard, _hold });
            }
            drop((guard, _hold));
            #[cfg(target_family = "wasm")]
            return Err(StateHeld(()));
            #[cfg(not(target_family = "wasm"))]
            {
                _turn = Some(self.0.queue.blocking_turn(|| self.is_lent()).ok_or(StateHeld(()))?);
            }
        }
    }

    pub(super) fn with_place<T>(&self, look: impl FnOnce(&Place<S>) -> T) -> T {
        look(&self.0.value.read().unwrap_or_else(PoisonError::into_inner))
    }

    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn queue(&self) -> &Queue {
        &self.0.queue
    }

    /// It never waits. Whoever holds the lock for writing has seen that there is no loan, or will.
    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn is_lent(&self) -> bool {
        match self.0.value.try_read() {
            Ok(place) => place.is_lent(),
            Err(TryLockError::Poisoned(poisoned)) => poisoned.get_ref().is_lent(),
            Err(TryLockError::WouldBlock) => false,
        }
    }

    #[cfg(not(target_family = "wasm"))]
    pub(crate) fn is_locked(&self) -> bool {
        matches!(self.0.value.try_write(), Err(TryLockError::WouldBlock))
    }

    fn hold<G>(
        &self,
        may_change: bool,
        attempt: Result<G, TryLockError<G>>,
        wait: impl FnOnce() -> Result<G, PoisonError<G>>,
    ) -> Result<(G, Hold<'_>), StateHeld> {
        let written = &self.0.written;
        let guard = match attempt {
            Ok(guard) => guard,
            Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
            Err(TryLockError::WouldBlock) if Hold::is_on_this_thread(written) => {
                return Err(StateHeld(()));
            }
            Err(TryLockError::WouldBlock) => for_lock(wait).unwrap_or_else(PoisonError::into_inner),
        };
        Ok((guard, Hold::new(written, may_change)))
    }
}

impl<S> Clone for Shared<S> {
    fn clone(&self) -> Self {
        Self(Arc::clone(&self.0))
    }
}

impl<S> From<S> for Shared<S> {
    fn from(state: S) -> Self {
        Self::new(state)
    }
}

impl<S: Debug> Debug for Shared<S> {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.debug_tuple("Shared").field(&self.0.value).finish()
    }
}

/// The state was asked for by code that runs while its own caller holds it.
#[derive(Debug)]
pub struct StateHeld(());

impl Display for StateHeld {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(
            "The state is already held further up this call, or by an `async fn(&self)` that is \
             waiting. Use the reference that is in hand, let go of it first, or await `write_async`.",
        )
    }
}

impl std::error::Error for StateHeld {}

/// The lock is released first, and waiters are woken after.
#[doc(hidden)]
pub struct Borrow<'s, S, G: Deref<Target = Place<S>>, O: ?Sized> {
    object: Option<Box<O>>,
    guard: G,
    _hold: Hold<'s>,
}

pub type Reading<'s, S> = Borrow<'s, S, RwLockReadGuard<'s, Place<S>>, dyn Deref<Target = S>>;
pub type Writing<'s, S> = Borrow<'s, S, RwLockWriteGuard<'s, Place<S>>, dyn DerefMut<Target = S>>;

impl<S, G: Deref<Target = Place<S>>, O: Deref<Target = S> + ?Sized> Deref for Borrow<'_, S, G, O> {
    type Target = S;

    fn deref(&self) -> &S {
        match (&*self.guard, &self.object) {
            (Place::Own(state), _) => state,
            (_, object) => object.as_deref().unwrap_or_else(|| gone()),
        }
    }
}

impl<S> DerefMut for Writing<'_, S> {
    fn deref_mut(&mut self) -> &mut S {
        match (&mut *self.guard, &mut self.object) {
            (Place::Own(state), _) => Arc::get_mut(state),
            (_, object) => object.as_deref_mut().map(DerefMut::deref_mut),
        }
        .unwrap_or_else(|| gone())
    }
}

const HAS_THREADS: bool = !cfg!(target_family = "wasm") || cfg!(target_feature = "atomics");

const LISTS_HOLDS: bool = HAS_THREADS || cfg!(feature = "page");

thread_local! {
    /// The states that this thread holds. Waiting for one of them would never end, and after a trap
    /// their watchers must be woken.
    pub(crate) static HELD: RefCell<Vec<Arc<Signal>>> = const { RefCell::new(Vec::new()) };
    /// Set by a host that must hear of writes to any state.
    pub(crate) static ON_WRITE: Cell<Option<fn(&Signal)>> = const { Cell::new(None) };
}

struct Hold<'s> {
    written: &'s Signal,
    may_change: bool,
}

impl<'s> Hold<'s> {
    fn new(written: &'s Arc<Signal>, may_change: bool) -> Self {
        if LISTS_HOLDS {
            HELD.with_borrow_mut(|held| held.push(Arc::clone(written)));
        }
        Self { written, may_change }
    }

    fn is_on_this_thread(written: &Arc<Signal>) -> bool {
        !HAS_THREADS || HELD.with_borrow(|held| held.iter().any(|it| Arc::ptr_eq(it, written)))
    }
}

impl Drop for Hold<'_> {
    fn drop(&mut self) {
        if LISTS_HOLDS {
            HELD.with_borrow_mut(Vec::pop);
        }
        if self.may_change {
            announce(self.written);
        }
    }
}

pub(super) fn announce(written: &Signal) {
    written.raise();
    if let Some(notify) = ON_WRITE.get() {
        notify(written);
    }
}
