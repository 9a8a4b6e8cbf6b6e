//! What the ResourceManager's diagnostics say about an ApplicationMaster that ran out of memory.

use super::jvm_size_mb;
use crate::kill::Kill;
use crate::run::{Framework, Request, Role, RoleRun, Run, Usage};

const SPARK_MIN_OVERHEAD_MB: i64 = 384;
/// The main class of a Spark ApplicationMaster that runs the driver.
const SPARK_DRIVER_CLASS: &str = "org.apache.spark.deploy.yarn.ApplicationMaster";

/// Records a kill of the ApplicationMaster. If the run has no figures, the diagnostics give that role's sizes.
pub fn add_master_kill(run: &mut Run, diagnostics: &str) {
    let Some(kill) = Kill::of_master(diagnostics) else { return };
    if run.master_mut().is_none()
        && let Some(memory_mb) = Kill::container_mb(diagnostics)
    {
        let request = Request { memory_mb, vcores: 1, ..Request::default() };
        run.roles.push(RoleRun { role: Role::Am, request, usage: Usage::default(), count: 1, seconds: 0.0 });
        run.sources.push("the ResourceManager's diagnostics");
    }
    let is_spark = run.framework == Framework::Spark;
    let Some(master) = run.master_mut() else { return };
    master.usage.kills.push(kill);

    // A driver that is killed may leave no history, but the NodeManager's message has its command line.
    if is_spark
        && master.request.heap_mb.is_none()
        && let Some(heap_mb) = jvm_size_mb(diagnostics, "-Xmx")
    {
        master.request.heap_mb = Some(heap_mb);
        master.request.min_overhead_mb = SPARK_MIN_OVERHEAD_MB;
        if diagnostics.contains(SPARK_DRIVER_CLASS) {
            master.role = Role::Driver;
        }
    }
}
