//! The keys that every JSON answer about a cluster has.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;
use yarn_error::Error;
use yarn_output::report::SCHEMA;

use super::report_parts::{Assumption, ClusterInfo};

/// Each report flattens one of these into itself.
#[derive(Serialize, JsonSchema)]
pub struct Envelope<Cluster = ClusterInfo> {
    /// The version of this format. Keys may be added without changing it.
    schema: u32,
    /// The cluster that the answer is about. It is null when no cluster was asked, as for a text or a local file.
    pub cluster: Cluster,
    /// What could not be read or known, and how the answer deals with it.
    pub assumptions: Vec<Assumption>,
    /// The inputs that got no answer.
    pub errors: Vec<InputError>,
}

/// An input that got no answer.
#[derive(Serialize, JsonSchema)]
pub struct InputError {
    input: String,
    message: String,
    /// What to do next.
    help: Option<String>,
    #[serde(skip)]
    error: Error,
}

impl<Cluster> Envelope<Cluster> {
    pub fn new(cluster: Cluster, assumptions: Vec<Assumption>) -> Self {
        Self { schema: SCHEMA, cluster, assumptions, errors: Vec::new() }
    }

    /// Adds each input that got no answer, with its error.
    pub fn with_errors(mut self, errors: &[(String, Error)]) -> Self {
        for (input, error) in errors {
            self.errors.push(InputError {
                input: input.clone(),
                message: error.message.clone(),
                help: error.help.clone(),
                error: error.clone(),
            });
        }
        self
    }

    /// Returns each message once, because a cluster that is down gives every input the same error.
    pub fn distinct_errors(&self) -> Vec<Error> {
        let mut seen = BTreeSet::new();
        let distinct = self.errors.iter().filter(|input| seen.insert(&input.message));
        distinct.map(|input| input.error.clone()).collect()
    }
}
