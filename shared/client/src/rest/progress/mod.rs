//! Reads what a running application is working on from its own REST API, through YARN's web proxy.

mod mapreduce;
mod proxy;
mod spark;
#[cfg(test)]
mod tests;

pub use mapreduce::mapreduce_work;
pub use proxy::Proxied;
pub use spark::{spark_work, streaming_headings};
