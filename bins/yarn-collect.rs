use std::process::ExitCode;

use clap::Parser;
use yarn_shared::CollectFlags;

fn main() -> ExitCode {
    yarn_shared::yarn_collect(&CollectFlags::parse())
}
