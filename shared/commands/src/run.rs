//! What every command does around its own steps, and the exit statuses.

use std::process::ExitCode;

use yarn_client::Source;
use yarn_error::{Error, Result};
use yarn_output::console::Console;

use super::completion::complete::complete;
use super::definition::Definition;
use super::explain::explain;
use super::flags::common::{CommonFlags, Generated};

/// The exit statuses 0, 1 and 2. Over several inputs the highest wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Status {
    Fine,
    Found,
    NoAnswer,
}

impl Status {
    pub fn found_if(found: bool) -> Self {
        if found { Self::Found } else { Self::Fine }
    }

    pub fn of_inputs(errors: &[(String, Error)], found: bool) -> Self {
        if errors.is_empty() { Self::found_if(found) } else { Self::NoAnswer }
    }
}

/// Prints the errors of the inputs that got no answer. If there are none, warns of what was missing from a bundle.
pub fn print_errors_and_gaps(console: &Console, errors: &[Error], source: Option<&dyn Source>) {
    for error in errors {
        console.error(error);
    }
    if let Some(source) = source
        && errors.is_empty()
    {
        for missing in source.missing_items() {
            console.warn(&missing);
        }
    }
}

/// Handles `--explain`, `--generate` and `--complete`, or else calls `answer`. An error or a panic is printed.
pub fn run(command: &Definition, flags: &CommonFlags, answer: impl FnOnce(&Console) -> Result<Status>) -> ExitCode {
    let console = Console::new(flags.display());
    // The fuzzer has a panic hook of its own.
    if !cfg!(fuzzing) {
        console.exit_on_panic(Status::NoAnswer as i32);
    }
    let outcome = if let Some(id) = &flags.explain {
        explain(id).and_then(|explanation| console.answer(&explanation)).map(|()| Status::Fine)
    } else if let Some(file) = flags.generate {
        console.verbatim(generated_file(command, file));
        Ok(Status::Fine)
    } else if let Some(line) = &flags.complete {
        complete(command, line, &console);
        Ok(Status::Fine)
    } else {
        answer(&console)
    };
    let status = outcome.unwrap_or_else(|error| {
        console.error(&error);
        Status::NoAnswer
    });
    ExitCode::from(status as u8)
}

fn generated_file(command: &Definition, file: Generated) -> &'static str {
    match file {
        Generated::Bash => command.files.bash,
        Generated::Zsh => command.files.zsh,
        Generated::Fish => command.files.fish,
        Generated::Man => command.files.man,
        Generated::Overview => include_str!("../../../man/yarn-tools.7"),
        Generated::Plugin => include_str!("../../../packaging/yarn-tools.sh"),
    }
}
