//! How a collection communicates with the user while it runs.

pub trait ProgressReporter: Sync {
    fn start_step(&self, name: &str);

    /// Reports how much of the current step is done.
    fn set_progress(&self, done: u64, total: u64);

    /// Prints a message even with `--quiet`, optionally followed by a command to copy.
    fn notify(&self, text: &str, command: Option<&str>);

    /// Prints a warning, and returns true if the user agrees to continue.
    fn confirm(&self, warning: &str) -> bool;

    /// Removes the progress bar.
    fn finish(&self);
}
