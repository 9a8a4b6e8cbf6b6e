use std::process::ExitCode;

use clap::Parser;
use yarn_shared::ExitFlags;

fn main() -> ExitCode {
    yarn_shared::yarn_exit(&ExitFlags::parse())
}
