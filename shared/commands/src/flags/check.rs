//! The flags that turn findings into an exit status.

use clap::Args;
use yarn_model::Severity;

#[derive(Args, Debug)]
pub struct CheckFlags {
    /// Show only the findings, and exit 1 if one of them is an error; --quiet implies it
    #[arg(long, help_heading = "Monitoring")]
    check: bool,
    /// The lowest severity that fails the check; implies --check [default: error]
    #[arg(long, value_name = "SEVERITY", help_heading = "Monitoring")]
    fail_on: Option<Severity>,
    /// Leave out findings with this ID; may be repeated
    #[arg(long, value_name = "ID", value_delimiter = ',', help_heading = "Monitoring")]
    pub(crate) ignore: Vec<String>,
}

impl CheckFlags {
    pub fn fails_on(&self, is_quiet: bool) -> Option<Severity> {
        self.fail_on.or((self.check || is_quiet).then_some(Severity::Error))
    }
}
