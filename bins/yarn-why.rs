use std::process::ExitCode;

use clap::Parser;
use yarn_commands::WhyFlags;

fn main() -> ExitCode {
    yarn_commands::yarn_why(&WhyFlags::parse())
}
