//! The flags of `yarn-collect`.

use clap::Parser;

use super::common::CommonFlags;

#[derive(Parser, Debug)]
#[command(name = "yarn-collect", version, max_term_width = 120)]
pub struct CollectFlags {
    #[command(flatten)]
    pub(crate) common: CommonFlags,
}
