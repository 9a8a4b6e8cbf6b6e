use std::process::ExitCode;

use clap::Parser;
use yarn_shared::SchedlogFlags;

fn main() -> ExitCode {
    yarn_shared::yarn_schedlog(&SchedlogFlags::parse())
}
