use std::process::ExitCode;

use clap::Parser;
use yarn_commands::CapacityFlags;

fn main() -> ExitCode {
    yarn_commands::yarn_capacity(&CapacityFlags::parse())
}
