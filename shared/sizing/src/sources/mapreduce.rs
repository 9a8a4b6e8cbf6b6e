//! What the JobHistory server records about a MapReduce job.

use std::collections::BTreeMap;

use super::{MEASURING_INTERVAL_MS, Settings, VIRTUAL_CHECK, VIRTUAL_RATIO, java_float, jvm_size_mb, virtual_ratio_in};
use crate::kill::Kill;
use crate::run::{Activity, Coverage, Framework, Request, Role, RoleRun, Run, Unmeasured, Usage, share, to_mb};

const DEFAULT_TASK_MB: i64 = 1024;
const DEFAULT_HEAP_RATIO: f64 = 0.8;
const DEFAULT_SORT_MB: i64 = 100;
const DEFAULT_TIMEOUT_MS: f64 = 600_000.0;
const MIN_HEAP_MB: i64 = 256;
const MIN_OVERHEAD_MB: i64 = 192;
/// A task's JVM has at least this much resident memory outside its heap.
pub(super) const JVM_NON_HEAP_MB: i64 = 96;
const REQUIRED_SAMPLES_PER_TASK: f64 = 3.0;
/// A task that passes fewer records than this to its script may report no progress for most of its time.
const MANY_RECORDS_PER_TASK: i64 = 1000;
/// A maximum that is closer than this to the last sample does not include the script.
const MIN_SCRIPT_MB: i64 = 16;

const CHILD_JAVA_OPTIONS: &str = "mapred.child.java.opts";
const HEAP_RATIO: &str = "mapreduce.job.heap.memory-mb.ratio";
const SORT_MB: &str = "mapreduce.task.io.sort.mb";
const REPORT_INTERVAL: &str = "mapreduce.task.progress-report.interval";
const TIMEOUT: &str = "mapreduce.task.timeout";
const PIPES_PROGRAM: &str = "mapreduce.pipes.executable";
const NO_COUNTERS: &str = "The JobHistory server shows no counters, as it does for a job with more tasks than \
    mapreduce.jobhistory.loadedjob.tasks.max. Ask an admin to raise that.";

