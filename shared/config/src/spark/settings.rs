//! Merges Spark's properties from its files, the command and the environment, in Spark's order of precedence.

use std::collections::BTreeMap;

use yarn_error::{Error, Result};

use super::command::{PROPERTY_OPTIONS, SubmitCommand, base_name};
use super::env_script::Assignment;
use super::installation::{Installation, SparkVersion};
use super::properties;

/// The environment variables that set a property, if nothing else sets it.
const VARIABLES: [(&str, &str); 6] = [
    ("MASTER", "spark.master"),
    ("DEPLOY_MODE", "spark.submit.deployMode"),
    ("SPARK_YARN_APP_NAME", "spark.app.name"),
    ("SPARK_DRIVER_MEMORY", "spark.driver.memory"),
    ("SPARK_EXECUTOR_MEMORY", "spark.executor.memory"),
    ("SPARK_EXECUTOR_CORES", "spark.executor.cores"),
];
/// The current name of a property, and its deprecated name.
const DEPRECATED_NAMES: [(&str, &str); 4] = [
    ("spark.executor.memoryOverhead", "spark.yarn.executor.memoryOverhead"),
    ("spark.driver.memoryOverhead", "spark.yarn.driver.memoryOverhead"),
    ("spark.kerberos.principal", "spark.yarn.principal"),
    ("spark.kerberos.keytab", "spark.yarn.keytab"),
];
/// The first release in which a property affects the request, by the ending of the property's name.
const FIRST_RELEASES: [(&str, SparkVersion); 9] = [
    (".exclude.nodes", (3, 0)),
    ("spark.executor.memoryOverhead", (2, 3)),
    ("spark.driver.memoryOverhead", (2, 3)),
    (".pyspark.memory", (2, 4)),
    (".offHeap.enabled", (3, 0)),
    (".unmanagedAM.enabled", (3, 0)),
    (".amount", (3, 0)),
    (".memoryOverheadFactor", (3, 3)),
    (".minMemoryOverhead", (4, 0)),
];

#[derive(Clone, Debug)]
pub struct Setting {
    pub value: String,
    /// Where the value came from, for messages: an option, a variable, or a property and its file.
    pub origin: String,
}

impl Setting {
    /// Returns the error for a value that Spark would not accept.
    pub fn rejected(&self, help: impl Into<String>) -> Error {
        Error::new(format!("Spark would reject '{}' for {}", self.value, self.origin)).help(help)
    }
}

pub struct Settings {
    by_key: BTreeMap<String, Setting>,
    /// The variables that would have an effect, and whose values `spark-env.sh` computes.
    pub computed_variables: Vec<&'static str>,
    /// If Spark's release is unknown: the property that needs the newest release, and that release.
    pub newest_property: Option<(String, SparkVersion)>,
    /// False for a release that does not read the settings for GPUs and other resources.
    pub supports_resources: bool,
}

impl Settings {
    /// Fails for a file that Spark could not read.
    pub fn check_files(installation: &Installation) -> Result<()> {
        for file in installation.defaults.iter().chain(&installation.properties_file) {
            if let Some(key) = properties::key_with_malformed_escape(&file.text) {
                return Err(Error::new(format!("Spark cannot read {}: {key} has a malformed \\u escape", file.path))
                    .help("write each backslash twice"));
            }
        }
        Ok(())
    }

    pub fn merge(command: &SubmitCommand, installation: &Installation) -> Self {
        let mut settings = Self {
            by_key: BTreeMap::new(),
            computed_variables: Vec::new(),
            newest_property: None,
            supports_resources: !installation.is_older_than((3, 0)),
        };
        // Each source overrides the ones before it.
        for file in installation.defaults.iter().chain(&installation.properties_file) {
            for (key, value) in properties::parse(&file.text) {
                settings.set(&key, &value, format!("{key} in {}", base_name(&file.path)));
            }
        }
        for (key, value) in command.confs() {
            settings.set(key, value, key.to_owned());
        }
        for (option, key) in PROPERTY_OPTIONS {
            if let Some(value) = command.option(option) {
                settings.set(key, value, option.to_owned());
            }
        }
        settings.add_variables(installation);
        settings.apply_release(installation);
        settings
    }

    fn set(&mut self, key: &str, value: &str, origin: String) {
        self.by_key.insert(key.to_owned(), Setting { value: value.to_owned(), origin });
    }

    fn add_variables(&mut self, installation: &Installation) {
        for (name, key) in VARIABLES {
            if self.by_key.contains_key(key) {
                continue;
            }
            let assignment = installation.script_assignment(name);
            if assignment == Some(Assignment::Computed) {
                self.computed_variables.push(name);
            }
            if let Some(Assignment::Constant(value)) = assignment {
                self.set(key, &value, format!("{name} in spark-env.sh"));
            } else if let Some(value) = installation.environment.get(name) {
                self.set(key, value, name.to_owned());
            }
        }
    }

    /// Removes the properties that Spark's release ignores. If the release is unknown, all properties are kept.
    fn apply_release(&mut self, installation: &Installation) {
        self.by_key.retain(|key, _| !first_release(key).is_some_and(|first| installation.is_older_than(first)));
        if installation.release.is_none() {
            let with_release = self.by_key.keys().filter_map(|key| Some((key.clone(), first_release(key)?)));
            self.newest_property = with_release.filter(|(_, first)| *first >= (3, 0)).max_by_key(|(_, first)| *first);
        }
    }

    /// Returns a property, under its current name or its deprecated name.
    pub fn get(&self, key: &str) -> Option<&Setting> {
        self.by_key.get(key).or_else(|| {
            let (_, deprecated) = DEPRECATED_NAMES.iter().find(|(current, _)| *current == key)?;
            self.by_key.get(*deprecated)
        })
    }

    /// Returns the rest of each key that starts with `prefix`.
    pub fn suffixes_after<'a>(&'a self, prefix: &'a str) -> impl Iterator<Item = &'a str> {
        self.by_key.keys().filter_map(move |key| key.strip_prefix(prefix))
    }

    /// Parses a property if it is set. `help` tells the user which values `parse` accepts.
    pub fn parse<T>(&self, key: &str, help: &str, parse: impl Fn(&str) -> Option<T>) -> Result<Option<T>> {
        let Some(setting) = self.get(key) else { return Ok(None) };
        if setting.value.contains("${") {
            return Err(Error::new(format!("{} is '{}', which only Spark can expand", setting.origin, setting.value))
                .help(format!("give its value in the command, as --conf {key}=VALUE")));
        }
        parse(setting.value.trim()).map(Some).ok_or_else(|| setting.rejected(help))
    }

    pub fn text(&self, key: &str) -> Result<Option<String>> {
        self.parse(key, "", |text| Some(text.to_owned()))
    }

    pub fn is_true(&self, key: &str) -> Result<bool> {
        let value = self.parse(key, "write true or false", |text| text.to_lowercase().parse().ok())?;
        Ok(value == Some(true))
    }

    pub fn number(&self, key: &str, minimum: i32) -> Result<Option<i64>> {
        let parse = |text: &str| text.parse::<i32>().ok().filter(|&number| number >= minimum).map(i64::from);
        self.parse(key, &format!("write a whole number, {minimum} or more"), parse)
    }
}

fn first_release(key: &str) -> Option<SparkVersion> {
    // Only EMR's build of Spark has the factors below `spark.yarn`, and has them in every release.
    if key.starts_with("spark.yarn.") && key.ends_with(".memoryOverheadFactor") {
        return None;
    }
    FIRST_RELEASES.iter().find(|(ending, _)| key.ends_with(ending)).map(|&(_, release)| release)
}
