//! The flags of `yarn-tail`.

use std::path::PathBuf;

use clap::Parser;
use yarn_error::{Error, Result};
use yarn_logs::streaming::{FileSelection, Scope, Search};

use crate::flags::common::CommonFlags;
use crate::flags::values::{self, Moment};

const DEFAULT_LINES: u64 = 20;

const AFTER_HELP: &str = "\
Examples:
  yarn-tail application_1798203825652_0042    the master's last lines
  yarn-tail --name orders-hourly -f           follow the latest run of a job
  yarn-tail ID -f --all-containers --file stdout
  yarn-tail ID --grep 'OutOfMemory|Killed' -C 2
  yarn-tail ID --errors                       each distinct error once
  yarn-tail ID --save logs
  yarn-tail --demo --name clicks-rollup --errors

Exit status:
  0  the logs were read
  1  --grep found nothing; with --check, the application failed
  2  no answer: bad usage, an unknown application, or logs that the answer needs could not be read";

/// What is my job printing? Shows, follows, searches and saves the logs of an application's containers.
#[derive(Parser, Debug)]
#[command(name = "yarn-tail", version, after_help = AFTER_HELP, max_term_width = 120)]
pub struct TailFlags {
    /// Application, attempt, container or job IDs, or URLs that contain one
    #[arg(value_name = "ID", conflicts_with = "name")]
    pub(crate) given: Vec<String>,
    /// Keep printing new lines until the application has ended
    #[arg(short, long, conflicts_with_all = ["errors", "save", "failed"])]
    pub(crate) follow: bool,
    /// Read only this many lines at the end of each file, or 'all' [default: 20; all with --grep, --errors or --since]
    #[arg(short = 'n', long, value_name = "LINES", value_parser = line_count, conflicts_with = "save")]
    lines: Option<LineCount>,
    /// Print the lines that match this regular expression, in all containers
    #[arg(long, value_name = "REGEX", allow_hyphen_values = true, conflicts_with_all = ["errors", "save"])]
    pub(crate) grep: Option<String>,
    /// Ignore case in --grep
    #[arg(short, long, requires = "grep")]
    ignore_case: bool,
    /// Also print this many lines before and after each match
    #[arg(short = 'C', long, value_name = "N", requires = "grep", value_parser = clap::value_parser!(u16).range(..=1000))]
    context: Option<u16>,
    /// Print each distinct exception or error once, with its count, its containers and its first time
    #[arg(long, conflicts_with = "save")]
    pub(crate) errors: bool,
    /// Write the files to DIR/HOST/CONTAINER/FILE, byte for byte and without removing secrets
    #[arg(long, value_name = "DIR")]
    pub(crate) save: Option<PathBuf>,
    /// Let --save overwrite files
    #[arg(long, requires = "save")]
    pub(crate) force: bool,

    /// Also read application IDs from any text on standard input
    #[arg(long, conflicts_with = "name", help_heading = "Selection")]
    pub(crate) ids: bool,
    /// The latest application with this name, or else with this text in its name: yours, or anyone's if you have none
    #[arg(long, value_name = "JOB", value_parser = values::name, help_heading = "Selection")]
    pub(crate) name: Option<String>,
    /// Only files with this name, in which * stands for any text; may be repeated [default: stdout, stderr and other current logs; all files with --grep or --save]
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = values::name, help_heading = "Selection")]
    pub(crate) file: Vec<String>,
    /// Only the ApplicationMaster [default without --grep, --errors or --save]
    #[arg(long, group = "containers", help_heading = "Selection")]
    am: bool,
    /// Only the containers that failed
    #[arg(long, group = "containers", help_heading = "Selection")]
    failed: bool,
    /// Every container of every attempt
    #[arg(long, group = "containers", help_heading = "Selection")]
    all_containers: bool,
    /// Only the containers of this attempt; the first is 1
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..), help_heading = "Selection")]
    pub(crate) attempt: Option<u32>,
    /// Only lines written after this time: a duration such as 10m, or a local date and time
    #[arg(long, value_name = "TIME", value_parser = values::moment, conflicts_with = "save", help_heading = "Selection")]
    pub(crate) since: Option<Moment>,
    /// The JobHistory or timeline server that has the aggregated logs [default: from the cluster's configuration]
    #[arg(long, value_name = "URL", value_parser = values::name, help_heading = "Cluster")]
    pub(crate) log_server: Option<String>,
    /// Exit with 1 if the application failed (implied by --quiet, except with --grep)
    #[arg(long, help_heading = "Monitoring")]
    check: bool,

    #[command(flatten)]
    pub(crate) common: CommonFlags,
}

#[derive(Clone, Copy, Debug)]
enum LineCount {
    Last(u64),
    All,
}

fn line_count(text: &str) -> std::result::Result<LineCount, String> {
    if text == "all" {
        return Ok(LineCount::All);
    }
    // `tail -n +5` means something else.
    if text.starts_with('+') {
        return Err("give a number of lines without a sign, or 'all'".into());
    }
    values::count(text).map(LineCount::Last).map_err(|reason| format!("{reason}, or 'all'"))
}

impl TailFlags {
    /// Returns whether whole files of every container are read unless other flags narrow that.
    pub(crate) fn reads_everything(&self) -> bool {
        self.grep.is_some() || self.errors || self.save.is_some()
    }

    /// Returns `None` for whole files.
    pub(crate) fn last_lines(&self) -> Option<u64> {
        match self.lines {
            Some(LineCount::Last(count)) => Some(count),
            None if !self.reads_everything() && self.since.is_none() => Some(DEFAULT_LINES),
            _ => None,
        }
    }

    /// Returns the containers that a flag selects.
    pub(crate) fn explicit_scope(&self) -> Option<Scope> {
        if self.am {
            Some(if self.reads_everything() { Scope::Ams } else { Scope::LastAm })
        } else if self.failed {
            Some(Scope::Failed)
        } else if self.all_containers {
            Some(Scope::All)
        } else {
            None
        }
    }

    pub(crate) fn files(&self) -> Result<FileSelection> {
        if !self.file.is_empty() {
            return FileSelection::named(&self.file)
                .map_err(|cause| Error::new(format!("--file cannot be used: {cause}")).help("give shorter names"));
        }
        Ok(match (self.errors, self.reads_everything()) {
            (true, _) => FileSelection::AllLogs,
            (false, true) => FileSelection::All,
            (false, false) => FileSelection::MainLogs,
        })
    }

    pub(crate) fn search(&self) -> Result<Option<Search>> {
        let Some(pattern) = &self.grep else { return Ok(None) };
        let search = Search::new(pattern, self.ignore_case, self.context.unwrap_or(0).into());
        search.map(Some).map_err(|cause| {
            // The lines before the last one repeat the pattern.
            let text = cause.to_string();
            let reason = text.lines().last().unwrap_or_default().trim_start_matches("error: ");
            Error::new(format!("--grep '{pattern}' is not a valid regular expression: {reason}"))
                .help(r"the syntax is that of ripgrep; to match one of ( ) [ ] { } . * + ? | ^ $, put \ before it")
        })
    }

    /// `--grep --quiet` asks only whether a line matches.
    pub(crate) fn is_check(&self) -> bool {
        self.check || (self.common.quiet && self.grep.is_none())
    }
}
