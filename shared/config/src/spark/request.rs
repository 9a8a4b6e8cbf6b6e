//! Computes the containers that Spark would request from YARN when the application starts.

use yarn_error::{Error, Result};
use yarn_model::Caller;
use yarn_scheduler::Job;

use super::caveats::{self, Caveat};
use super::command::{SubmitCommand, base_name};
use super::installation::Installation;
use super::launcher::Launcher;
use super::memory::Memory;
use super::mode::Mode;
use super::settings::Settings;
use super::validation;

const DEFAULT_EXECUTORS: u64 = 2;
const INSTANCES: &str = "spark.executor.instances";
/// Dynamic allocation starts with the largest of these.
const DYNAMIC_INITIAL_COUNTS: [&str; 3] =
    [INSTANCES, "spark.dynamicAllocation.initialExecutors", "spark.dynamicAllocation.minExecutors"];

#[derive(Clone, Debug)]
pub struct Container {
    pub memory: Memory,
    pub cores: i64,
    /// The amounts of other resources, by YARN's name for each resource.
    pub resources: Vec<(String, i64)>,
    pub label: Option<String>,
}

/// A property that sets the initial number of executors, and its value.
#[derive(Clone, Debug)]
pub(super) struct CountSetting {
    pub key: &'static str,
    pub count: u64,
}

#[derive(Clone, Debug)]
pub struct Request {
    pub mode: Mode,
    pub executor: Container,
    /// None if the ApplicationMaster is unmanaged.
    pub am: Option<Container>,
    pub initial_executors: u64,
    /// None if dynamic allocation has no maximum.
    pub max_executors: Option<u64>,
    pub is_dynamic: bool,
    pub(super) count_settings: Vec<CountSetting>,
    queue: Option<String>,
    name: Option<String>,
    priority: Option<i64>,
    /// The user who would own the job, if the command or Spark's files say so.
    pub user: Option<String>,
    pub excluded_hosts: Vec<String>,
    /// The paths of Spark's files that were read.
    pub files: Vec<String>,
    pub caveats: Vec<Caveat>,
}

impl Request {
    pub fn read(command: &SubmitCommand, installation: &Installation) -> Result<Self> {
        Settings::check_files(installation)?;
        let settings = Settings::merge(command, installation);
        let mode = Mode::from_settings(&settings, installation)?;
        validation::check(&settings, command, installation, mode)?;

        let is_dynamic = settings.is_true("spark.dynamicAllocation.enabled")?;
        let count_settings = count_settings(&settings, is_dynamic)?;
        let default_count = if is_dynamic { 0 } else { DEFAULT_EXECUTORS };
        let initial_executors = count_settings.iter().map(|setting| setting.count).max().unwrap_or(default_count);
        let max_executors =
            if is_dynamic { dynamic_maximum(&settings, initial_executors)? } else { Some(initial_executors) };

        let mut caveats = caveats::for_settings(&settings, command, installation);
        let owner = job_owner(&settings, command, installation);
        if let Some(owner) = &owner
            && owner.is_from_principal
        {
            caveats.push(Caveat::Principal(owner.name.clone()));
        }
        let excluded_hosts = excluded_hosts(&settings)?;
        if !excluded_hosts.is_empty() {
            caveats.push(Caveat::ExcludedNodes(excluded_hosts.clone()));
        }

        let name = match command.launcher {
            Launcher::Submit => {
                let default = command.option("--class").unwrap_or(base_name(&command.file));
                Some(settings.get("spark.app.name").map_or(default, |name| &name.value))
            }
            shell => command.option("--name").or(shell.app_name()),
        };
        let files = [&installation.properties_file, &installation.defaults, &installation.env_script];
        Ok(Self {
            mode,
            executor: executor_container(&settings, command)?,
            am: am_container(&settings, mode)?,
            initial_executors,
            max_executors,
            is_dynamic,
            count_settings,
            queue: settings.text("spark.yarn.queue")?.filter(|queue| !queue.is_empty()),
            name: name.map(str::to_owned),
            priority: settings.number("spark.yarn.priority", 0)?,
            user: owner.map(|owner| owner.name),
            excluded_hosts,
            files: files.into_iter().flatten().map(|file| file.path.clone()).collect(),
            caveats,
        })
    }

    /// Returns the job to predict. An application that starts with no executors still needs one to do any work.
    pub fn job(&self, owner: Caller) -> Job {
        let am = self.am.as_ref();
        Job {
            owner,
            queue: self.queue.clone(),
            is_queue_literal: true,
            name: self.name.clone(),
            priority: self.priority,
            count: self.initial_executors.max(1),
            memory_mb: self.executor.memory.total(),
            vcores: self.executor.cores,
            others: self.executor.resources.clone(),
            label: self.executor.label.clone(),
            am_memory_mb: am.map_or(0, |am| am.memory.total()),
            am_vcores: am.map_or(1, |am| am.cores),
            am_label: am.and_then(|am| am.label.clone()),
            ..Job::default()
        }
    }
}

