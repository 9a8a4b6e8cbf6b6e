//! The flags of `yarn-schedlog`.

use clap::Parser;

use super::common::CommonFlags;

#[derive(Parser, Debug)]
#[command(name = "yarn-schedlog", version, max_term_width = 120)]
pub struct SchedlogFlags {
    #[command(flatten)]
    pub(crate) common: CommonFlags,
}