/// The names of one role's settings.
pub struct RoleSettings {
    pub memory: &'static str,
    /// Since Hadoop 2.10 these override `memory`. Their values may have a unit.
    memory_resources: [&'static str; 2],
    pub java_options: &'static str,
    /// They come before `java_options` on the command line.
    admin_options: &'static str,
    vcores: &'static str,
    /// It is set if the role's tasks run a streaming script.
    script: &'static str,
}

impl RoleSettings {
    pub fn of(role: Role) -> Self {
        match role {
            Role::Map => Self {
                memory: "mapreduce.map.memory.mb",
                memory_resources: ["mapreduce.map.resource.memory-mb", "mapreduce.map.resource.memory"],
                java_options: "mapreduce.map.java.opts",
                admin_options: "mapreduce.admin.map.child.java.opts",
                vcores: "mapreduce.map.cpu.vcores",
                script: "stream.map.streamprocessor",
            },
            Role::Reduce => Self {
                memory: "mapreduce.reduce.memory.mb",
                memory_resources: ["mapreduce.reduce.resource.memory-mb", "mapreduce.reduce.resource.memory"],
                java_options: "mapreduce.reduce.java.opts",
                admin_options: "mapreduce.admin.reduce.child.java.opts",
                vcores: "mapreduce.reduce.cpu.vcores",
                script: "stream.reduce.streamprocessor",
            },
            _ => Self {
                memory: "yarn.app.mapreduce.am.resource.mb",
                memory_resources: ["yarn.app.mapreduce.am.resource.memory-mb", "yarn.app.mapreduce.am.resource.memory"],
                java_options: "yarn.app.mapreduce.am.command-opts",
                admin_options: "yarn.app.mapreduce.am.admin-command-opts",
                vcores: "yarn.app.mapreduce.am.resource.cpu-vcores",
                script: "",
            },
        }
    }
}

/// Returns a setting as it is kept, or None if it is not used. Of a script, only its existence is kept.
pub fn used_setting(name: &str, value: &str) -> Option<(String, String)> {
    let roles = [Role::Map, Role::Reduce, Role::Am].map(RoleSettings::of);
    if name == PIPES_PROGRAM || roles.iter().any(|role| role.script == name) {
        return Some((name.to_owned(), String::new()));
    }
    let common = [CHILD_JAVA_OPTIONS, HEAP_RATIO, SORT_MB, REPORT_INTERVAL, TIMEOUT, VIRTUAL_CHECK, VIRTUAL_RATIO];
    let is_of_role = |role: &RoleSettings| {
        [role.memory, role.java_options, role.admin_options, role.vcores].contains(&name)
            || role.memory_resources.contains(&name)
    };
    (common.contains(&name) || roles.iter().any(is_of_role)).then(|| (name.to_owned(), value.to_owned()))
}

/// Parses the amount of a resource, such as `2048`, `2Gi` or `2G`.
fn resource_mb(text: &str) -> Option<i64> {
    let (number, unit) = text.split_at(text.find(|character: char| character.is_alphabetic()).unwrap_or(text.len()));
    let unit_bytes: i64 = match unit.trim() {
        "k" => 1_000,
        "M" => 1_000_000,
        "G" => 1_000_000_000,
        "T" => 1_000_000_000_000,
        "Ki" => 1 << 10,
        "" | "Mi" => 1 << 20,
        "Gi" => 1 << 30,
        "Ti" => 1 << 40,
        _ => return None,
    };
    let mb = number.trim().parse::<i64>().ok()?.checked_mul(unit_bytes)? >> 20;
    (1..=i32::MAX.into()).contains(&mb).then_some(mb)
}

/// A counter's values. One of the job itself has only a total.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counter {
    pub total: i64,
    pub map: i64,
    pub reduce: i64,
}

/// The maps or the reduces of a job.
#[derive(Clone, Debug, Default)]
pub struct Tasks {
    pub count: u64,
    pub average_ms: f64,
    pub kills: Vec<Kill>,
}

#[derive(Clone, Debug, Default)]
pub struct Job {
    pub name: String,
    pub user: String,
    pub queue: String,
    pub started: Option<u64>,
    pub duration_ms: f64,
    pub has_succeeded: bool,
    /// True if the tasks ran inside the ApplicationMaster.
    pub is_uber: bool,
    pub maps: Tasks,
    pub reduces: Tasks,
    pub counters: BTreeMap<String, Counter>,
    pub settings: Settings,
}

impl Job {
    pub fn into_run(self, id: String) -> Run {
        let mut roles = Vec::new();
        for (role, tasks) in [(Role::Map, &self.maps), (Role::Reduce, &self.reduces)] {
            if tasks.count > 0 && !self.is_uber {
                let request = self.request(role);
                let usage = self.task_usage(role, tasks, &request);
                let millis = self.total(if role == Role::Map { "MILLIS_MAPS" } else { "MILLIS_REDUCES" });
                roles.push(RoleRun { role, request, usage, count: tasks.count, seconds: millis as f64 / 1000.0 });
            }
        }
        let usage = Usage { unmeasured: Some(Unmeasured::NotRecorded), ..Usage::default() };
        let request = self.request(Role::Am);
        roles.push(RoleRun { role: Role::Am, request, usage, count: 1, seconds: self.duration_ms / 1000.0 });

        let vcore_ms = self.total("VCORES_MILLIS_MAPS") as f64 + self.total("VCORES_MILLIS_REDUCES") as f64;
        let cpu_share = share(self.total("CPU_MILLISECONDS") as f64, vcore_ms);
        let has_scripts = self.has_script(Role::Map) || self.has_script(Role::Reduce);
        let mut gaps = Vec::new();
        if self.has_succeeded && self.counters.is_empty() {
            gaps.push(NO_COUNTERS.to_owned());
        }
        Run {
            id,
            activity: (self.has_succeeded && !has_scripts).then_some(Activity { cpu_share, ..Activity::default() }),
            has_measuring_settings: self.sampling_interval_ms().is_some_and(|ms| ms <= MEASURING_INTERVAL_MS),
            virtual_ratio: virtual_ratio_in(&self.settings),
            name: self.name,
            user: self.user,
            queue: Some(self.queue),
            framework: Framework::MapReduce,
            started: self.started,
            coverage: if self.has_succeeded { Coverage::Complete } else { Coverage::Failed },
            roles,
            gaps,
            ..Run::default()
        }
    }

