use std::process::ExitCode;

use clap::Parser;
use yarn_shared::WhyFlags;

fn main() -> ExitCode {
    yarn_shared::yarn_why(&WhyFlags::parse())
}
