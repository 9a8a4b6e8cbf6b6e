//! Undoes a change to the cluster however the work ends: by an error, a panic or a signal.

use std::panic;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, OnceLock};
use std::thread::{self, ThreadId};
use std::time::{Duration, Instant};

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGXFSZ};
use signal_hook::iterator::{Handle, Signals};
use yarn_error::{Error, Result};

use super::lock::lock;

/// A thread that has panicked keeps its locks, so the waits that follow a panic have limits.
const CHANGE_TIME_AFTER_PANIC: Duration = Duration::from_secs(3);
const CLEANUP_TIME_AFTER_PANIC: Duration = Duration::from_secs(60);

/// What has to be undone.
#[derive(Default)]
pub struct Changes<State> {
    in_progress: Mutex<()>,
    state: Mutex<State>,
}

impl<State> Changes<State> {
    /// Delays the cleanup until the guard is dropped. Hold it while a change is recorded and made, or undone.
    pub fn delay_cleanup(&self) -> MutexGuard<'_, ()> {
        lock(&self.in_progress)
    }

    /// `edit` must do nothing else, because the cleanup could not run after a panic in it.
    pub fn record<T>(&self, edit: impl FnOnce(&mut State) -> T) -> T {
        edit(&mut lock(&self.state))
    }
}

#[derive(Default)]
struct Ending {
    has_panicked: AtomicBool,
    cleanup_thread: OnceLock<ThreadId>,
    is_cleaned_up: Arc<AtomicBool>,
}

/// Runs `work` and then `clean_up`. After a signal or a panic, `clean_up` runs before the process ends.
pub fn run_with_cleanup<State: Default + Send, T>(
    changes: &Changes<State>,
    clean_up: impl FnOnce(State) + Send,
    work: impl FnOnce() -> Result<T>,
) -> Result<T> {
    let ending = Arc::new(Ending::default());
    let mut signals = register_signals(&ending.is_cleaned_up)
        .map_err(|cause| Error::new(format!("cannot install a handler for Ctrl-C: {cause}")))?;
    let handle = signals.handle();
    clean_up_before_panic(ending.clone(), handle.clone());
    thread::scope(|scope| {
        scope.spawn(|| {
            let ends_process = |&signal: &i32| signal != SIGXFSZ;
            let during_work = signals.forever().find(ends_process);
            let _ = ending.cleanup_thread.set(thread::current().id());
            // The lock is never released, so that no other thread can start a new change before the process ends.
            std::mem::forget(wait_for_change(&changes.in_progress, &ending));
            clean_up(changes.record(std::mem::take));
            ending.is_cleaned_up.store(true, Ordering::SeqCst);
            if let Some(signal) = during_work.or_else(|| signals.pending().find(ends_process)) {
                let _ = signal_hook::low_level::emulate_default_handler(signal);
            }
        });
        let result = work();
        handle.close();
        result
    })
}

/// Waits until no change is in progress. After a panic it gives up, because that change may never end.
fn wait_for_change<'a>(in_progress: &'a Mutex<()>, ending: &Ending) -> Option<MutexGuard<'a, ()>> {
    let locked_or_panicked = || match in_progress.try_lock() {
        Ok(guard) => Some(Some(guard)),
        Err(_) => ending.has_panicked.load(Ordering::SeqCst).then_some(None),
    };
    let guard = wait_for(Duration::MAX, locked_or_panicked).flatten();
    guard.or_else(|| wait_for(CHANGE_TIME_AFTER_PANIC, || in_progress.try_lock().ok()))
}

/// A panic ends the process without unwinding, so its thread has to wait for the cleanup.
fn clean_up_before_panic(ending: Arc<Ending>, signals: Handle) {
    let report = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        ending.has_panicked.store(true, Ordering::SeqCst);
        signals.close();
        if ending.cleanup_thread.get() != Some(&thread::current().id()) {
            wait_for(CLEANUP_TIME_AFTER_PANIC, || ending.is_cleaned_up.load(Ordering::SeqCst).then_some(()));
        }
        report(panic);
    }));
}

fn wait_for<T>(limit: Duration, mut attempt: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    loop {
        let found = attempt();
        if found.is_some() || start.elapsed() > limit {
            return found;
        }
        thread::sleep(Duration::from_millis(10));
    }
}

/// Once `is_done` is set, the signals end the process again.
fn register_signals(is_done: &Arc<AtomicBool>) -> std::io::Result<Signals> {
    let mut signals = vec![SIGINT, SIGTERM, SIGQUIT];
    // SAFETY: setting a signal's disposition has no preconditions.
    let previous_handler = unsafe { libc::signal(SIGHUP, libc::SIG_IGN) };
    // Under nohup, SIGHUP stays ignored.
    if previous_handler != libc::SIG_IGN {
        signals.push(SIGHUP);
    }
    for &signal in &signals {
        signal_hook::flag::register_conditional_default(signal, is_done.clone())?;
    }
    // SIGXFSZ is caught and ignored, so that a write beyond `ulimit -f` is an ordinary error.
    signals.push(SIGXFSZ);
    Signals::new(signals)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Notes whether the cleanup had run when the panic began to unwind. A release build would have ended by then.
    struct Witness<'a>(&'a Mutex<Vec<&'static str>>);

    impl Drop for Witness<'_> {
        fn drop(&mut self) {
            lock(self.0).push("unwinding");
        }
    }

    #[test]
    fn a_panic_in_the_middle_of_a_change_waits_for_the_cleanup() {
        let events = Mutex::new(Vec::new());
        let changes = Changes::<&str>::default();
        let work = || -> Result<()> {
            let _guard = changes.delay_cleanup();
            let _witness = Witness(&events);
            changes.record(|state| *state = "undone");
            panic!("a bug");
        };
        assert!(panic::catch_unwind(|| run_with_cleanup(&changes, |state| lock(&events).push(state), work)).is_err());
        assert_eq!(*lock(&events), ["undone", "unwinding"]);
    }
}
