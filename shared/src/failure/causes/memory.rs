//! Running out of memory, in each of the places that hold some.

use super::words::*;
use crate::failure::scene::{flag_size, roomier};

#[rustfmt::skip]
pub const CAUSES: &[Cause] = &[
    Cause {
        id: "memory.physical-limit",
        headline: "a container used more memory than it had asked for, and YARN killed it",
        meaning: "The NodeManager adds up the resident memory of all of a container's processes: heap, off-heap, Python workers and children. Above the container's size it kills them (-104, often followed by 143).",
        user_can: "Ask for a larger container while leaving the heap as it is, or hold less data at once.",
        signs: &[
            grave("beyond physical memory limits"),
            grave("beyond the 'PHYSICAL' memory limit"),
            grave("killed by YARN for exceeding physical memory"),
            grave("killed by YARN for exceeding memory limits").unless(&["virtual memory used"]),
            grave("PHYSICAL_MEMORY_EXCEEDED"),
            grave("was killed by elastic cgroups OOM handler"),
        ],
        codes: &[code(-104, Grave), code(-7122, Grave), may_exit(143), may_exit(137)],
        narrows: &["memory.os-kill"],
        tailor: physical_limit,
        examples: &[
            "is running 162607104B beyond the 'PHYSICAL' memory limit. Current usage: 411.1 MB of 256 MB physical memory used; 417.8 MB of 1.3 GB virtual memory used. Killing container.\nContainer killed on request. Exit code is 143",
            "WARN YarnAllocator: Container killed by YARN for exceeding physical memory limits. 1.2 GB of 896 MB physical memory used.",
        ],
        ..USUAL
    },
    Cause {
        id: "memory.virtual-limit",
        headline: "a container reserved more address space than YARN allows, and YARN killed it",
        meaning: "Address space is capped at the container's size times yarn.nodemanager.vmem-pmem-ratio (-103). A JVM reserves far more than it touches, so this strikes small containers that have real memory left.",
        blame: Blame::Operator,
        user_can: "Ask for a larger container, since the cap grows with it.",
        admin_can: "Set yarn.nodemanager.vmem-check-enabled to false, or raise yarn.nodemanager.vmem-pmem-ratio.",
        signs: &[
            grave("beyond virtual memory limits"),
            grave("beyond the 'VIRTUAL' memory limit"),
            grave("killed by YARN for exceeding virtual memory"),
            grave("killed by YARN for exceeding memory limits. …virtual memory used"),
            grave("VIRTUAL_MEMORY_EXCEEDED"),
        ],
        codes: &[code(-103, Grave), may_exit(143)],
        tailor: virtual_limit,
        examples: &[
            "is running beyond virtual memory limits. Current usage: 116.7 MB of 256 MB physical memory used; 1.9 GB of 1.3 GB virtual memory used. Killing container.",
            "Container killed by YARN for exceeding memory limits. 2.3 GB of 2.1 GB virtual memory used.",
        ],
        ..USUAL
    },
    Cause {
        id: "memory.os-kill",
        headline: "something outside YARN sent SIGKILL, most often the kernel when memory runs out",
        meaning: "The process ended by signal 9 (137) and YARN gave no reason of its own. That is how the kernel's and a cgroup's out-of-memory killers look, and also a kill -9.",
        blame: Blame::Unknown,
        retry: Retry::Maybe,
        seat: Seat::Either,
        user_can: "Ask for more memory beside the heap, or hold less data at once.",
        admin_can: "Look for 'Killed process' in dmesg on the node. If it is there, lower yarn.nodemanager.resource.memory-mb to leave the system more.",
        signs: &[
            root("Out of memory: Kill"),
            root("Memory cgroup out of memory"),
            root("invoked oom-killer"),
            root("OOMKilled").unless(&["OOMKilled\": false", "OOMKilled=false", "OOMKilled: false"]),
            symptom("bash: line…Killed "),
        ],
        codes: &[code(137, Symptom), code(196, Root).of(Framework::PaiRuntime)],
        tailor: |scene| Tip::text(format!("If it was memory, raise {}.", scene.setting(Knob::Overhead)?)),
        examples: &["Container killed on request. Exit code is 137\nContainer exited with a non-zero exit code 137. \nKilled by external signal"],
        ..USUAL
    },
    Cause {
        id: "memory.java-heap",
        headline: "a JVM ran out of heap",
        meaning: "The objects in use did not fit into -Xmx. On YARN a Spark executor then kills itself, so it shows as 143 or 52.",
        user_can: "Give the JVM more heap and the container as much more, or process smaller pieces at a time.",
        signs: &[
            grave("Java heap space"),
            grave("Requested array size exceeds VM limit"),
            grave("Not enough memory to build and broadcast"),
            grave("MapJoinMemoryExhaustion"),
            root("SparkOutOfMemoryError"),
            symptom("java.lang.OutOfMemoryError"),
            symptom("Halting due to Out Of Memory Error"),
            symptom("Executing /bin/sh -c \"kill"),
        ],
        codes: &[code(52, Symptom).of(Framework::Spark), may_exit(1), may_exit(143)],
        reads_jvm_flags: true,
        tailor: more_heap,
        examples: &["Exception in thread \"main\" java.lang.OutOfMemoryError: Java heap space", "Exit status: 52. Diagnostics: Exception from container-launch."],
        ..USUAL
    },
    Cause {
        id: "memory.gc-overhead",
        headline: "a JVM's heap was so full that it did little but collect garbage",
        meaning: "The JVM stops when collections take nearly all its time and free nearly nothing. The remedy is that of a full heap.",
        user_can: "Give the JVM more heap and the container as much more, or keep fewer objects alive.",
        signs: &[grave("GC overhead limit exceeded")],
        reads_jvm_flags: true,
        tailor: more_heap,
        examples: &["java.lang.OutOfMemoryError: GC overhead limit exceeded"],
        ..USUAL
    },
    Cause {
        id: "memory.metaspace",
        headline: "a JVM ran out of room for classes",
        meaning: "Metaspace (PermGen before Java 8) holds loaded classes. It fills when its cap is low, or when class loaders pile up, as with restarts in a long session.",
        user_can: "Raise -XX:MaxMetaspaceSize (or -XX:MaxPermSize). If it only fails later then, look for a class loader leak.",
        signs: &[grave("OutOfMemoryError: Metaspace"), grave("Error: Metaspace"), grave("PermGen space"), grave("Error: Compressed class space"), grave("metaspace out-of-memory error")],
        reads_jvm_flags: true,
        tailor: |scene| doubled(scene, "-XX:MaxMetaspaceSize=", "taskmanager.memory.jvm-metaspace.size"),
        examples: &["java.lang.OutOfMemoryError: Metaspace", "java.lang.OutOfMemoryError: PermGen space"],
        ..USUAL
    },
    Cause {
        id: "memory.direct-buffer",
        headline: "a JVM reached its limit on direct buffers",
        meaning: "Network and file buffers live outside the heap, under -XX:MaxDirectMemorySize. Large shuffle blocks are the usual reason.",
        user_can: "Raise -XX:MaxDirectMemorySize and the container with it, or make shuffle blocks smaller with more partitions.",
        signs: &[grave("Direct buffer memory"), grave("bytes of direct buffer memory"), grave("OutOfDirectMemoryError"), grave("byte(s) of direct memory"), grave("direct out-of-memory error"), root("due to Netty OOM")],
        reads_jvm_flags: true,
        tailor: |scene| doubled(scene, "-XX:MaxDirectMemorySize=", "taskmanager.memory.task.off-heap.size"),
        examples: &["java.lang.OutOfMemoryError: Direct buffer memory", "java.lang.OutOfMemoryError: Cannot reserve 4194304 bytes of direct buffer memory (allocated: 1, limit: 2)"],
        ..USUAL
    },
    Cause {
        id: "memory.native-thread",
        headline: "a process could not start another thread",
        meaning: "Despite the name of the error this is rarely memory. The user's or the cgroup's limit on processes was reached, by this job's threads or by the user's other containers on the node.",
        blame: Blame::Unknown,
        retry: Retry::Maybe,
        seat: Seat::Either,
        user_can: "Look for thread pools or clients that are made again and again and never closed. More heap does not help.",
        admin_can: "Raise nproc (ulimit -u) for the account that runs containers.",
        signs: &[grave("unable to create new native thread"), grave("unable to create native thread"), root("pthread_create failed"), root("can't start new thread"), root("fork: retry: "), root("Cannot create GC thread"), root("Cannot create worker GC thread")],
        narrows: &["memory.native-alloc"],
        examples: &["java.lang.OutOfMemoryError: unable to create native thread: possibly out of memory or process/resource limits reached"],
        ..USUAL
    },
    Cause {
        id: "memory.native-alloc",
        headline: "the operating system refused to give a process memory",
        meaning: "An allocation failed below the JVM or the interpreter. The node had promised more than it has, or a limit such as ulimit -v applies.",
        blame: Blame::Platform,
        retry: Retry::Maybe,
        seat: Seat::Either,
        user_can: "Run it again, and check that -Xms and -Xmx are below the container's size.",
        admin_can: "Compare yarn.nodemanager.resource.memory-mb with the node's memory and with what else runs there.",
        signs: &[
            grave("insufficient memory for the Java Runtime Environment"),
            grave("Native memory allocation ("),
            grave("os::commit_memory("),
            root("Could not reserve enough space for"),
            root("Cannot allocate memory"),
            root("OutOfMemoryError: Map failed"),
            root("std::bad_alloc"),
        ],
        narrows: &["crash.native", "config.invalid"],
        examples: &["# There is insufficient memory for the Java Runtime Environment to continue.\n# Native memory allocation (mmap) failed to map 715849728 bytes"],
        ..USUAL
    },
    Cause {
        id: "memory.gpu",
        headline: "a GPU ran out of memory",
        meaning: "The model and its batch did not fit on the card. The container's size has no bearing on that.",
        user_can: "Use a smaller batch or model, and check that no other process shares the card.",
        signs: &[root("CUDA out of memory"), root("CUDA_ERROR_OUT_OF_MEMORY"), root("CUDA error: out of memory"), root("OOM when allocating tensor")],
        examples: &["Traceback (most recent call last):\nRuntimeError: CUDA out of memory. Tried to allocate 2.00 GiB"],
        ..USUAL
    },
];

