//! The schedulers and resource calculators that Hadoop ships.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum SchedulerKind {
    #[default]
    Capacity,
    Fair,
    Fifo,
}

/// Which resources the scheduler counts when it compares amounts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Calculator {
    /// `DefaultResourceCalculator`, which counts memory only.
    #[default]
    Memory,
    /// `DominantResourceCalculator`.
    Dominant,
}

/// How the calculator is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CalculatorSource {
    /// The Fair and FIFO schedulers have no setting for it.
    Fixed,
    Flag,
    Inferred,
    File,
}
