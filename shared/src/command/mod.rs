//! Each command's way from flags to an exit status.

mod attempts;
mod capacity;
mod collect;
mod complete;
mod diagnoses;
mod exit;
mod fit;
mod ids;
mod look;
mod schedlog;
mod selection;
mod why;

use std::process::ExitCode;

use crate::cli::CommonFlags;
use crate::error::{Error, Result};
use crate::report::{self, Console};
use crate::source::Source;
use look::{look, queue_named, require_apps};

pub use attempts::yarn_attempts;
pub use capacity::yarn_capacity;
pub use collect::yarn_collect;
pub use exit::yarn_exit;
pub use fit::yarn_fit;
pub use schedlog::yarn_schedlog;
pub use why::yarn_why;

/// The exit statuses. Over several inputs the highest wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Status {
    Fine,
    Found,
    NoAnswer,
}

impl Status {
    fn found_if(found: bool) -> Self {
        if found { Self::Found } else { Self::Fine }
    }

    fn of_inputs(errors: &[(String, Error)], found: bool) -> Self {
        if errors.is_empty() { Self::found_if(found) } else { Self::NoAnswer }
    }
}

/// After the answer: the inputs that got none, or else what a bundle lacked for it.
fn say_what_lacks(console: &Console, errors: &[Error], source: Option<&dyn Source>) {
    errors.iter().for_each(|error| console.error(error));
    source
        .filter(|_| errors.is_empty())
        .iter()
        .flat_map(|source| source.lacking())
        .for_each(|text| console.warn(&text));
}

fn run(flags: &CommonFlags, answer: impl FnOnce(&Console) -> Result<Status> + std::panic::UnwindSafe) -> ExitCode {
    let console = Console::new(flags.display());
    // The fuzzer has a hook of its own.
    if !cfg!(fuzzing) {
        console.report_panics();
    }
    let outcome = std::panic::catch_unwind(|| {
        match (&flags.explain, flags.generate, &flags.complete) {
            (Some(id), ..) => console.answer(&report::explain(id)?)?,
            (_, Some(file), _) => console.verbatim(file.text()?),
            (.., Some(line)) => complete::complete(line, &console),
            (None, None, None) => return answer(&console),
        }
        Ok(Status::Fine)
    });
    let status = match outcome {
        Ok(Ok(status)) => status,
        Ok(Err(error)) => {
            console.error(&error);
            Status::NoAnswer
        }
        Err(_reported_panic) => Status::NoAnswer,
    };
    ExitCode::from(status as u8)
}
