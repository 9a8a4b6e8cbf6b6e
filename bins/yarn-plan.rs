use std::process::ExitCode;

use clap::Parser;
use yarn_commands::PlanFlags;

fn main() -> ExitCode {
    yarn_commands::yarn_plan(&PlanFlags::parse())
}
