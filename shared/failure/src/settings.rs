//! Each framework's names for the settings that advice mentions.

use super::framework::Framework;

/// What a container does in its application.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ContainerRole {
    Am,
    /// Spark's ApplicationMaster in client mode, which does not run the driver.
    ClientModeAm,
    Worker,
    Mapper,
    Reducer,
    Unknown,
}

#[derive(Clone, Copy)]
pub enum Setting {
    ContainerSize,
    Heap,
    /// The memory of a container that is not heap.
    Overhead,
    JavaOptions,
    Queue,
}

/// Returns the name of a setting, or None if the framework has no such setting.
pub fn name(framework: Framework, role: ContainerRole, setting: Setting) -> Option<&'static str> {
    match framework {
        Framework::Spark => Some(spark(role, setting)),
        Framework::MapReduce => Some(map_reduce(role, setting)),
        Framework::Tez => Some(tez(role, setting)),
        Framework::Flink => Some(flink(role, setting)),
        Framework::DistributedShell => match setting {
            Setting::ContainerSize | Setting::Overhead if role == ContainerRole::Am => Some("-master_memory"),
            Setting::ContainerSize | Setting::Overhead => Some("-container_memory"),
            _ => None,
        },
        Framework::OpenPai => match setting {
            Setting::ContainerSize | Setting::Overhead => Some("the task role's memoryMB"),
            _ => None,
        },
        Framework::Other | Framework::Unknown => None,
    }
}

fn spark(role: ContainerRole, setting: Setting) -> &'static str {
    match setting {
        Setting::ContainerSize | Setting::Heap => match role {
            ContainerRole::Am => "spark.driver.memory",
            ContainerRole::ClientModeAm => "spark.yarn.am.memory",
            ContainerRole::Unknown => "spark.executor.memory (spark.driver.memory if this is the driver)",
            _ => "spark.executor.memory",
        },
        Setting::Overhead => match role {
            ContainerRole::Am => "spark.driver.memoryOverhead",
            ContainerRole::ClientModeAm => "spark.yarn.am.memoryOverhead",
            ContainerRole::Unknown => "spark.executor.memoryOverhead (or the driver's)",
            _ => "spark.executor.memoryOverhead",
        },
        Setting::JavaOptions => match role {
            ContainerRole::Am => "spark.driver.extraJavaOptions",
            ContainerRole::ClientModeAm => "spark.yarn.am.extraJavaOptions",
            ContainerRole::Unknown => "spark.executor.extraJavaOptions (or the driver's)",
            _ => "spark.executor.extraJavaOptions",
        },
        Setting::Queue => "--queue",
    }
}

fn map_reduce(role: ContainerRole, setting: Setting) -> &'static str {
    match setting {
        Setting::ContainerSize | Setting::Overhead => match role {
            ContainerRole::Am => "yarn.app.mapreduce.am.resource.mb",
            ContainerRole::Mapper => "mapreduce.map.memory.mb",
            ContainerRole::Reducer => "mapreduce.reduce.memory.mb",
            _ => "mapreduce.map.memory.mb (or reduce)",
        },
        Setting::Heap | Setting::JavaOptions => match role {
            ContainerRole::Am => "yarn.app.mapreduce.am.command-opts",
            ContainerRole::Mapper => "mapreduce.map.java.opts",
            ContainerRole::Reducer => "mapreduce.reduce.java.opts",
            _ => "mapreduce.map.java.opts (or reduce)",
        },
        Setting::Queue => "-Dmapreduce.job.queuename",
    }
}

fn tez(role: ContainerRole, setting: Setting) -> &'static str {
    let is_am = role == ContainerRole::Am;
    match setting {
        Setting::ContainerSize | Setting::Overhead if is_am => "tez.am.resource.memory.mb",
        Setting::ContainerSize | Setting::Overhead => "hive.tez.container.size (or tez.task.resource.memory.mb)",
        Setting::Heap | Setting::JavaOptions if is_am => "tez.am.launch.cmd-opts",
        Setting::Heap | Setting::JavaOptions => "hive.tez.java.opts (or tez.task.launch.cmd-opts)",
        Setting::Queue => "tez.queue.name",
    }
}

fn flink(role: ContainerRole, setting: Setting) -> &'static str {
    let is_am = role == ContainerRole::Am;
    match setting {
        Setting::ContainerSize | Setting::Heap if is_am => "jobmanager.memory.process.size",
        Setting::ContainerSize | Setting::Heap => "taskmanager.memory.process.size",
        Setting::Overhead if is_am => "jobmanager.memory.jvm-overhead.min",
        Setting::Overhead => "taskmanager.memory.jvm-overhead.min",
        Setting::JavaOptions => "env.java.opts",
        Setting::Queue => "-Dyarn.application.queue",
    }
}
