use std::process::ExitCode;

use clap::Parser;
use yarn_commands::SizeFlags;

fn main() -> ExitCode {
    yarn_commands::yarn_size(&SizeFlags::parse())
}
