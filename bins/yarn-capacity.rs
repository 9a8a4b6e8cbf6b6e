use std::process::ExitCode;

use clap::Parser;
use yarn_shared::CapacityFlags;

fn main() -> ExitCode {
    yarn_shared::yarn_capacity(&CapacityFlags::parse())
}
