//! Lets one message from the client reach the call that waits for it.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use slab::Slab;
use tokio::sync::oneshot;

/// Nearly every call waits for a cancellation, and few get one. So a message searches for its key,
/// which spares each call from hashing it.
pub(super) struct Waiters<K, T>(Arc<Mutex<Slab<Waiter<K, T>>>>);

struct Waiter<K, T> {
    key: K,
    /// Taken by the message.
    sender: Option<oneshot::Sender<T>>,
}

impl<K, T> Default for Waiters<K, T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<K, T> Waiters<K, T> {
    pub fn wait(&self, key: K) -> Waiting<K, T> {
        let (sender, receiver) = oneshot::channel();
        let place = self.lock().insert(Waiter { key, sender: Some(sender) });
        Waiting { waiters: Self(Arc::clone(&self.0)), place, receiver }
    }

    /// Whether anyone was waiting.
    pub fn deliver(&self, key: &K, value: T) -> bool
    where
        K: Eq,
    {
        let sender =
            self.lock().iter_mut().find_map(|(_, it)| it.sender.take_if(|_| it.key == *key));
        sender.is_some_and(|sender| sender.send(value).is_ok())
    }

    fn lock(&self) -> MutexGuard<'_, Slab<Waiter<K, T>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A place among the [`Waiters`], given up when dropped.
pub(super) struct Waiting<K, T> {
    waiters: Waiters<K, T>,
    place: usize,
    receiver: oneshot::Receiver<T>,
}

impl<K, T> Waiting<K, T> {
    pub async fn delivered(&mut self) -> T {
        (&mut self.receiver).await.expect("its sender stays until it has sent")
    }
}

impl<K, T> Drop for Waiting<K, T> {
    fn drop(&mut self) {
        self.waiters.lock().remove(self.place);
    }
}
