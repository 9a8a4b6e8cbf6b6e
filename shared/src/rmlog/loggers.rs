//! The ResourceManager's loggers, by their full and their shortened names.

const RESOURCE_MANAGER: &str = "org.apache.hadoop.yarn.server.resourcemanager";
/// The packages below it whose last name is enough to know them by, in a layout that shortens loggers.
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

pub fn is_resource_manager(logger: &[u8]) -> bool {
    logger.starts_with(RESOURCE_MANAGER.as_bytes()) || package_of(logger).is_some()
}

fn package_of(short: &[u8]) -> Option<&'static str> {
    let last = short.split(|&byte| byte == b'.').next()?;
    let is_named = |package: &&str| package.rsplit('.').next().is_some_and(|name| name.as_bytes() == last);
    if last == b"resourcemanager" { Some("") } else { PACKAGES.into_iter().find(is_named) }
}

/// The name that log4j knows a logger by, unless the layout has cut off too much of it.
pub fn full_logger(logger: &str) -> Option<String> {
    let is_full = logger.matches('.').count() > 1;
    let completed =
        || Some(format!("{RESOURCE_MANAGER}{}.{}", package_of(logger.as_bytes())?, logger.rsplit('.').next()?));
    if is_full { Some(logger.to_owned()) } else { completed() }
}
