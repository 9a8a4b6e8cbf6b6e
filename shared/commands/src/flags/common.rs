//! The flags that every command has.

use std::path::PathBuf;
use std::time::Duration;

use clap::{Args, ColorChoice, ValueEnum};
use yarn_client::Options;
use yarn_model::Calculator;
use yarn_output::console::{Display, Format};

use super::values;

#[derive(Args, Debug)]
pub struct CommonFlags {
    /// ResourceManager: host, host:port or any URL of its web UI [default: YARN_RM, then yarn-site.xml]
    #[arg(long, value_name = "URL[,URL]", help_heading = "Cluster")]
    rm: Option<String>,
    /// Hadoop configuration directory [default: YARN_CONF_DIR, HADOOP_CONF_DIR, $HADOOP_HOME/etc/hadoop, /etc/hadoop/conf]
    #[arg(long, value_name = "DIR", help_heading = "Cluster")]
    conf: Option<PathBuf>,
    /// Use the built-in recording of a real ResourceManager
    #[arg(long, help_heading = "Cluster")]
    demo: bool,
    /// Answer from a bundle of yarn-collect instead of a cluster
    #[arg(long, value_name = "BUNDLE", help_heading = "Cluster")]
    from: Option<PathBuf>,
    /// The user whose job or applications the question is about [default: HADOOP_USER_NAME, the Kerberos principal, the login name]
    #[arg(short, long, value_name = "NAME", value_parser = values::name, help_heading = "Cluster")]
    user: Option<String>,
    /// The Capacity Scheduler's resource calculator [default: inferred]
    #[arg(long, value_name = "KIND", help_heading = "Cluster")]
    calculator: Option<CalculatorName>,
    /// Stop waiting for the cluster after this long
    #[arg(long, value_name = "DURATION", default_value = "30s", value_parser = values::duration, help_heading = "Cluster")]
    timeout: Duration,
    /// Trust the certificate authorities in this PEM file instead of the system's
    #[arg(long, value_name = "FILE", help_heading = "Cluster")]
    cacert: Option<PathBuf>,
    /// Do not verify the ResourceManager's certificate
    #[arg(long, help_heading = "Cluster")]
    insecure: bool,
    /// File with USER:PASSWORD or a token for a gateway [default: YARN_GATEWAY_TOKEN, YARN_GATEWAY_USER and YARN_GATEWAY_PASSWORD, ~/.netrc]
    #[arg(long, value_name = "FILE", help_heading = "Cluster")]
    credentials: Option<PathBuf>,
    /// Host of the Kerberos principal HTTP/HOST, when --rm is a tunnel or an alias [default: YARN_KERBEROS_HOST]
    #[arg(long, value_name = "HOST[,HOST]", value_parser = values::name, help_heading = "Cluster")]
    kerberos_host: Option<String>,

    /// Output format
    #[arg(short, long, value_name = "FORMAT", default_value = "table", help_heading = "Output")]
    output: Format,
    /// When to use colour; auto also honours NO_COLOR
    #[arg(long, value_name = "WHEN", default_value = "auto", help_heading = "Output")]
    color: ColorChoice,
    /// Print no answer; only set the exit status
    #[arg(long, help_heading = "Output")]
    pub(crate) quiet: bool,
    /// Print each request and its time to stderr
    #[arg(short, long, help_heading = "Output")]
    verbose: bool,
    /// Do not redact passwords and keys in quoted text; a bundle is always redacted
    #[arg(long, help_heading = "Output")]
    show_secrets: bool,
    /// Explain a cause, limit or finding and how to fix it, and exit; 'all' lists them
    #[arg(long, value_name = "ID", help_heading = "Output")]
    pub(crate) explain: Option<String>,
    /// Print a completion script, a man page (overview is the page about all commands) or the plugin for `yarn fit`, and exit
    #[arg(long, value_name = "FILE", exclusive = true, help_heading = "Output")]
    pub(crate) generate: Option<Generated>,
    /// For the completion scripts: print the values that complete this command line
    #[arg(long, value_name = "LINE", exclusive = true, hide = true)]
    pub(crate) complete: Option<String>,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Generated {
    Bash,
    Zsh,
    Fish,
    Man,
    Overview,
    Plugin,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum CalculatorName {
    #[value(alias = "default", alias = "memory-only", alias = "DefaultResourceCalculator")]
    Memory,
    #[value(alias = "drf", alias = "DominantResourceCalculator")]
    Dominant,
}

impl CommonFlags {
    pub(crate) fn calculator(&self) -> Option<Calculator> {
        self.calculator.map(|name| match name {
            CalculatorName::Memory => Calculator::Memory,
            CalculatorName::Dominant => Calculator::Dominant,
        })
    }

    pub(crate) fn source(&self) -> Options {
        Options {
            demo: self.demo,
            from: self.from.clone(),
            rm: self.rm.clone(),
            conf: self.conf.clone(),
            user: self.user.clone(),
            timeout: self.timeout,
            cacert: self.cacert.clone(),
            insecure: self.insecure,
            credentials: self.credentials.clone(),
            kerberos_host: self.kerberos_host.clone(),
        }
    }

    pub(crate) fn display(&self) -> Display {
        Display {
            format: self.output,
            color: self.color,
            quiet: self.quiet,
            verbose: self.verbose,
            show_secrets: self.show_secrets,
        }
    }
}
