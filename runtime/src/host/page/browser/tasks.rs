//! Runs jobs a step at a time. The page polls them, rather than the app's executor, so that it
//! knows which one trapped and can still answer the rest.

use std::cell::RefCell;
use std::pin::Pin;
use std::rc::Rc;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Wake, Waker};

use super::js::PAGE;
use super::{find, panics};
use crate::call::{Encoder, Integers, Outcome, cancelled};
use crate::host::page::registered::{Job, Registered};
use crate::host::page::table::Table;
use crate::{Call, Progress};

struct Task {
    id: u32,
    registered: Rc<Registered>,
    tool: usize,
    call: Call,
    waker: Waker,
    future: Pin<Box<dyn Future<Output = Outcome>>>,
    /// Reports wait here, since the tool may hold the state while it makes them.
    reports: Arc<Mutex<Vec<Progress>>>,
}

struct WakeUp(u32);

impl Wake for WakeUp {
    fn wake(self: Arc<Self>) {
        PAGE.with(|page| page.wake(self.0));
    }
}

thread_local! {
    static PAUSED: RefCell<Table<Task>> = RefCell::default();
}

pub(super) fn start(id: u32, owner: u32, job: usize, tool: usize, json: String) {
    panics::guarded(|| match find(owner) {
        Some(registered) => step(Task::new(id, registered, Job::ALL[job], tool, json)),
        None => settle(id, &Err(cancelled())),
    });
}

pub(super) fn poll(id: u32) {
    resume(id, step);
}

pub(super) fn cancel(id: u32) {
    resume(id, Task::cancel);
}

fn resume(id: u32, then: impl FnOnce(Task)) {
    panics::guarded(|| {
        if let Some(task) = PAUSED.with_borrow_mut(|paused| paused.remove(id)) {
            then(task);
        }
    });
}

fn step(mut task: Task) {
    let id = task.id;
    let mut polled = None;
    Rc::clone(&task.registered).within(&mut || {
        polled.get_or_insert_with(|| task.poll());
    });
    match polled {
        Some(Poll::Pending) => PAUSED.with_borrow_mut(|paused| paused.insert(id, task)),
        Some(Poll::Ready(outcome)) => {
            task.end();
            settle(id, &outcome);
        }
        None => {
            task.cancel();
            settle(id, &Err(cancelled()));
        }
    }
}

fn settle(id: u32, outcome: &Outcome) {
    PAGE.with(|page| match outcome {
        Ok(json) => page.settle(id, true, json),
        Err(error) => page.settle(id, false, &error.to_json()),
    });
}

impl Task {
    fn new(id: u32, registered: Rc<Registered>, job: Job, tool: usize, json: String) -> Self {
        let waker = Waker::from(Arc::new(WakeUp(id)));
        let reports = Arc::new(Mutex::new(Vec::new()));
        let waiting = Arc::downgrade(&reports);
        let listener = registered.settings.borrow().on_progress.is_some().then(|| waker.clone());
        let call = Call::new(move |progress| {
            if let Ok(json) = Encoder::encode(&progress, Integers::Safe) {
                PAGE.with(|page| page.progress(id, &json));
            }
            if let Some(listener) = &listener
                && let Some(reports) = waiting.upgrade()
            {
                _ = reports.lock().map(|mut reports| reports.push(progress));
                listener.wake_by_ref();
            }
        });
        let future = Box::pin({
            let (registered, call) = (Rc::clone(&registered), call.clone());
            async move { registered.perform(job, tool, json, &call).await }
        });
        Self { id, registered, tool, call, waker, future, reports }
    }

    fn poll(&mut self) -> Poll<Outcome> {
        let polled = self.future.as_mut().poll(&mut Context::from_waker(&self.waker));
        let reports = self.reports.lock().map(|mut reports| std::mem::take(&mut *reports));
        for progress in reports.unwrap_or_default() {
            self.registered.report(self.id, self.tool, progress);
        }
        polled
    }

    fn cancel(self) {
        self.call.cancel();
        self.end();
    }

    fn end(self) {
        let Self { id, registered, future, .. } = self;
        let mut future = Some(future);
        registered.within(&mut || {
            future = None;
            registered.end_reports(id);
        });
    }
}
