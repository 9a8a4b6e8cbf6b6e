use std::process::ExitCode;

use clap::Parser;
use yarn_commands::CollectFlags;

fn main() -> ExitCode {
    yarn_commands::yarn_collect(&CollectFlags::parse())
}
