//! Carries progress from a tool, which never waits, to a client, which may be slow.

use std::collections::VecDeque;
use std::sync::{Mutex, MutexGuard, PoisonError};

use tokio::sync::Notify;

use crate::Progress;

/// Past this many unsent reports, a new one replaces the newest, so the last always arrives.
const BACKLOG: usize = 256;

#[derive(Default)]
pub(super) struct Reports {
    queue: Mutex<Queue>,
    changed: Notify,
}

#[derive(Default)]
struct Queue {
    unsent: VecDeque<Progress>,
    closed: bool,
}

impl Reports {
    pub fn push(&self, progress: Progress) {
        let mut queue = self.lock();
        if !queue.closed {
            queue.unsent.truncate(BACKLOG - 1);
            queue.unsent.push_back(progress);
            self.changed.notify_one();
        }
    }

    /// Ignores later reports. Those already made are still delivered.
    pub fn close(&self) {
        self.lock().closed = true;
        self.changed.notify_one();
    }

    pub async fn next(&self) -> Option<Progress> {
        loop {
            {
                let mut queue = self.lock();
                if queue.closed || !queue.unsent.is_empty() {
                    return queue.unsent.pop_front();
                }
            }
            self.changed.notified().await;
        }
    }

    fn lock(&self) -> MutexGuard<'_, Queue> {
        self.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
