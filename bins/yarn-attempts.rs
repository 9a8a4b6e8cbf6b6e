use std::process::ExitCode;

use clap::Parser;
use yarn_shared::AttemptsFlags;

fn main() -> ExitCode {
    yarn_shared::yarn_attempts(&AttemptsFlags::parse())
}
