//! Recognises in a container's diagnostics that it ran out of memory.

use std::sync::LazyLock;

use regex_lite::Regex;

/// The variants are in the order of how much they say, so the largest of two reports on one container is kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kill {
    /// The container ended in a way that a lack of memory often causes, or its diagnostics could not be read.
    Suspected,
    /// A Spark executor got SIGTERM from outside YARN. Its JVM sends that to itself when its heap is full.
    LikelyHeap,
    /// The JVM ran out of heap.
    Heap,
    /// The NodeManager killed it for its virtual memory. It checks that first, so the physical memory may be over too.
    Virtual { used_mb: i64, limit_mb: i64, physical_mb: i64 },
    /// It ran out of memory outside the heap. The sizes are 0 if the diagnostics have none.
    Physical { used_mb: i64, limit_mb: i64 },
}

const PHYSICAL: [&str; 7] = [
    "beyond physical memory limits",
    "beyond the 'PHYSICAL' memory limit",
    "exceeding physical memory",
    "exceeding memory limits",
    "cgroups OOM handler",
    "Direct buffer memory",
    "direct buffer memory",
];
const VIRTUAL: [&str; 3] =
    ["beyond virtual memory limits", "beyond the 'VIRTUAL' memory limit", "exceeding virtual memory"];
const HEAP: [&str; 4] = ["Java heap space", "GC overhead limit exceeded", "SparkOutOfMemoryError", "Exit status: 52."];
/// 137 is the exit code after the kernel's out-of-memory killer.
const SUSPECTED: [&str; 6] = [
    "Exit status: 137",
    "Exit code is 137",
    "Exit status: 143",
    "OutOfMemoryError",
    "OutOfDirectMemory",
    "MemoryError",
];

impl Kill {
    pub fn find(diagnostics: &str) -> Option<Self> {
        // The command line in a dump of the process tree has this flag, whatever went wrong.
        let text = diagnostics.replace("OnOutOfMemoryError", "");
        let has_any = |phrases: &[&str]| phrases.iter().any(|phrase| text.contains(phrase));
        let physical = usage(&text, "physical");
        // Spark 2 has one wording for both limits, and quotes only the limit that was exceeded.
        let is_virtual = has_any(&VIRTUAL) || (has_any(&PHYSICAL) && physical.is_none());
        if is_virtual && let Some((used_mb, limit_mb)) = usage(&text, "virtual") {
            let (physical_mb, _) = physical.unwrap_or_default();
            return Some(Self::Virtual { used_mb, limit_mb, physical_mb });
        }
        if has_any(&PHYSICAL) {
            let (used_mb, limit_mb) = physical.unwrap_or_default();
            return Some(Self::Physical { used_mb, limit_mb });
        }
        if has_any(&HEAP) {
            return Some(Self::Heap);
        }
        if text.contains("Exit status: 143") && text.contains("Killed by external signal") {
            return Some(Self::LikelyHeap);
        }
        (has_any(&SUSPECTED) || has_any(&VIRTUAL)).then_some(Self::Suspected)
    }

    /// Finds a kill of the ApplicationMaster in an application's diagnostics, which may also quote those of workers.
    pub fn of_master(diagnostics: &str) -> Option<Self> {
        let is_about_master = diagnostics.contains("AM Container for") || diagnostics.contains("User class threw");
        let is_about_task = diagnostics.contains("Job aborted") || diagnostics.contains("Task failed");
        if is_about_master && !is_about_task { Self::find(diagnostics) } else { None }
    }

    /// Returns the size of the container that the NodeManager killed, if its diagnostics say so.
    pub fn container_mb(diagnostics: &str) -> Option<i64> {
        usage(diagnostics, "physical").map(|(_, limit_mb)| limit_mb)
    }
}

/// Reads "1.1 GB of 1 GB physical memory used". Some locales write a decimal comma.
fn usage(text: &str, kind: &str) -> Option<(i64, i64)> {
    static USAGE: LazyLock<Option<Regex>> = LazyLock::new(|| {
        let size = r"(\d{1,4}(?:[.,]\d{1,3})?) ?([MGT])i?B";
        Regex::new(&format!("{size} of {size} (physical|virtual) memory used")).ok()
    });
    let found = USAGE.as_ref()?.captures_iter(text).find(|found| &found[5] == kind)?;
    let to_mb = |number: &str, unit: &str| {
        let number: f64 = number.replace(',', ".").parse().ok()?;
        Some((number * 1024_f64.powi("MGT".find(unit)? as i32)).ceil() as i64)
    };
    Some((to_mb(&found[1], &found[2])?, to_mb(&found[3], &found[4])?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_wording_gives_its_kind_and_sizes() {
        let both = "Current usage: 1.1 GB of 1 GB physical memory used; 2,5 GB of 2,1 GB virtual memory used.";
        let physical = Some(Kill::Physical { used_mb: 1127, limit_mb: 1024 });
        let virtual_kill = |physical_mb| Some(Kill::Virtual { used_mb: 2560, limit_mb: 2151, physical_mb });
        for (text, expected) in [
            (format!("is running beyond physical memory limits. {both}"), physical),
            (format!("is running 1B beyond the 'VIRTUAL' memory limit. {both}"), virtual_kill(1127)),
            (
                "killed by YARN for exceeding memory limits. 2.5 GB of 2.1 GB virtual memory used.".into(),
                virtual_kill(0),
            ),
            ("killed by YARN for exceeding memory limits. 1.1 GB of 1 GB physical memory used.".into(), physical),
            ("Error: Java heap space".into(), Some(Kill::Heap)),
            ("Exit status: 137. Diagnostics: Killed by external signal".into(), Some(Kill::Suspected)),
            ("Exit status: 1. java -XX:OnOutOfMemoryError='kill %p'".into(), None),
            ("Container was preempted. Exit code is 143".into(), None),
        ] {
            assert_eq!(Kill::find(&text), expected, "{text}");
        }
    }

    #[test]
    fn an_executors_error_in_the_diagnostics_is_not_the_drivers() {
        assert_eq!(Kill::of_master("User class threw exception: Java heap space"), Some(Kill::Heap));
        assert_eq!(
            Kill::of_master("User class threw exception: Job aborted due to stage failure: Java heap space"),
            None
        );
    }
}