    fn number(&self, name: &str) -> Option<i64> {
        self.settings.get(name)?.trim().parse::<i32>().ok().filter(|number| *number > 0).map(i64::from)
    }

    /// Returns None if a task is sampled only at its end: an interval of 0 makes its reporter wait forever.
    fn sampling_interval_ms(&self) -> Option<f64> {
        let long = |name| self.settings.get(name)?.trim().parse::<i64>().ok().map(|ms| ms as f64);
        let interval_ms = long(REPORT_INTERVAL).unwrap_or(long(TIMEOUT).unwrap_or(DEFAULT_TIMEOUT_MS) / 100.0);
        (interval_ms >= 1.0).then_some(interval_ms)
    }

    fn total(&self, counter: &str) -> i64 {
        self.counters.get(counter).map_or(0, |counter| counter.total)
    }

    fn of_role(&self, counter: &str, role: Role) -> i64 {
        self.counters.get(counter).map_or(0, |counter| if role == Role::Map { counter.map } else { counter.reduce })
    }

    fn has_script(&self, role: Role) -> bool {
        self.settings.contains_key(RoleSettings::of(role).script) || self.settings.contains_key(PIPES_PROGRAM)
    }

    /// Since Hadoop 3, a task's container and its heap each follow from the other if only one is set.
    fn request(&self, role: Role) -> Request {
        let names = RoleSettings::of(role);
        let inherited = self.settings.get(CHILD_JAVA_OPTIONS).filter(|_| role != Role::Am);
        let java_options = self.settings.get(names.java_options).or(inherited).cloned().unwrap_or_default();
        let ratio = self.settings.get(HEAP_RATIO).and_then(|ratio| java_float(ratio)).filter(|ratio| *ratio <= 1.0);
        let ratio = ratio.unwrap_or(DEFAULT_HEAP_RATIO);
        let all_options =
            format!("{} {java_options}", self.settings.get(names.admin_options).map_or("", String::as_str));
        let explicit_heap_mb = jvm_size_mb(&all_options, "-Xmx");
        let derived_mb = explicit_heap_mb.map(|heap_mb| (heap_mb as f64 / ratio).ceil().min(i32::MAX.into()) as i64);
        let memory_mb = self.number(names.memory).or(derived_mb).unwrap_or(DEFAULT_TASK_MB);

        // The sort buffer is one array, which must fit into the old generation: two thirds of the heap.
        let sort_mb = if role == Role::Map && self.reduces.count > 0 {
            self.number(SORT_MB).unwrap_or(DEFAULT_SORT_MB)
        } else {
            0
        };
        let initial_heap_mb = jvm_size_mb(&all_options, "-Xms").unwrap_or(0);
        let resource =
            names.memory_resources.into_iter().find_map(|name| Some((name, resource_mb(self.settings.get(name)?)?)));
        Request {
            memory_mb: resource.map_or(memory_mb, |(_, mb)| mb),
            memory_setting: resource.map(|(name, _)| name),
            heap_mb: Some(explicit_heap_mb.unwrap_or((memory_mb as f64 * ratio).ceil() as i64)),
            min_heap_mb: MIN_HEAP_MB.max(sort_mb * 3 / 2 + MIN_HEAP_MB / 2).max(initial_heap_mb),
            min_overhead_mb: MIN_OVERHEAD_MB,
            vcores: self.number(names.vcores).unwrap_or(1),
            java_options,
            ..Request::default()
        }
    }

