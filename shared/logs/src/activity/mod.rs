//! Reads from the logs of a running application when it last did something.

mod quiet;
mod spark_driver;

pub use quiet::{FileActivity, QuietReader};
pub use spark_driver::DriverLog;
