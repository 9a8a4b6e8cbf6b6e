//! Recognizes the ResourceManager's loggers by their full or shortened names.

const RESOURCE_MANAGER: &str = "org.apache.hadoop.yarn.server.resourcemanager";
/// The subpackages that can be recognized by their last name alone, in a layout that shortens loggers.
const PACKAGES: [&str; 10] = [
    ".scheduler.capacity",
    ".scheduler.capacity.allocator",
    ".scheduler.common.fica",
    ".scheduler.fair",
    ".scheduler.fifo",
    ".rmapp",
    ".rmapp.attempt",
    ".rmcontainer",
    ".rmnode",
    ".amlauncher",
];

/// The classes that write most of its log, for a layout that leaves the package out.
const CLASSES: [&str; 9] = [
    "ResourceManager",
    "RMAppImpl",
    "RMAppAttemptImpl",
    "RMContainerImpl",
    "RMNodeImpl",
    "RMAuditLogger",
    "CapacityScheduler",
    "FairScheduler",
    "FifoScheduler",
];
/// The ResourceManager's package as Log4j 2 abbreviates it.
const INITIALS: &[u8] = b"o.a.h.y.s.r.";
/// This looks like a logger, but is part of "Failing this attempt.Diagnostics:", which every failed attempt logs.
const NO_LOGGER: &[u8] = b"attempt.Diagnostics";

pub fn is_resource_manager(logger: &[u8]) -> bool {
    logger.starts_with(RESOURCE_MANAGER.as_bytes())
        || logger.starts_with(INITIALS)
        || CLASSES.iter().any(|class| class.as_bytes() == logger)
        || (package_of(logger).is_some() && logger != NO_LOGGER)
}

/// Returns the subpackage of the ResourceManager that a shortened logger belongs to.
fn package_of(short: &[u8]) -> Option<&'static str> {
    let written = &short[..memchr::memrchr(b'.', short)?];
    let parts = || written.rsplit(|&byte| byte == b'.');
    let matches = |package: &&str| {
        let package_parts = package.rsplit('.').filter(|part| !part.is_empty());
        let mut full = package_parts.chain(RESOURCE_MANAGER.rsplit('.'));
        parts().all(|part| full.next().is_some_and(|name| name.as_bytes() == part))
    };
    [""].into_iter().chain(PACKAGES).find(matches)
}

/// Returns the logger's name for `log4j.properties`, or `None` if the layout has shortened it too much.
pub fn full_logger(logger: &str) -> Option<String> {
    let is_full = ["org.", "com.", "SecurityLogger.", "http.requests."].iter().any(|start| logger.starts_with(start));
    if is_full {
        return Some(logger.to_owned());
    }
    let package = package_of(logger.as_bytes())?;
    let class = logger.rsplit('.').next()?;
    Some(format!("{RESOURCE_MANAGER}{package}.{class}"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_shortened_logger_is_completed_only_if_it_is_unambiguous() {
        let full = format!("{RESOURCE_MANAGER}.scheduler.capacity.LeafQueue");
        for short in ["capacity.LeafQueue", "scheduler.capacity.LeafQueue", &full] {
            assert_eq!(full_logger(short).as_ref(), Some(&full));
        }
        for short in ["LeafQueue", "o.a.h.y.s.r.s.c.LeafQueue", "hadoop.ipc.Server", ""] {
            assert_eq!(full_logger(short), None);
        }
        assert!(!is_resource_manager(b"org.apache.flink.runtime.resourcemanager.ResourceManager"));
    }
}
