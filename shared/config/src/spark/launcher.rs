//! The programs that start a Spark application, and the words that a script may put before them.

use std::iter::Peekable;

use yarn_error::{Error, Result};

/// The options of `spark-sql` and `spark-shell` that are followed by a value.
const SHELL_OPTIONS_WITH_VALUE: [&str; 9] =
    ["-e", "-f", "-i", "-I", "-d", "--define", "--database", "--hiveconf", "--hivevar"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Launcher {
    Submit,
    PySpark,
    Shell,
    Sql,
}

impl Launcher {
    /// Vendors add a release to the name, as in `spark3-submit` and `pyspark3`.
    pub fn of(program: &str) -> Option<Self> {
        match program.replace(|letter: char| letter.is_ascii_digit(), "").as_str() {
            "spark-submit" => Some(Self::Submit),
            "pyspark" => Some(Self::PySpark),
            "spark-shell" => Some(Self::Shell),
            "spark-sql" => Some(Self::Sql),
            _ => None,
        }
    }

    /// Returns the name that a shell gives its application. That of `spark-sql` has the host's address in it.
    pub fn app_name(self) -> Option<&'static str> {
        match self {
            Self::PySpark => Some("PySparkShell"),
            Self::Shell => Some("Spark shell"),
            Self::Submit | Self::Sql => None,
        }
    }
}

pub fn takes_value(shell_option: &str) -> bool {
    SHELL_OPTIONS_WITH_VALUE.contains(&shell_option)
}

/// Skips `nohup`, `env`, `time` and `exec`, and returns the variables that are set among them.
pub fn skip_prefix<'a>(words: &mut Peekable<impl Iterator<Item = &'a str>>) -> Result<Vec<(String, String)>> {
    let mut variables = Vec::new();
    let mut wrapper = None;
    while let Some(&word) = words.peek() {
        let program = word.rsplit('/').next().unwrap_or(word);
        match (word.split_once('='), wrapper) {
            (Some((name, value)), _) if is_variable_name(name) => variables.push((name.to_owned(), value.to_owned())),
            _ if matches!(program, "nohup" | "env" | "time" | "exec") => wrapper = Some(program),
            (_, Some("time")) if matches!(word, "-p" | "-v") => {}
            (_, Some(wrapper)) if word.starts_with('-') => {
                return Err(Error::new(format!("the option {word} of {wrapper} is not understood"))
                    .help("leave it out, and start the line with the Spark program"));
            }
            _ => break,
        }
        words.next();
    }
    Ok(variables)
}

fn is_variable_name(name: &str) -> bool {
    !name.is_empty() && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_')
}
