//! The states that YARN reports for an application.

use super::hadoop_enum::hadoop_enum;

hadoop_enum! {
    /// Hadoop's `YarnApplicationState`.
    AppState {
        New = "NEW",
        NewSaving = "NEW_SAVING",
        Submitted = "SUBMITTED",
        Accepted = "ACCEPTED",
        Running = "RUNNING",
        Finished = "FINISHED",
        Failed = "FAILED",
        Killed = "KILLED",
    }
}

impl AppState {
    /// Returns whether an application in this state has ended.
    pub fn is_final(&self) -> bool {
        matches!(self, Self::Finished | Self::Failed | Self::Killed)
    }
}

hadoop_enum! {
    /// Hadoop's `FinalApplicationStatus`: the result that the ApplicationMaster reported.
    FinalStatus {
        Undefined = "UNDEFINED",
        Succeeded = "SUCCEEDED",
        Failed = "FAILED",
        Killed = "KILLED",
        Ended = "ENDED",
    }
}

hadoop_enum! {
    /// Hadoop's `LogAggregationStatus`.
    LogAggregationStatus {
        Disabled = "DISABLED",
        NotStart = "NOT_START",
        Running = "RUNNING",
        RunningWithFailure = "RUNNING_WITH_FAILURE",
        Succeeded = "SUCCEEDED",
        Failed = "FAILED",
        TimeOut = "TIME_OUT",
    }
}

#[cfg(test)]
mod tests {
    use super::AppState;

    #[test]
    fn a_state_that_is_not_listed_keeps_its_text() {
        assert_eq!(AppState::parse("NEW_SAVING"), AppState::NewSaving);
        assert_eq!(AppState::parse(""), AppState::Unknown);
        let paused: AppState = serde_json::from_str("\"PAUSED\"").unwrap();
        assert!(!paused.is_final());
        assert_eq!(serde_json::to_string(&paused).unwrap(), "\"PAUSED\"");
    }
}
