//! Says whether a running application is making progress. The progress that Spark reports to YARN is always 10%.

mod evidence;
mod report;
#[cfg(test)]
mod tests;
mod verdict;

pub use evidence::gather;
pub use report::Progress;
pub use verdict::Limits;