fn count_settings(settings: &Settings, is_dynamic: bool) -> Result<Vec<CountSetting>> {
    let keys: &[&'static str] = if is_dynamic { &DYNAMIC_INITIAL_COUNTS } else { &[INSTANCES] };
    let minimum = if is_dynamic { 0 } else { 1 };
    let mut counts = Vec::new();
    for &key in keys {
        if let Some(count) = settings.number(key, minimum)? {
            counts.push(CountSetting { key, count: count as u64 });
        }
    }
    Ok(counts)
}

/// Returns the maximum of dynamic allocation. Spark uses the largest 32-bit integer to mean that there is none.
fn dynamic_maximum(settings: &Settings, initial_executors: u64) -> Result<Option<u64>> {
    match settings.number("spark.dynamicAllocation.maxExecutors", initial_executors.max(1) as i32)? {
        Some(maximum) if maximum < i32::MAX.into() => Ok(Some(maximum as u64)),
        _ => Ok(None),
    }
}

fn excluded_hosts(settings: &Settings) -> Result<Vec<String>> {
    let list = settings.text("spark.yarn.exclude.nodes")?.unwrap_or_default();
    Ok(list.split(',').map(str::trim).filter(|host| !host.is_empty()).map(str::to_owned).collect())
}

fn executor_container(settings: &Settings, command: &SubmitCommand) -> Result<Container> {
    let cores = settings.number("spark.executor.cores", 1)?.unwrap_or(1);
    let task_cores = settings.number("spark.task.cpus", 1)?.unwrap_or(1);
    if task_cores > cores
        && let Some(setting) = settings.get("spark.task.cpus")
    {
        return Err(setting.rejected(format!("a task must fit in an executor; add --executor-cores {task_cores}")));
    }
    let is_python = command.file.ends_with(".py")
        || command.launcher == Launcher::PySpark
        || settings.is_true("spark.yarn.isPython")?;
    Ok(Container {
        memory: Memory::of_executor(settings, is_python)?,
        cores,
        resources: other_resources(settings, "executor", "executor")?,
        label: settings.text("spark.yarn.executor.nodeLabelExpression")?,
    })
}

fn am_container(settings: &Settings, mode: Mode) -> Result<Option<Container>> {
    let (memory, cores_key, yarn_role) = match mode {
        Mode::Cluster => (Memory::of_driver(settings)?, "spark.driver.cores", "driver"),
        Mode::Client if settings.is_true("spark.yarn.unmanagedAM.enabled")? => return Ok(None),
        Mode::Client => (Memory::of_am(settings)?, "spark.yarn.am.cores", "am"),
    };
    Ok(Some(Container {
        memory,
        cores: settings.number(cores_key, 1)?.unwrap_or(1),
        resources: other_resources(settings, "driver", yarn_role)?,
        label: settings.text("spark.yarn.am.nodeLabelExpression")?,
    }))
}

/// Returns the resources other than memory and cores, by YARN's names.
///
/// GPUs and FPGAs are set below `spark.{role}.resource`, and all others below `spark.yarn.{yarn_role}.resource`.
fn other_resources(settings: &Settings, role: &str, yarn_role: &str) -> Result<Vec<(String, i64)>> {
    let prefix = format!("spark.yarn.{yarn_role}.resource.");
    validation::check_resources(settings, &prefix, role)?;
    let mut names_and_keys = Vec::new();
    for name in settings.suffixes_after(&prefix).filter_map(|suffix| suffix.strip_suffix(".amount")) {
        names_and_keys.push((name.to_owned(), format!("{prefix}{name}.amount")));
    }
    for (device, name_key) in
        [("gpu", "spark.yarn.resourceGpuDeviceName"), ("fpga", "spark.yarn.resourceFpgaDeviceName")]
    {
        let name = settings.text(name_key)?.unwrap_or(format!("yarn.io/{device}"));
        names_and_keys.push((name, format!("spark.{role}.resource.{device}.amount")));
    }

    let mut resources = Vec::new();
    for (name, key) in names_and_keys {
        if let Some(setting) = settings.get(&key)
            && setting.value.starts_with(char::is_numeric)
            && setting.value.ends_with(char::is_alphabetic)
        {
            let message = format!("{} is '{}', and its unit cannot be converted", setting.origin, setting.value);
            return Err(Error::new(message).help("give a plain number, in the unit that the cluster uses for it"));
        }
        if let Some(amount @ 1..) = settings.number(&key, 0)? {
            resources.push((name, amount));
        }
    }
    Ok(resources)
}

struct JobOwner {
    name: String,
    is_from_principal: bool,
}

/// Returns the proxy user, or else the user of the keytab's principal, or else the user that `spark-env.sh` or the
/// line sets.
fn job_owner(settings: &Settings, command: &SubmitCommand, installation: &Installation) -> Option<JobOwner> {
    let proxy_user = command.option("--proxy-user").map(str::to_owned);
    let owner = if let Some(name) = proxy_user.or_else(|| installation.variable("HADOOP_PROXY_USER")) {
        JobOwner { name, is_from_principal: false }
    } else if settings.get("spark.kerberos.keytab").is_some()
        && let Some(principal) = settings.get("spark.kerberos.principal")
    {
        let name = principal.value.split(['/', '@']).next()?.to_owned();
        JobOwner { name, is_from_principal: true }
    } else {
        let on_line = command.environment.iter().rfind(|(name, _)| name == "HADOOP_USER_NAME");
        let name = installation.script_variable("HADOOP_USER_NAME").or_else(|| Some(on_line?.1.clone()))?;
        JobOwner { name, is_from_principal: false }
    };
    if owner.name.is_empty() { None } else { Some(owner) }
}