fn physical_limit(scene: &Scene) -> Option<Tip> {
    let (used, limit) = scene.usage("physical memory used")?;
    let wanted = roomier(used.max(limit));
    let heap = scene.jvm_size("-Xmx");
    let change = match (scene.framework, heap) {
        (_, Some(heap)) if heap >= limit => {
            let size = scene.setting(Knob::Container).unwrap_or("the container's size");
            format!("The heap alone may grow to {heap} MB: lower -Xmx, or set {size} to {}", scene.value(roomier(heap)))
        }
        (Framework::Spark, _) => {
            let (setting, rounded) = (scene.setting(Knob::Overhead)?, |mb: i64| flag_size((mb + 127) / 128 * 128));
            match heap {
                Some(heap) => format!("Set {setting} to {}", rounded(wanted - heap)),
                None => {
                    format!("Raise {setting} by {} (unless set, it is a tenth of the heap)", rounded(wanted - limit))
                }
            }
        }
        _ => match scene.setting(Knob::Container) {
            Some(setting) => format!("Set {setting} to {}", scene.value(wanted)),
            None => format!("Ask for a container of {wanted} MB"),
        },
    };
    let text = format!(
        "It held {used} MB of {limit} MB when it was killed, and may need more. {change}, or hold less data at once."
    );
    Tip::alone(text, vec![("used_mb", used), ("limit_mb", limit), ("suggested_mb", wanted)])
}

