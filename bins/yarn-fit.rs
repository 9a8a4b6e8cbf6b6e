use std::process::ExitCode;

use clap::Parser;
use yarn_shared::FitFlags;

fn main() -> ExitCode {
    yarn_shared::yarn_fit(&FitFlags::parse())
}
