//! The flags of `yarn-fit`.

use std::ffi::OsString;
use std::time::Duration;

use clap::Parser;
use yarn_config::spark::SubmitCommand;
use yarn_error::{Error, Result};
use yarn_scheduler::Job;

use crate::flags::common::CommonFlags;
use crate::flags::values;
use crate::flags::values::Size;

const AFTER_HELP: &str = "\
Examples:
  yarn-fit --mem 8g --count 10
  yarn-fit --queue ml --mem 16g --vcores 4 --resource yarn.io/gpu=1 --count 4
  yarn-fit --mem 8g --count 10 -o json | jq .max_containers
  yarn-fit -- spark-submit --master yarn --executor-memory 8g --num-executors 10 job.py
  yarn-fit --queue etl --mem 8g --count 10 --trial
  yarn-fit --wait 30m --min 4 --mem 8g --count 10 && ./submit.sh
  yarn-fit --demo --queue etl --mem 8g --count 10

Exit status:
  0  the job fits; with --wait, also if only the submission can show more
  1  it does not fit, or may not; with --wait, it timed out or can never fit
  2  no answer: bad usage, bad input or no ResourceManager";

/// Will this job get its containers now? Predicts how many YARN would allocate, and which limit blocks the rest.
#[derive(Parser, Debug)]
#[command(name = "yarn-fit", version, after_help = AFTER_HELP, max_term_width = 120, arg_required_else_help = true, args_override_self = true)]
pub struct FitFlags {
    /// Memory of each container, including overhead: 8g, 1.5g, 8192m; a number without a unit is MB
    #[arg(short, long, value_name = "SIZE", value_parser = values::container_size, allow_hyphen_values = true)]
    #[arg(required_unless_present_any = ["explain", "spark_submit"], help_heading = "Job")]
    mem: Option<Size>,
    /// Number of containers, not counting the ApplicationMaster (AM)
    #[arg(short = 'n', long, value_name = "N", default_value = "1", value_parser = values::count)]
    #[arg(allow_negative_numbers = true, help_heading = "Job")]
    count: u64,
    /// Vcores of each container [default: 1]
    #[arg(long, value_name = "N", value_parser = values::vcores, allow_negative_numbers = true, help_heading = "Job")]
    vcores: Option<i64>,
    /// Another resource of each container, such as yarn.io/gpu=1; may be repeated
    #[arg(long, value_name = "NAME=N", value_parser = values::resource, help_heading = "Job")]
    resource: Vec<(String, i64)>,
    /// Queue to submit to [default: the one that YARN's placement rules choose]
    #[arg(short, long, value_parser = values::name, help_heading = "Job")]
    queue: Option<String>,
    /// Node label of the containers [default: the queue's]
    #[arg(long, value_parser = values::name, help_heading = "Job")]
    label: Option<String>,
    /// Undo an earlier --label
    #[arg(long, overrides_with = "label", help_heading = "Job")]
    no_label: bool,
    /// Memory of the AM; 0 for one that runs outside the cluster [default: 1g]
    #[arg(long, value_name = "SIZE", value_parser = values::size, allow_hyphen_values = true, help_heading = "Job")]
    am_mem: Option<Size>,
    /// Vcores of the AM [default: 1]
    #[arg(long, value_name = "N", value_parser = values::vcores, allow_negative_numbers = true, help_heading = "Job")]
    am_vcores: Option<i64>,
    /// Node label of the AM [default: the cluster's label for AMs, then --label]
    #[arg(long, value_name = "LABEL", value_parser = values::name, help_heading = "Job")]
    am_label: Option<String>,
    /// Name of the application, for placement rules that depend on it
    #[arg(long, alias = "name", value_name = "NAME", help_heading = "Job")]
    pub(crate) app_name: Option<String>,
    /// Priority of the application [default: the queue's]
    #[arg(long, value_name = "N", help_heading = "Job")]
    priority: Option<u32>,
    /// A spark-submit command, in place of the flags that describe the job; it is parsed, never run
    #[arg(last = true, value_name = "SPARK-SUBMIT", help_heading = "Job")]
    #[arg(conflicts_with_all = ["mem", "count", "vcores", "resource", "queue", "label", "no_label"])]
    #[arg(conflicts_with_all = ["am_mem", "am_vcores", "am_label", "app_name", "priority"])]
    spark_submit: Vec<OsString>,
    /// Accept a start with only this many containers [default: all; with Spark's dynamic allocation, the initial ones]
    #[arg(long, value_name = "N", value_parser = values::count, allow_negative_numbers = true, help_heading = "Job")]
    pub(crate) min: Option<u64>,
    /// Wait until the job fits, for at most this long: 90s, 30m, 2h
    #[arg(long, value_name = "DURATION", value_parser = values::duration, help_heading = "Job")]
    pub(crate) wait: Option<Duration>,

    /// Submit an application that takes no container, to see the real queue or the refusal, and kill it again
    #[arg(long, conflicts_with_all = ["demo", "from"], help_heading = "Cluster")]
    pub(crate) trial: bool,
    /// Take the ACLs, placement rules and other per-user rules that cannot be checked as passed
    #[arg(long, help_heading = "Cluster")]
    pub(crate) assume_allowed: bool,
    /// The cluster scales automatically (EMR, Dataproc): show how many more nodes the job needs
    #[arg(long, help_heading = "Cluster")]
    pub(crate) elastic: bool,
    /// Add a table of the nodes, with how many containers fit on each
    #[arg(long, help_heading = "Output")]
    pub(crate) nodes: bool,

    #[command(flatten)]
    pub(crate) common: CommonFlags,
}

impl FitFlags {
    /// Returns the job that the flags describe. Its owner is filled in once the cluster has been reached.
    pub(crate) fn job(&self) -> Result<Job> {
        let memory = self
            .mem
            .as_ref()
            .ok_or_else(|| Error::new("no container size was given").help("pass --mem, as in --mem 8g"))?;
        Ok(Job {
            queue: self.queue.clone(),
            name: self.app_name.clone(),
            count: self.count,
            priority: self.priority.map(i64::from),
            memory_mb: memory.mb,
            vcores: self.vcores.unwrap_or(1),
            others: self.resource.iter().filter(|(_, value)| *value > 0).cloned().collect(),
            label: self.label.clone(),
            am_memory_mb: self.am_mem.as_ref().map_or(1024, |size| size.mb),
            am_vcores: self.am_vcores.unwrap_or(1),
            am_label: self.am_label.clone(),
            ..Job::default()
        })
    }

    pub(crate) fn spark_command(&self) -> Result<Option<SubmitCommand>> {
        let words: Vec<_> = self.spark_submit.iter().map(|word| word.to_string_lossy().into_owned()).collect();
        if words.is_empty() {
            return Ok(None);
        }
        SubmitCommand::parse(&words).map(Some)
    }

    pub(crate) fn resource_names(&self) -> Vec<&str> {
        self.resource.iter().map(|(name, _)| name.as_str()).collect()
    }

    pub(crate) fn has_default_am(&self) -> bool {
        self.am_mem.is_none() && self.am_vcores.is_none() && self.spark_submit.is_empty()
    }

    pub(crate) fn size_warnings(&self) -> Vec<String> {
        [("--mem", &self.mem), ("--am-mem", &self.am_mem)]
            .into_iter()
            .filter_map(|(flag, size)| size.as_ref()?.warning(flag))
            .collect()
    }
}
