//! The parts that several reports share.

pub mod assumption;
pub mod blame;
pub mod catalogue;
pub mod cluster_assumptions;
pub mod cluster_info;
pub mod columns;
pub mod finding;
pub mod fix;
pub mod limit_row;
pub mod log_findings;
pub mod nodes;
pub mod past;
pub mod plan_findings;

pub use assumption::Assumption;
pub use cluster_info::ClusterInfo;
pub use columns::{header, label};
pub use fix::FixRow;
pub use limit_row::{CheckRow, LimitRow};
pub use nodes::NodeRow;
pub use yarn_output::report::json_word;
