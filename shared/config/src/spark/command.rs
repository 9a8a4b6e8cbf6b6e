//! Parses the arguments of a `spark-submit` command.

use yarn_error::{Error, Result};

use super::launcher::{self, Launcher};

/// The options that set a property, each with that property. They override `--conf`.
pub const PROPERTY_OPTIONS: [(&str, &str); 12] = [
    ("--driver-java-options", "spark.driver.extraJavaOptions"),
    ("--master", "spark.master"),
    ("--deploy-mode", "spark.submit.deployMode"),
    ("--name", "spark.app.name"),
    ("--queue", "spark.yarn.queue"),
    ("--num-executors", "spark.executor.instances"),
    ("--executor-memory", "spark.executor.memory"),
    ("--executor-cores", "spark.executor.cores"),
    ("--driver-memory", "spark.driver.memory"),
    ("--driver-cores", "spark.driver.cores"),
    ("--principal", "spark.kerberos.principal"),
    ("--keytab", "spark.kerberos.keytab"),
];
const OTHER_OPTIONS_WITH_VALUE: [&str; 16] = [
    "--archives",
    "--class",
    "--conf",
    "--driver-class-path",
    "--driver-default-class-path",
    "--driver-library-path",
    "--exclude-packages",
    "--files",
    "--jars",
    "--packages",
    "--properties-file",
    "--proxy-user",
    "--py-files",
    "--repositories",
    "--total-executor-cores",
    "-c",
];
const SWITCHES: [&str; 4] = ["--load-spark-defaults", "--supervise", "--verbose", "-v"];
const NON_SUBMITTING_OPTIONS: [&str; 6] = ["--help", "-h", "--version", "--kill", "--status", "--remote"];
const EXAMPLE: &str = "write it like: yarn-fit -- spark-submit --master yarn --num-executors 10 job.py";

#[derive(Clone, Debug)]
pub struct SubmitCommand {
    pub program: String,
    pub launcher: Launcher,
    /// The variables that the line sets before the program.
    pub environment: Vec<(String, String)>,
    /// The names and values of the options, in the order given. A switch has an empty value.
    options: Vec<(String, String)>,
    /// The application's jar or script. It is empty for a shell.
    pub file: String,
    /// The Spark options that come after the file. Spark passes them to the application and does not read them.
    pub options_after_file: Vec<String>,
}

impl SubmitCommand {
    /// Parses a command as a script has it: the program, which may follow `nohup`, `env`, `time` and variables.
    pub fn parse(words: &[String]) -> Result<Self> {
        let mut words = words.iter().map(String::as_str).peekable();
        let environment = launcher::skip_prefix(&mut words)?;
        let program = words.next().unwrap_or_default().to_owned();
        let Some(launcher) = Launcher::of(base_name(&program)) else {
            let programs = "spark-submit, pyspark, spark-shell or spark-sql";
            let message = format!("the command after -- must start with {programs}, not '{program}'");
            return Err(Error::new(message).help(EXAMPLE));
        };
        let mut options = Vec::new();
        let file = loop {
            let Some(word) = words.next() else {
                if launcher == Launcher::Submit {
                    return Err(Error::new("the spark-submit command has no application file").help(EXAMPLE));
                }
                break String::new();
            };
            reject_typography(word)?;
            // A shell takes options of its own, and Spark's may follow them.
            if launcher != Launcher::Submit && !is_spark_option(word) {
                if launcher == Launcher::PySpark && word.ends_with(".py") {
                    return Err(Error::new("pyspark does not run a file").help("use spark-submit for it"));
                }
                if launcher::takes_value(word) {
                    words.next();
                }
            } else if word.starts_with('-') {
                options.push(parse_option(word, &mut words)?);
            } else {
                break word.to_owned();
            }
        };
        let names_after_file = words.map(|word| split_option(word).0);
        let options_after_file = names_after_file.filter(|name| affects_request(name)).map(str::to_owned).collect();
        Ok(Self { program, launcher, environment, options, file, options_after_file })
    }

    /// Returns the command with more options before the file. `flags` are pairs of an option and its value.
    pub fn with(&self, flags: &[String]) -> Self {
        let mut command = self.clone();
        for pair in flags.chunks_exact(2) {
            command.options.push((pair[0].clone(), pair[1].clone()));
        }
        command
    }

    /// Returns the value of an option. If it is given several times, the last value counts.
    pub fn option(&self, name: &str) -> Option<&str> {
        self.options.iter().rev().find(|(given, _)| given == name).map(|(_, value)| value.as_str())
    }

