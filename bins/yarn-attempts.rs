use std::process::ExitCode;

use clap::Parser;
use yarn_commands::AttemptsFlags;

fn main() -> ExitCode {
    yarn_commands::yarn_attempts(&AttemptsFlags::parse())
}
