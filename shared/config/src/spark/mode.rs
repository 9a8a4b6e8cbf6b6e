//! Spark's deploy mode.

use yarn_error::{Error, Result};

use super::installation::Installation;
use super::settings::Settings;

/// Where the driver runs: on the submitting host (`client`), or in the ApplicationMaster (`cluster`).
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Mode {
    Client,
    Cluster,
}

impl Mode {
    fn parse(text: &str) -> Option<Self> {
        match text {
            "client" => Some(Self::Client),
            "cluster" => Some(Self::Cluster),
            _ => None,
        }
    }

    /// Returns the deploy mode. It fails if the master is not YARN.
    pub(super) fn from_settings(settings: &Settings, installation: &Installation) -> Result<Self> {
        let explicit = settings.parse("spark.submit.deployMode", "write client or cluster", Self::parse)?;
        let master = match settings.get("spark.master") {
            Some(master) if master.value != "yarn" => master,
            _ => return Ok(explicit.unwrap_or(Self::Client)),
        };
        let Some(implied) = master.value.strip_prefix("yarn-").and_then(Self::parse) else {
            let message = format!("the job would not run on YARN: {} is '{}'", master.origin, master.value);
            return Err(Error::new(message).help("give spark-submit --master yarn"));
        };
        // Only Spark 2 accepts yarn-client and yarn-cluster.
        let may_be_spark_2 = installation.release.is_none_or(|release| release < (3, 0));
        if may_be_spark_2 && explicit.is_none_or(|mode| mode == implied) {
            return Ok(implied);
        }
        Err(master.rejected("write --master yarn, and give the mode with --deploy-mode"))
    }
}
