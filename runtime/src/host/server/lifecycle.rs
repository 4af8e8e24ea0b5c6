//! How a server stops: no call begins, questions end, and writes finish.

use std::convert::Infallible;
use std::sync::LazyLock;
use std::time::Duration;

use tokio::sync::watch;
use tokio::task::JoinHandle;
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;
use tokio_util::task::task_tracker::TaskTrackerToken;

/// How long a read-only call may go on once the server is stopping. It may be waiting for good.
pub(super) const TIME_TO_READ: Duration = Duration::from_secs(5);

#[derive(Clone, Default)]
pub(super) struct Lifecycle {
    stopping: CancellationToken,
    calls: TaskTracker,
}

impl Lifecycle {
    /// Counts a call until the token is dropped. `None` if the server is stopping.
    pub fn admit(&self) -> Option<TaskTrackerToken> {
        let token = self.calls.token();
        (!self.stopping.is_cancelled()).then_some(token)
    }

    /// Runs a part of a call that may outlast the call's answer.
    pub fn spawn<T: Send + 'static>(
        &self,
        work: impl Future<Output = T> + Send + 'static,
    ) -> JoinHandle<T> {
        self.calls.spawn(work)
    }

    pub async fn stopping(&self) {
        self.stopping.cancelled().await;
    }

    /// Completes when every call has ended. `time_to_finish` is what each write is given.
    pub async fn stop(&self, time_to_finish: Duration) {
        self.stopping.cancel();
        self.calls.close();
        // Hooks get a moment to hear of the calls that were cut off.
        let patience = time_to_finish.max(TIME_TO_READ).saturating_add(Duration::from_secs(1));
        let _ = tokio::time::timeout(patience, self.calls.wait()).await;
    }
}

/// Completes at Ctrl-C or SIGTERM.
///
/// From this call on, the first such signal no longer ends the process by itself. A second one does,
/// and so does one that comes when no such future is left.
pub fn signal() -> impl Future<Output = ()> + Send + 'static {
    static RAISED: LazyLock<watch::Sender<bool>> = LazyLock::new(|| {
        let raised = watch::Sender::new(false);
        listen(raised.clone());
        raised
    });
    let mut raised = RAISED.subscribe();
    async move { drop(raised.wait_for(|raised| *raised).await) }
}

/// On a thread and a runtime of its own, since the app's runtime may have no driver for signals.
fn listen(raised: watch::Sender<bool>) {
    let (listening, is_listening) = std::sync::mpsc::channel::<()>();
    let hear = async move {
        #[cfg(unix)]
        let (mut interrupt, mut terminate) = {
            use tokio::signal::unix::{SignalKind, signal};
            (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?)
        };
        #[cfg(windows)]
        let (mut interrupt, mut terminate) =
            (tokio::signal::windows::ctrl_c()?, tokio::signal::windows::ctrl_break()?);
        drop(listening);
        loop {
            // What a shell reports for a process that each has killed.
            let status =
                tokio::select! { _ = interrupt.recv() => 130, _ = terminate.recv() => 143 };
            if raised.is_closed() || raised.send_replace(true) {
                std::process::exit(status);
            }
        }
    };
    std::thread::spawn(|| {
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let Err(error): std::io::Result<Infallible> = runtime.and_then(|it| it.block_on(hear));
        tracing::warn!(%error, "signals cannot be heard, so they will end the process at once");
    });
    let _ = is_listening.recv();
}