    fn task_usage(&self, role: Role, tasks: &Tasks, request: &Request) -> Usage {
        let (prefix, sorted_records) =
            if role == Role::Map { ("MAP", "MAP_OUTPUT_RECORDS") } else { ("REDUCE", "REDUCE_INPUT_RECORDS") };
        let task_ms = tasks.average_ms * tasks.count as f64;
        let usage = Usage {
            // Each record is written to disk once in any case.
            has_spilled: self.of_role("SPILLED_RECORDS", role) > self.total(sorted_records),
            gc_share: share(self.of_role("GC_TIME_MILLIS", role) as f64, task_ms).unwrap_or(0.0),
            kills: tasks.kills.clone(),
            ..Usage::default()
        };
        let count = i64::try_from(tasks.count).unwrap_or(i64::MAX);
        let has_script = self.has_script(role);
        let heap_mb = request.heap_mb.unwrap_or(0);
        let peak_mb = to_mb(self.total(&format!("{prefix}_PHYSICAL_MEMORY_BYTES_MAX")));
        if peak_mb == 0 {
            let has_last_sample = self.has_succeeded && self.of_role("PHYSICAL_MEMORY_BYTES", role) > 0;
            let reason = if has_last_sample { Unmeasured::NoMaximumCounter } else { Unmeasured::NotRecorded };
            let virtual_mb = to_mb(self.of_role("VIRTUAL_MEMORY_BYTES", role) / count);
            return Usage {
                unmeasured: Some(reason),
                has_script,
                virtual_overhead_mb: (virtual_mb > 0).then_some(virtual_mb - heap_mb),
                ..usage
            };
        }
        let Some(interval_ms) = self.sampling_interval_ms() else {
            return Usage { unmeasured: Some(Unmeasured::NoReports), ..usage };
        };

        // The last sample is taken after a script has ended, so it is no peak, but it shows the JVM's share.
        let last_sample_mb = to_mb(self.of_role("PHYSICAL_MEMORY_BYTES", role) / count);
        let jvm_mb = if has_script { last_sample_mb.min(peak_mb) } else { peak_mb };
        let heap_used_mb = (jvm_mb - JVM_NON_HEAP_MB).clamp(0, heap_mb);

        // A task is sampled at each interval in which it has made progress, such as reading a record.
        let has_irregular_samples =
            has_script && self.total(&format!("{prefix}_INPUT_RECORDS")) / count < MANY_RECORDS_PER_TASK;
        let has_missed_script = has_irregular_samples && peak_mb - jvm_mb < MIN_SCRIPT_MB;
        let unmeasured = if has_missed_script {
            Some(Unmeasured::SilentScript)
        } else if tasks.average_ms < REQUIRED_SAMPLES_PER_TASK * interval_ms {
            Some(Unmeasured::ShortTasks)
        } else {
            None
        };
        let virtual_mb = to_mb(self.total(&format!("{prefix}_VIRTUAL_MEMORY_BYTES_MAX")));
        Usage {
            container_peak_mb: (!has_missed_script).then_some(peak_mb),
            heap_used_mb: Some(heap_used_mb),
            overhead_used_mb: peak_mb - heap_used_mb,
            virtual_overhead_mb: (virtual_mb > 0).then_some(virtual_mb - heap_mb),
            samples: if has_missed_script { 0 } else { ((task_ms / interval_ms) as u64).max(tasks.count) },
            has_irregular_samples,
            unmeasured,
            ..usage
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_resource_has_decimal_and_binary_units() {
        let sizes = ["2048", "2Gi", "2G", "512 Mi", "2g", "0", "9999999999999Ti"].map(super::resource_mb);
        assert_eq!(sizes, [Some(2048), Some(2048), Some(1907), Some(512), None, None, None]);
    }
}
