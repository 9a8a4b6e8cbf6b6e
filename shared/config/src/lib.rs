//! Reads Hadoop's XML, the schedulers' files and Spark's settings. Documents go in, and typed settings come out.

pub mod acl;
pub mod capacity;
pub mod check;
pub mod fair;
pub mod from_file;
pub mod properties;
pub mod site;
pub mod size_limits;
pub mod spark;
mod stale;
pub mod values;
pub mod xml;
