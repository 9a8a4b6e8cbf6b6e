//! The job and the cluster that `yarn-fit` asks about.

use yarn_client::{Source, rest};
use yarn_error::{Error, Result};
use yarn_model::Snapshot;
use yarn_output::console::Console;
use yarn_scheduler::{Change, DEFAULT_QUEUE, Fit, Job};

use super::flags::FitFlags;
use super::report::{FitOptions, FitReport};
use super::spark::{self, Submission};
use super::trial::{self, Observation, TRIAL_NAME, TrialSubmission};
use crate::steps::snapshot::with_inferred_settings;

/// With `--wait`, the same question is asked several times.
pub struct Question<'a> {
    pub flags: &'a FitFlags,
    pub source: Box<dyn Source>,
    spark: Option<Submission>,
    /// The job with its full count of containers, and without an owner.
    job: Job,
    /// Whether a flag or the `spark-submit` command names the job's user.
    is_user_named: bool,
    /// What the trial has shown, or why it has shown nothing.
    trial: Option<Result<Observation>>,
}

pub struct Answer {
    pub report: FitReport,
    pub fit: Fit,
}

impl<'a> Question<'a> {
    pub fn new(flags: &'a FitFlags, console: &Console) -> Result<Self> {
        let mut options = flags.common.source();
        let spark = flags.spark_command()?.map(|command| Submission::read(command, &options)).transpose()?;
        let mut job = match &spark {
            Some(spark) => spark.job(),
            None => flags.job()?,
        };
        job.assumes_allowed = flags.assume_allowed;
        if let Some(spark) = &spark
            && options.user.is_none()
        {
            options.user = spark.request.user.clone();
        }
        let (max_count, count_flag) = match &spark {
            Some(spark) => (spark.request.max_executors, "the executors on the spark-submit line"),
            None => (Some(job.count), "--count"),
        };
        if let Some((min, max_count)) = flags.min.zip(max_count)
            && min > max_count
        {
            return Err(Error::new(format!("--min {min} is more than the {max_count} that the job asks for"))
                .help(format!("lower --min, or raise {count_flag}")));
        }
        let source = yarn_client::open(&options, super::DEFINITION.demo, console.tracer())?;
        Ok(Self { flags, source, spark, job, is_user_named: options.user.is_some(), trial: None })
    }

    /// Submits the trial. Every later answer uses its result.
    pub fn run_trial(&mut self, console: &Console) -> Result<()> {
        let (snapshot, job) = self.snapshot_and_job()?;
        let user = job.owner.user.as_str();
        if let Some(identity) = self.source.identity()
            && identity != user
        {
            return Err(Error::new(format!("a trial would be submitted as {identity}, and the job belongs to {user}"))
                .help(format!("sign in as {user}, or leave out --trial")));
        }
        let cluster = &snapshot.cluster;
        let route = yarn_scheduler::predict(cluster, &job).route;
        let needs_own_name = self.flags.app_name.is_some() || cluster.placement.uses_app_names();
        let submission = TrialSubmission {
            user,
            name: job.name.as_deref().filter(|_| needs_own_name).unwrap_or(TRIAL_NAME),
            requested: job.queue.as_deref(),
            queue: route.submit_as.as_deref().or(job.queue.as_deref()).unwrap_or(DEFAULT_QUEUE),
        };
        self.trial = Some(trial::run(self.source.as_ref(), console, cluster, &submission)?);
        self.source.reset_timeout();
        Ok(())
    }

    fn snapshot_and_job(&self) -> Result<(Snapshot, Job)> {
        let flags = self.flags;
        let mut resources = flags.resource_names();
        resources.extend(self.job.others.iter().map(|(name, _)| name.as_str()));
        let mut snapshot =
            with_inferred_settings(&flags.common, rest::fetch_snapshot_for_job(self.source.as_ref(), &resources)?);
        if let Some(Ok(observation)) = &self.trial {
            yarn_scheduler::add_trial(&mut snapshot.cluster, &observation.trial, observation.user_weight);
        }

        let count = flags.min.unwrap_or(self.job.count);
        let mut job = Job { owner: snapshot.caller.clone(), count, ..self.job.clone() };
        if let Some(spark) = &self.spark {
            snapshot.fill_nodes_at(&spark.request.excluded_hosts);
            job.excluded_hosts.clone_from(&spark.request.excluded_hosts);
            spark::set_am_label(&snapshot, &mut job);
        }
        Ok((snapshot, job))
    }

    /// Fetches a new snapshot, and predicts what the job would get.
    pub fn ask(&self) -> Result<Answer> {
        let flags = self.flags;
        let (snapshot, job) = self.snapshot_and_job()?;
        let mut fit = yarn_scheduler::fit(&snapshot.cluster, &snapshot.nodes, &job, flags.elastic);
        if flags.min.is_some() {
            // The user has said that fewer containers are not acceptable.
            fit.fixes.retain(|fix| !fix.changes.iter().any(|change| matches!(change, Change::Count(_))));
        }

        let options = FitOptions {
            nodes: flags.nodes,
            made_trial: flags.trial,
            is_from_bundle: self.source.is_bundle(),
            elastic: flags.elastic,
            has_default_am: flags.has_default_am(),
            requested: flags.min.map(|min| min.max(self.job.count)),
        };
        let mut report;
        if let Some(spark) = &self.spark {
            let user_fixes = fit.fixes.extract_if(.., |fix| fix.settings.is_empty());
            let spark_fixes = user_fixes.filter_map(|fix| spark.translate_fix(&snapshot, fix, flags)).collect();
            report = FitReport::new(&snapshot, &job, &fit, options);
            report.add_spark(&spark.request, spark_fixes);
        } else {
            report = FitReport::new(&snapshot, &job, &fit, options);
        }
        match &self.trial {
            Some(Ok(observation)) => report.add_trial(&observation.trial),
            Some(Err(error)) => report.note_failed_trial(error),
            None => {}
        }
        if let Some(identity) = self.source.identity()
            && !self.is_user_named
        {
            report.note_if_other_user(&identity);
        }
        Ok(Answer { report, fit })
    }
}
