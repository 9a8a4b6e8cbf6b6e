//! Causes in which a process ran out of some kind of memory.

use super::memory_advice::{
    raise_direct_memory, raise_heap, raise_metaspace, raise_overhead, raise_physical_limit, raise_virtual_limit,
};
use super::prelude::*;

pub const CAUSES: &[Cause] = &[
    Cause {
        id: "memory.physical-limit",
        headline: "a container used more memory than it had requested, and YARN killed it",
        meaning: "The NodeManager adds up the resident memory of all processes in a container: heap, off-heap memory, Python workers and child processes. If the total exceeds the container's size, it kills them (exit code -104, often followed by 143).",
        user_can: "Request a larger container without enlarging the heap, or keep less data in memory.",
        patterns: &[
            fatal("beyond physical memory limits"),
            fatal("beyond the 'PHYSICAL' memory limit"),
            fatal("killed by YARN for exceeding physical memory"),
            fatal("killed by YARN for exceeding memory limits").unless(&["virtual memory used"]),
            fatal("PHYSICAL_MEMORY_EXCEEDED"),
            fatal("was killed by elastic cgroups OOM handler"),
        ],
        exit_codes: &[
            exit_code(-104, Strength::Fatal),
            exit_code(-7122, Strength::Fatal),
            possible_exit_code(143),
            possible_exit_code(137),
        ],
        refines: &["memory.os-kill"],
        specific_advice: raise_physical_limit,
        examples: &[
            "is running 162607104B beyond the 'PHYSICAL' memory limit. Current usage: 411.1 MB of 256 MB physical memory used; 417.8 MB of 1.3 GB virtual memory used. Killing container.\nContainer killed on request. Exit code is 143",
            "WARN YarnAllocator: Container killed by YARN for exceeding physical memory limits. 1.2 GB of 896 MB physical memory used.",
        ],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "memory.virtual-limit",
        headline: "a container used more virtual memory than YARN allows, and YARN killed it",
        meaning: "Virtual memory is limited to the container's size times yarn.nodemanager.vmem-pmem-ratio (exit code -103). A JVM reserves much more memory than it uses, so this often affects small containers that still have free physical memory.",
        blame: Blame::Operator,
        user_can: "Request a larger container, because the limit grows with the container's size.",
        admin_can: "Set yarn.nodemanager.vmem-check-enabled to false, or raise yarn.nodemanager.vmem-pmem-ratio.",
        patterns: &[
            fatal("beyond virtual memory limits"),
            fatal("beyond the 'VIRTUAL' memory limit"),
            fatal("killed by YARN for exceeding virtual memory"),
            fatal("killed by YARN for exceeding memory limits. …virtual memory used"),
            fatal("VIRTUAL_MEMORY_EXCEEDED"),
        ],
        exit_codes: &[exit_code(-103, Strength::Fatal), possible_exit_code(143)],
        specific_advice: raise_virtual_limit,
        examples: &[
            "is running beyond virtual memory limits. Current usage: 116.7 MB of 256 MB physical memory used; 1.9 GB of 1.3 GB virtual memory used. Killing container.",
            "Container killed by YARN for exceeding memory limits. 2.3 GB of 2.1 GB virtual memory used.",
        ],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "memory.os-kill",
        headline: "it received SIGKILL from outside YARN, usually from the kernel's out-of-memory killer",
        meaning: "Signal 9 ended the process (exit code 137), and YARN gave no reason. The out-of-memory killer of the kernel or of a cgroup has this effect, and so has kill -9.",
        blame: Blame::Unknown,
        retry: Retry::Maybe,
        fault_domain: FaultDomain::JobOrNode,
        user_can: "Request more memory outside the heap, or keep less data in memory.",
        admin_can: "Look for 'Killed process' in dmesg on the node. If it is there, lower yarn.nodemanager.resource.memory-mb to leave more memory for the operating system.",
        patterns: &[
            root("Out of memory: Kill"),
            root("Memory cgroup out of memory"),
            root("invoked oom-killer"),
            root("OOMKilled").unless(&["OOMKilled\": false", "OOMKilled=false", "OOMKilled: false"]),
            symptom("bash: line…Killed "),
        ],
        exit_codes: &[exit_code(137, Strength::Symptom), exit_code(196, Strength::Root).only_in(Framework::OpenPai)],
        specific_advice: raise_overhead,
        examples: &[
            "Container killed on request. Exit code is 137\nContainer exited with a non-zero exit code 137. \nKilled by external signal",
        ],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "memory.java-heap",
        headline: "a JVM ran out of heap",
        meaning: "The live objects did not fit into -Xmx. On YARN, a Spark executor then kills itself, so its exit code is 143 or 52.",
        user_can: "Enlarge the heap and the container by the same amount, or process less data at a time.",
        patterns: &[
            fatal("Java heap space"),
            fatal("Requested array size exceeds VM limit"),
            fatal("Not enough memory to build and broadcast"),
            fatal("MapJoinMemoryExhaustion"),
            root("SparkOutOfMemoryError"),
            symptom("java.lang.OutOfMemoryError"),
            symptom("Halting due to Out Of Memory Error"),
            symptom("Executing /bin/sh -c \"kill"),
        ],
        exit_codes: &[
            exit_code(52, Strength::Symptom).only_in(Framework::Spark),
            possible_exit_code(1),
            possible_exit_code(143),
            possible_exit_code(137),
        ],
        advice_needs_jvm_flags: true,
        specific_advice: raise_heap,
        examples: &[
            "Exception in thread \"main\" java.lang.OutOfMemoryError: Java heap space",
            "Exit status: 52. Diagnostics: Exception from container-launch.",
        ],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "memory.gc-overhead",
        headline: "a JVM's heap was so full that it spent nearly all its time on garbage collection",
        meaning: "The JVM stops when garbage collection takes nearly all its time and frees almost nothing. The fix is the same as for a full heap.",
        user_can: "Enlarge the heap and the container by the same amount, or keep fewer objects in memory.",
        patterns: &[fatal("GC overhead limit exceeded")],
        exit_codes: &[possible_exit_code(143), possible_exit_code(137)],
        advice_needs_jvm_flags: true,
        specific_advice: raise_heap,
        examples: &["java.lang.OutOfMemoryError: GC overhead limit exceeded"],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "memory.metaspace",
        headline: "a JVM ran out of Metaspace",
        meaning: "Metaspace (PermGen before Java 8) stores loaded classes. It fills up if its limit is low, or if class loaders accumulate, for example when jobs restart in a long session.",
        user_can: "Raise -XX:MaxMetaspaceSize (or -XX:MaxPermSize). If that only delays the failure, look for a class loader leak.",
        patterns: &[
            fatal("OutOfMemoryError: Metaspace"),
            fatal("Error: Metaspace"),
            fatal("PermGen space"),
            fatal("Error: Compressed class space"),
            fatal("metaspace out-of-memory error"),
        ],
        exit_codes: &[possible_exit_code(143)],
        advice_needs_jvm_flags: true,
        specific_advice: raise_metaspace,
        examples: &["java.lang.OutOfMemoryError: Metaspace", "java.lang.OutOfMemoryError: PermGen space"],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "memory.direct-buffer",
        headline: "a JVM reached its limit on direct buffers",
        meaning: "Network and file buffers are outside the heap, and are limited by -XX:MaxDirectMemorySize. Large shuffle blocks are the usual reason for reaching the limit.",
        user_can: "Raise -XX:MaxDirectMemorySize and the container's size, or use more partitions to make the shuffle blocks smaller.",
        patterns: &[
            fatal("Direct buffer memory"),
            fatal("bytes of direct buffer memory"),
            fatal("OutOfDirectMemoryError"),
            fatal("byte(s) of direct memory"),
            fatal("direct out-of-memory error"),
            root("due to Netty OOM"),
        ],
        advice_needs_jvm_flags: true,
        specific_advice: raise_direct_memory,
        examples: &[
            "java.lang.OutOfMemoryError: Direct buffer memory",
            "java.lang.OutOfMemoryError: Cannot reserve 4194304 bytes of direct buffer memory (allocated: 1, limit: 2)",
        ],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "memory.native-thread",
        headline: "a process could not start another thread",
        meaning: "Although the error is an OutOfMemoryError, the reason is rarely memory. The process limit of the user or the cgroup was reached, by this job's threads or by the user's other containers on the node.",
        blame: Blame::Unknown,
        retry: Retry::Maybe,
        fault_domain: FaultDomain::JobOrNode,
        user_can: "Look for thread pools or clients that are created repeatedly and never closed. More heap does not help.",
        admin_can: "Raise nproc (ulimit -u) for the account that runs containers.",
        patterns: &[
            fatal("unable to create new native thread"),
            fatal("unable to create native thread"),
            root("pthread_create failed"),
            root("can't start new thread"),
            root("fork: retry: "),
            root("Cannot create GC thread"),
            root("Cannot create worker GC thread"),
        ],
        refines: &["memory.native-alloc"],
        examples: &[
            "java.lang.OutOfMemoryError: unable to create native thread: possibly out of memory or process/resource limits reached",
        ],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "memory.native-alloc",
        headline: "the operating system could not allocate memory for a process",
        meaning: "A native memory allocation failed. The node's memory was overcommitted, or a limit such as ulimit -v applies.",
        blame: Blame::Platform,
        retry: Retry::Maybe,
        fault_domain: FaultDomain::JobOrNode,
        user_can: "Run the job again, and check that -Xms and -Xmx are below the container's size.",
        admin_can: "Compare yarn.nodemanager.resource.memory-mb with the node's memory and with the needs of its other processes.",
        patterns: &[
            fatal("insufficient memory for the Java Runtime Environment"),
            fatal("Native memory allocation ("),
            fatal("os::commit_memory("),
            root("Could not reserve enough space for"),
            root("Cannot allocate memory"),
            root("OutOfMemoryError: Map failed"),
            root("std::bad_alloc"),
        ],
        refines: &["crash.native", "config.invalid"],
        examples: &[
            "# There is insufficient memory for the Java Runtime Environment to continue.\n# Native memory allocation (mmap) failed to map 715849728 bytes",
        ],
        ..Cause::DEFAULTS
    },
    Cause {
        id: "memory.gpu",
        headline: "a GPU ran out of memory",
        meaning: "The model and its batch did not fit into the GPU's memory. The container's size does not affect this.",
        user_can: "Use a smaller batch or model, and check that no other process uses the same GPU.",
        patterns: &[
            root("CUDA out of memory"),
            root("CUDA_ERROR_OUT_OF_MEMORY"),
            root("CUDA error: out of memory"),
            root("OOM when allocating tensor"),
        ],
        examples: &["Traceback (most recent call last):\nRuntimeError: CUDA out of memory. Tried to allocate 2.00 GiB"],
        ..Cause::DEFAULTS
    },
];
