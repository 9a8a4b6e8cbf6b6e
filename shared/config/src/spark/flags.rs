//! Expresses a change to the job as options for `spark-submit`.

use yarn_model::size_argument;
use yarn_scheduler::Change;

use super::command::PROPERTY_OPTIONS;
use super::memory::Memory;
use super::mode::Mode;
use super::request::Request;

/// A Spark property and its new value.
type Property = (&'static str, String);

/// Returns the arguments, as pairs of an option and its value. Returns None if the memory cannot be lowered enough.
pub fn flags_for(request: &Request, changes: &[Change]) -> Option<Vec<String>> {
    let mut arguments = Vec::new();
    for change in changes {
        for (key, value) in properties_for(request, change)? {
            match PROPERTY_OPTIONS.iter().find(|(_, property)| *property == key) {
                Some(&(option, _)) => arguments.extend([option.to_owned(), value]),
                None => arguments.extend(["--conf".to_owned(), format!("{key}={value}")]),
            }
        }
    }
    Some(arguments)
}

fn properties_for(request: &Request, change: &Change) -> Option<Vec<Property>> {
    let property = match change {
        Change::Count(count) if request.is_dynamic => {
            let too_high = request.count_settings.iter().filter(|setting| setting.count > *count);
            return Some(too_high.map(|setting| (setting.key, count.to_string())).collect());
        }
        Change::Count(count) => ("spark.executor.instances", count.to_string()),
        Change::Memory(mb) => {
            lower_memory(&request.executor.memory, *mb, "spark.executor.memory", "spark.executor.memoryOverhead")?
        }
        Change::Vcores(cores) => ("spark.executor.cores", cores.to_string()),
        Change::AmMemory(mb) => {
            let memory = &request.am.as_ref()?.memory;
            match request.mode {
                Mode::Cluster => lower_memory(memory, *mb, "spark.driver.memory", "spark.driver.memoryOverhead")?,
                Mode::Client => lower_memory(memory, *mb, "spark.yarn.am.memory", "spark.yarn.am.memoryOverhead")?,
            }
        }
        Change::AmVcores(cores) => match request.mode {
            Mode::Cluster => ("spark.driver.cores", cores.to_string()),
            Mode::Client => ("spark.yarn.am.cores", cores.to_string()),
        },
        Change::Queue(name) => ("spark.yarn.queue", name.clone()),
        Change::Label(label) => ("spark.yarn.executor.nodeLabelExpression", label.clone().unwrap_or_default()),
    };
    Some(vec![property])
}

/// Lowers the heap so that the container has at most `max_mb`. If that is not possible, it lowers the overhead.
fn lower_memory(memory: &Memory, max_mb: i64, heap_key: &'static str, overhead_key: &'static str) -> Option<Property> {
    match memory.largest_heap_within(max_mb) {
        Some(heap) => Some((heap_key, size_argument(heap))),
        None => Some((overhead_key, size_argument(memory.largest_overhead_within(max_mb)?))),
    }
}