fn virtual_limit(scene: &Scene) -> Option<Tip> {
    let (used, limit) = scene.usage("virtual memory used")?;
    let mut numbers = vec![("virtual_used_mb", used), ("virtual_limit_mb", limit)];
    let mut text = format!("It had reserved {used} MB of the {limit} MB allowed.");
    if let Some((resident, size)) = scene.usage("physical memory used") {
        let (wanted, ratio) = (roomier(size * used / limit), (roomier(used) + size - 1) / size);
        let setting = scene.setting(Knob::Overhead).filter(|_| scene.framework == Framework::Spark);
        let change = match (setting, scene.setting(Knob::Container)) {
            (Some(overhead), _) => format!("Add {} to {overhead}", flag_size(wanted - size)),
            (None, Some(setting)) => format!("Set {setting} to {}", scene.value(wanted)),
            (None, None) => format!("Ask for a container of {wanted} MB"),
        };
        text += &format!(
            " It really held {resident} MB of {size} MB. {change}, or have vmem-pmem-ratio raised to {ratio}."
        );
        numbers.extend([("used_mb", resident), ("limit_mb", size), ("suggested_mb", wanted)]);
    }
    Some(Tip { stands_alone: numbers.len() > 2, text, numbers })
}

fn more_heap(scene: &Scene) -> Option<Tip> {
    let setting = scene.setting(Knob::Heap);
    let Some(heap) = scene.jvm_size("-Xmx") else {
        return Tip::text(format!("Raise {}; try twice its value.", setting?));
    };
    let wanted = heap * 2;
    let change = match (scene.framework, setting, scene.setting(Knob::Container)) {
        (Framework::Spark, Some(setting), _) => format!("Set {setting} to {}", flag_size(wanted)),
        (Framework::Flink, Some(setting), _) => format!("Add {} to {setting}", flag_size(heap)),
        (_, Some(setting), Some(size)) => {
            format!("Put -Xmx{wanted}m in {setting}, and set {size} to {}", roomier(wanted))
        }
        _ => format!("Try -Xmx{wanted}m in a container of {} MB", roomier(wanted)),
    };
    let numbers = vec![("heap_mb", heap), ("suggested_heap_mb", wanted)];
    Tip::alone(format!("The heap was {heap} MB. {change}, or process smaller pieces at a time."), numbers)
}

/// Flink sets these JVM flags itself, from settings of its own.
fn doubled(scene: &Scene, flag: &str, in_flink: &str) -> Option<Tip> {
    let value = scene.jvm_size(flag).map(|now| flag_size(now * 2));
    Tip::text(match (scene.framework, value) {
        (Framework::Flink, Some(value)) => format!("Set {in_flink} to {value}."),
        (Framework::Flink, None) => format!("Raise {in_flink}."),
        (_, value) => {
            format!("Put {flag}{} in {}.", value.as_deref().unwrap_or("SIZE"), scene.setting(Knob::JavaOptions)?)
        }
    })
}
