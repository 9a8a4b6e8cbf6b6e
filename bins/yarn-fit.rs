use std::process::ExitCode;

use clap::Parser;
use yarn_commands::FitFlags;

fn main() -> ExitCode {
    yarn_commands::yarn_fit(&FitFlags::parse())
}
