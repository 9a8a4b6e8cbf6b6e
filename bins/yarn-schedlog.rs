use std::process::ExitCode;

use clap::Parser;
use yarn_commands::SchedlogFlags;

fn main() -> ExitCode {
    yarn_commands::yarn_schedlog(&SchedlogFlags::parse())
}
