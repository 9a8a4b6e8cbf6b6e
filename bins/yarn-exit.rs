use std::process::ExitCode;

use clap::Parser;
use yarn_commands::ExitFlags;

fn main() -> ExitCode {
    yarn_commands::yarn_exit(&ExitFlags::parse())
}
