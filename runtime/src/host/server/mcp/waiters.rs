//! Lets one message from the client reach the call that waits for it.

use std::collections::hash_map::{Entry, HashMap};
use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use tokio::sync::oneshot;

pub(super) struct Waiters<K, T>(Arc<Mutex<HashMap<K, oneshot::Sender<T>>>>);

impl<K, T> Default for Waiters<K, T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<K: Clone + Eq + Hash, T> Waiters<K, T> {
    pub fn wait(&self, key: K) -> Waiting<K, T> {
        let (sender, receiver) = oneshot::channel();
        self.lock().insert(key.clone(), sender);
        Waiting { waiters: Self(Arc::clone(&self.0)), key: Some(key), receiver }
    }

    /// Whether anyone was waiting.
    pub fn deliver(&self, key: &K, value: T) -> bool {
        let waiter = self.lock().remove(key);
        waiter.is_some_and(|waiter| waiter.send(value).is_ok())
    }

    fn lock(&self) -> MutexGuard<'_, HashMap<K, oneshot::Sender<T>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A place among the [`Waiters`], given up when dropped.
pub(super) struct Waiting<K: Clone + Eq + Hash, T> {
    waiters: Waiters<K, T>,
    /// Taken when it is dropped.
    key: Option<K>,
    receiver: oneshot::Receiver<T>,
}

impl<K: Clone + Eq + Hash, T> Waiting<K, T> {
    /// Never ends if a later waiter has taken the same key.
    pub async fn delivered(&mut self) -> T {
        match (&mut self.receiver).await {
            Ok(value) => value,
            Err(_) => std::future::pending().await,
        }
    }
}

impl<K: Clone + Eq + Hash, T> Drop for Waiting<K, T> {
    fn drop(&mut self) {
        self.receiver.close();
        if let Some(key) = self.key.take()
            && let Entry::Occupied(waiter) = self.waiters.lock().entry(key)
            && waiter.get().is_closed()
        {
            waiter.remove();
        }
    }
}
