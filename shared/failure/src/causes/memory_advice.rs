//! Suggests new sizes after a container ran out of memory.

use crate::advice::Advice;
use crate::context::{FailureContext, MemoryUsage};
use crate::framework::Framework;
use crate::memory_size::{round_up, with_headroom, with_unit};
use crate::settings::Setting;

pub fn raise_physical_limit(context: &FailureContext) -> Option<Advice> {
    let MemoryUsage { used, limit } = context.usage_before("physical memory used")?;
    let suggested = with_headroom(used.max(limit));
    let change = match context.jvm_flag_mb("-Xmx") {
        Some(heap) if heap >= limit => {
            let setting = context.setting_name(Setting::ContainerSize).unwrap_or("the container's size");
            let size = context.format_size(with_headroom(heap));
            format!("The heap alone can grow to {heap} MB. Lower -Xmx, set {setting} to {size}")
        }
        Some(heap) if context.framework == Framework::Spark => {
            let setting = context.setting_name(Setting::Overhead)?;
            format!("Set {setting} to {}", with_unit(round_up(suggested - heap, 128)))
        }
        None if context.framework == Framework::Spark => {
            let setting = context.setting_name(Setting::Overhead)?;
            let increase = with_unit(round_up(suggested - limit, 128));
            format!("Raise {setting} by {increase} (by default it is a tenth of the heap)")
        }
        _ => set_container_size(context, suggested),
    };
    let usage = format!("It was using {used} MB of {limit} MB when it was killed, and may need more.");
    let advice = Advice::new(format!("{usage} {change}, or keep less data in memory."))
        .with_number("used_mb", used)
        .with_number("limit_mb", limit)
        .with_number("suggested_mb", suggested);
    Some(advice.replacing_general_advice())
}

pub fn raise_virtual_limit(context: &FailureContext) -> Option<Advice> {
    let MemoryUsage { used, limit } = context.usage_before("virtual memory used")?;
    let mut advice = Advice::new(format!("It was using {used} MB of virtual memory, and the limit is {limit} MB."))
        .with_number("virtual_used_mb", used)
        .with_number("virtual_limit_mb", limit);
    let Some(physical) = context.usage_before("physical memory used") else { return Some(advice) };

    let container_size = physical.limit;
    let suggested = with_headroom(container_size * used / limit);
    let suggested_ratio = round_up(with_headroom(used), container_size) / container_size;
    let change = if context.framework == Framework::Spark {
        format!("Add {} to {}", with_unit(suggested - container_size), context.setting_name(Setting::Overhead)?)
    } else {
        set_container_size(context, suggested)
    };
    advice.text += &format!(" It was using {} MB of {container_size} MB of physical memory.", physical.used);
    advice.text += &format!(" {change}, or ask an admin to raise vmem-pmem-ratio to {suggested_ratio}.");
    let advice = advice
        .with_number("used_mb", physical.used)
        .with_number("limit_mb", container_size)
        .with_number("suggested_mb", suggested);
    Some(advice.replacing_general_advice())
}

fn set_container_size(context: &FailureContext, mb: i64) -> String {
    match context.setting_name(Setting::ContainerSize) {
        Some(setting) => format!("Set {setting} to {}", context.format_size(mb)),
        None => format!("Request a container of {mb} MB"),
    }
}

pub fn raise_overhead(context: &FailureContext) -> Option<Advice> {
    let setting = context.setting_name(Setting::Overhead)?;
    Some(Advice::new(format!("If it ran out of memory, raise {setting}.")))
}

pub fn raise_heap(context: &FailureContext) -> Option<Advice> {
    let heap_setting = context.setting_name(Setting::Heap);
    let Some(heap) = context.jvm_flag_mb("-Xmx") else {
        return Some(Advice::new(format!("Raise {}. Try twice its current value.", heap_setting?)));
    };
    let suggested = heap * 2;
    let container_size = with_headroom(suggested);
    let change = match (context.framework, heap_setting, context.setting_name(Setting::ContainerSize)) {
        (Framework::Spark, Some(setting), _) => format!("Set {setting} to {}", with_unit(suggested)),
        (Framework::Flink, Some(setting), _) => format!("Add {} to {setting}", with_unit(heap)),
        (_, Some(java_options), Some(size_setting)) => {
            format!("Put -Xmx{suggested}m in {java_options}, and set {size_setting} to {container_size}")
        }
        _ => format!("Try -Xmx{suggested}m in a container of {container_size} MB"),
    };
    let advice = Advice::new(format!("The heap was {heap} MB. {change}, or process less data at a time."))
        .with_number("heap_mb", heap)
        .with_number("suggested_heap_mb", suggested);
    Some(advice.replacing_general_advice())
}

pub fn raise_metaspace(context: &FailureContext) -> Option<Advice> {
    double_jvm_flag(context, "-XX:MaxMetaspaceSize=", "taskmanager.memory.jvm-metaspace.size")
}

pub fn raise_direct_memory(context: &FailureContext) -> Option<Advice> {
    double_jvm_flag(context, "-XX:MaxDirectMemorySize=", "taskmanager.memory.task.off-heap.size")
}

/// Flink sets the JVM flag itself, from `flink_setting`.
fn double_jvm_flag(context: &FailureContext, flag: &str, flink_setting: &str) -> Option<Advice> {
    let doubled = context.jvm_flag_mb(flag).map(|current| with_unit(current * 2));
    let text = match (context.framework, doubled) {
        (Framework::Flink, Some(size)) => format!("Set {flink_setting} to {size}."),
        (Framework::Flink, None) => format!("Raise {flink_setting}."),
        (_, size) => {
            let java_options = context.setting_name(Setting::JavaOptions)?;
            format!("Put {flag}{} in {java_options}.", size.as_deref().unwrap_or("SIZE"))
        }
    };
    Some(Advice::new(text))
}
