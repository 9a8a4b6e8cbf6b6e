//! The imports that the files of the catalogue share.

pub use crate::advice::Advice;
pub use crate::cause::{Blame, Cause, FaultDomain, Retry};
pub use crate::context::FailureContext;
pub use crate::framework::Framework;
pub use crate::pattern::{Strength, exit_code, fatal, hint, possible_exit_code, root, symptom, wrapper};
pub use crate::settings::Setting;
