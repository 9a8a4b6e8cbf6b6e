//! Each command's way from flags to an exit status.

mod capacity;
mod fit;
mod why;

use std::process::ExitCode;

use crate::cli::CommonFlags;
use crate::error::{Error, Result};
use crate::model::{Gap, QueueId, Snapshot};
use crate::report::{self, Console};
use crate::source::{self, Source};
use crate::{rest, schedule};

pub use capacity::yarn_capacity;
pub use fit::yarn_fit;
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
}

fn run(flags: &CommonFlags, answer: impl FnOnce(&Console) -> Result<Status> + std::panic::UnwindSafe) -> ExitCode {
    let console = Console::new(flags.display());
    console.report_panics();
    let outcome = std::panic::catch_unwind(|| match &flags.explain {
        Some(id) => console.answer(&report::explain(id)?).map(|()| Status::Fine),
        None => answer(&console),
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

/// One look at the cluster, and the source for any further questions. `resources` must get a place in the model.
fn look(flags: &CommonFlags, console: &Console, resources: &[&str]) -> Result<(Box<dyn Source>, Snapshot)> {
    let source = source::open(&flags.source(), console.tracer())?;
    let mut snapshot = rest::look(source.as_ref(), resources)?;
    schedule::infer(&mut snapshot.cluster, &snapshot.nodes, flags.calculator());
    Ok((source, snapshot))
}

fn queue_named(snapshot: &Snapshot, name: &str) -> Result<QueueId> {
    schedule::queue_named(&snapshot.cluster, name)
        .map_err(|refusal| Error::new(report::refused(&refusal, snapshot)).help("yarn-capacity shows every queue"))
}

/// Without the list of applications, "nothing is held back" would be a guess.
fn require_apps(snapshot: &Snapshot) -> Result<()> {
    match snapshot.gaps.iter().find(|gap| matches!(gap, Gap::Apps { .. })) {
        Some(Gap::Apps { reason: Some(reason) }) => {
            Err(Error::new(format!("the applications cannot be listed: {reason}"))
                .help("try again, or pass --user with a user who may list them"))
        }
        _ => Ok(()),
    }
}