    /// Returns the key and the value of each `--conf`.
    pub fn confs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.options.iter().filter(|(name, _)| name == "--conf").filter_map(|(_, value)| value.split_once('='))
    }

    /// Returns true if Spark would read `spark-defaults.conf`.
    pub fn reads_defaults(&self) -> bool {
        self.option("--properties-file").is_none() || self.option("--load-spark-defaults").is_some()
    }
}

pub fn base_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// Returns the name and the value of an option. The value is taken from `rest` unless it is part of `word`.
fn parse_option<'a>(word: &'a str, rest: &mut impl Iterator<Item = &'a str>) -> Result<(String, String)> {
    let (name, attached_value) = split_option(word);
    if SWITCHES.contains(&name) {
        return Ok((name.to_owned(), String::new()));
    }
    if !options_with_value().any(|known| known == name) {
        return Err(unknown_option_error(name));
    }
    let Some(value) = attached_value.or_else(|| rest.next()) else {
        return Err(Error::new(format!("spark-submit's {name} has no value")).help(EXAMPLE));
    };
    // Free text may have such characters inside it.
    if name != "--name" {
        reject_typography(value)?;
    }
    let name = if name == "-c" { "--conf" } else { name };
    if name == "--conf" && !value.contains('=') {
        let message = format!("spark-submit would reject --conf {value}");
        return Err(Error::new(message).help("write it as --conf NAME=VALUE"));
    }
    Ok((name.to_owned(), value.to_owned()))
}

/// A word processor replaces `--` and quotes with characters that a shell leaves in the word. Spark would then take an
/// option for the application's file, or ignore a property.
fn reject_typography(word: &str) -> Result<()> {
    let is_dash = |letter| matches!(letter, '\u{2010}'..='\u{2015}' | '\u{2212}');
    let is_quote = |letter| matches!(letter, '\u{2018}'..='\u{201f}' | '\u{ab}' | '\u{bb}');
    let is_space = |letter| matches!(letter, '\u{a0}' | '\u{2000}'..='\u{200b}' | '\u{202f}' | '\u{feff}');
    let name = word.split('=').next().unwrap_or_default();
    let (what, help) = if word.starts_with(is_dash) || (word.starts_with('-') && name.contains(is_dash)) {
        ("a typographic dash", "type the dashes again; an option starts with two plain ones")
    } else if word.starts_with(is_quote) || word.ends_with(is_quote) {
        ("a typographic quote", "type the quotes again as plain ones")
    } else if name.contains(is_space) {
        ("a non-breaking or invisible space", "type the spaces around it again")
    } else {
        return Ok(());
    };
    Err(Error::new(format!("'{word}' on the Spark command line has {what}, which Spark does not understand"))
        .help(help))
}

fn is_spark_option(word: &str) -> bool {
    let name = split_option(word).0;
    SWITCHES.contains(&name)
        || NON_SUBMITTING_OPTIONS.contains(&name)
        || options_with_value().any(|known| known == name)
}

fn options_with_value() -> impl Iterator<Item = &'static str> {
    PROPERTY_OPTIONS.into_iter().map(|(option, _)| option).chain(OTHER_OPTIONS_WITH_VALUE)
}

/// Returns true for an option that can change what Spark requests from YARN.
fn affects_request(name: &str) -> bool {
    name == "--conf" || (name != "--name" && PROPERTY_OPTIONS.iter().any(|&(option, _)| option == name))
}

/// Splits `--name=value`. Any other word is returned without a value.
fn split_option(word: &str) -> (&str, Option<&str>) {
    match word.split_once('=') {
        Some((name, value)) if name.starts_with("--") && !value.is_empty() => (name, Some(value)),
        _ => (word, None),
    }
}

fn unknown_option_error(name: &str) -> Error {
    if NON_SUBMITTING_OPTIONS.contains(&name) {
        return Error::new(format!("with {name}, spark-submit submits nothing to YARN")).help("remove it");
    }
    let closest = options_with_value().map(|known| (strsim::levenshtein(known, name), known)).min();
    let help = match closest {
        Some((distance, known)) if distance <= name.len() / 4 => format!("did you mean {known}?"),
        _ => "the flags of yarn-fit go before the --, and the application's arguments go after its file".to_owned(),
    };
    Error::new(format!("spark-submit has no option {name}")).help(help)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(yarn_test_support::seeded(256))]

        #[test]
        fn nothing_after_the_file_is_an_option(after in prop::collection::vec("--queue|--conf|-c|--x=y|\\PC{0,6}", 0..6)) {
            let before = ["spark-submit", "--queue=a", "--name", "--queue", "job.py"].map(str::to_owned);
            let command = SubmitCommand::parse(&[&before[..], &after].concat()).unwrap();
            prop_assert_eq!(command.option("--queue"), Some("a"));
            prop_assert_eq!((command.file.as_str(), command.confs().count()), ("job.py", 0));
        }
    }
}
