use std::process::ExitCode;

use clap::Parser;
use yarn_commands::TailFlags;

fn main() -> ExitCode {
    yarn_commands::yarn_tail(&TailFlags::parse())
}
