//! The reasons why a prediction may not hold for the real submission.

use std::path::Path;

use super::command::SubmitCommand;
use super::env_script::sources_other_files;
use super::installation::{Installation, SparkVersion};
use super::settings::Settings;

#[derive(Clone, Debug)]
pub enum Caveat {
    /// No master is set, so Spark would run locally.
    NoMaster,
    /// Spark was not found on this host, so `spark-defaults.conf` was not read.
    NoInstallation,
    /// These options come after the application's file, so Spark passes them to the application.
    OptionsAfterFile { options: Vec<String>, file: String },
    /// `spark-env.sh` computes this variable, so its value is unknown.
    ComputedVariable(&'static str),
    /// Spark's release is unknown, and this property has an effect only from the given release on.
    NeedsRelease { property: String, since: SparkVersion },
    /// `spark-env.sh` sources other files, which were not read.
    SourcesOtherFiles,
    /// Spark's settings contain the address of a ResourceManager.
    OtherResourceManager,
    /// Spark would use this Hadoop configuration directory, which is not the one that was read.
    OtherConfDir(String),
    /// The job runs as this user only if the cluster uses Kerberos, because the name comes from a principal.
    Principal(String),
    /// The hosts in `spark.yarn.exclude.nodes`.
    ExcludedNodes(Vec<String>),
}

/// Returns the caveats that follow from where the settings came from.
pub fn for_settings(settings: &Settings, command: &SubmitCommand, installation: &Installation) -> Vec<Caveat> {
    let mut caveats = Vec::new();
    if settings.get("spark.master").is_none() {
        caveats.push(Caveat::NoMaster);
    }
    if !installation.is_found && command.reads_defaults() {
        caveats.push(Caveat::NoInstallation);
    }
    if !command.options_after_file.is_empty() {
        let options = command.options_after_file.clone();
        caveats.push(Caveat::OptionsAfterFile { options, file: command.file.clone() });
    }
    let mut rm_settings = settings.suffixes_after("spark.hadoop.yarn.resourcemanager.");
    if rm_settings.any(|suffix| suffix.starts_with("address") || suffix.starts_with("hostname")) {
        caveats.push(Caveat::OtherResourceManager);
    }
    if installation.env_script.as_ref().is_some_and(|script| sources_other_files(&script.text)) {
        caveats.push(Caveat::SourcesOtherFiles);
    }
    if let Some(dir) = other_conf_dir(installation) {
        caveats.push(Caveat::OtherConfDir(dir));
    }
    caveats.extend(settings.computed_variables.iter().copied().map(Caveat::ComputedVariable));
    if let Some((property, since)) = settings.newest_property.clone() {
        caveats.push(Caveat::NeedsRelease { property, since });
    }
    caveats
}

/// Returns Spark's Hadoop configuration directory, if it differs from the one that the `yarn` command uses.
fn other_conf_dir(installation: &Installation) -> Option<String> {
    // Spark prefers HADOOP_CONF_DIR, and the `yarn` command prefers YARN_CONF_DIR.
    let spark_dir = installation.variable("HADOOP_CONF_DIR").or_else(|| installation.variable("YARN_CONF_DIR"))?;
    let environment = &installation.environment;
    let yarn_dir = environment.get("YARN_CONF_DIR").or_else(|| environment.get("HADOOP_CONF_DIR"));
    let yarn_dir = yarn_dir.map_or("/etc/hadoop/conf", String::as_str);
    if Path::new(&spark_dir) == Path::new(yarn_dir) { None } else { Some(spark_dir) }
}
