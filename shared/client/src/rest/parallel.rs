//! Sends requests side by side.

use std::sync::Mutex;
use std::thread::{self, ScopedJoinHandle};

use crate::lock;

const MAX_THREADS: usize = 8;

/// Waits for a thread. If it has panicked, the panic continues in this thread.
pub fn join<T>(thread: ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Does `work` for each item on a few threads, and returns the results in the order of the items.
///
/// A thread takes the next item when it is free, so one slow item delays no other.
pub fn in_parallel<T: Send, R: Send>(items: impl IntoIterator<Item = T>, work: impl Fn(T) -> R + Sync) -> Vec<R> {
    let slots: Vec<_> = items.into_iter().map(|item| Mutex::new((Some(item), None))).collect();
    for_each_index(slots.len(), &|index| {
        let (item, result) = &mut *lock(&slots[index]);
        *result = item.take().map(&work);
    });
    slots.iter().filter_map(|slot| lock(slot).1.take()).collect()
}

/// This is not generic, so that the binaries have one copy of the code for threads.
fn for_each_index(count: usize, work: &(dyn Fn(usize) + Sync)) {
    let indices = Mutex::new(0..count);
    let work_until_done = || std::iter::from_fn(|| lock(&indices).next()).for_each(work);
    thread::scope(|scope| {
        for _ in 1..count.min(MAX_THREADS) {
            scope.spawn(work_until_done);
        }
        work_until_done();
    });
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn results_keep_their_order_and_a_slow_item_delays_no_other() {
        let (sender, receiver) = mpsc::channel();
        let receiver = Mutex::new(receiver);
        // The first item ends only after all others have.
        let results = in_parallel(0..100, |item| {
            match item {
                0 => assert_eq!(lock(&receiver).iter().take(99).count(), 99),
                _ => sender.send(()).unwrap(),
            }
            item * 2
        });
        assert_eq!(results, Vec::from_iter((0..200).step_by(2)));
    }
}
