//! What each framework calls the settings that advice names.

use super::framework::Framework;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    Master,
    /// Spark's master in client mode, which is not the driver.
    BareMaster,
    Worker,
    Mapper,
    Reducer,
    Unsure,
}

#[derive(Clone, Copy)]
pub enum Knob {
    Container,
    Heap,
    /// Memory beside the heap.
    Overhead,
    JavaOptions,
    Queue,
}

/// A framework's name for it, for the kind of container that failed.
pub fn setting(framework: Framework, role: Role, knob: Knob) -> Option<&'static str> {
    use {Framework as F, Role as R};
    let [container, heap, overhead, options] = match (framework, role) {
        (F::Spark, R::Master) => [
            "spark.driver.memory",
            "spark.driver.memory",
            "spark.driver.memoryOverhead",
            "spark.driver.extraJavaOptions",
        ],
        (F::Spark, R::BareMaster) => [
            "spark.yarn.am.memory",
            "spark.yarn.am.memory",
            "spark.yarn.am.memoryOverhead",
            "spark.yarn.am.extraJavaOptions",
        ],
        (F::Spark, R::Unsure) => {
            let memory = "spark.executor.memory (spark.driver.memory if this is the driver)";
            [
                memory,
                memory,
                "spark.executor.memoryOverhead (or the driver's)",
                "spark.executor.extraJavaOptions (or the driver's)",
            ]
        }
        (F::Spark, _) => [
            "spark.executor.memory",
            "spark.executor.memory",
            "spark.executor.memoryOverhead",
            "spark.executor.extraJavaOptions",
        ],
        (F::MapReduce, R::Master) => {
            by_options("yarn.app.mapreduce.am.resource.mb", "yarn.app.mapreduce.am.command-opts")
        }
        (F::MapReduce, R::Reducer) => by_options("mapreduce.reduce.memory.mb", "mapreduce.reduce.java.opts"),
        (F::MapReduce, R::Mapper) => by_options("mapreduce.map.memory.mb", "mapreduce.map.java.opts"),
        (F::MapReduce, _) => by_options("mapreduce.map.memory.mb (or reduce)", "mapreduce.map.java.opts (or reduce)"),
        (F::Tez, R::Master) => by_options("tez.am.resource.memory.mb", "tez.am.launch.cmd-opts"),
        (F::Tez, _) => by_options(
            "hive.tez.container.size (or tez.task.resource.memory.mb)",
            "hive.tez.java.opts (or tez.task.launch.cmd-opts)",
        ),
        (F::Flink, R::Master) => [
            "jobmanager.memory.process.size",
            "jobmanager.memory.process.size",
            "jobmanager.memory.jvm-overhead.min",
            "env.java.opts",
        ],
        (F::Flink, _) => [
            "taskmanager.memory.process.size",
            "taskmanager.memory.process.size",
            "taskmanager.memory.jvm-overhead.min",
            "env.java.opts",
        ],
        (F::Shell, R::Master) => ["-master_memory", "", "-master_memory", ""],
        (F::Shell, _) => ["-container_memory", "", "-container_memory", ""],
        (F::PaiRuntime, _) => ["the task role's memoryMB", "", "the task role's memoryMB", ""],
        (F::Other | F::Unknown, _) => return None,
    };
    let name = match (knob, framework) {
        (Knob::Container, _) => container,
        (Knob::Heap, _) => heap,
        (Knob::Overhead, _) => overhead,
        (Knob::JavaOptions, _) => options,
        (Knob::Queue, F::Spark) => "--queue",
        (Knob::Queue, F::MapReduce) => "-Dmapreduce.job.queuename",
        (Knob::Queue, F::Tez) => "tez.queue.name",
        (Knob::Queue, F::Flink) => "-Dyarn.application.queue",
        (Knob::Queue, _) => "",
    };
    Some(name).filter(|name| !name.is_empty())
}

fn by_options(size: &'static str, options: &'static str) -> [&'static str; 4] {
    [size, options, size, options]
}
