//! Each command's way from flags to an exit status.

use std::process::ExitCode;

use crate::cli::{CommonFlags, FitFlags};
use crate::error::Result;
use crate::report::{self, Console, FitReport};
use crate::schedule::{self, Verdict};
use crate::{rest, source};

/// Runs `yarn-fit`: prints the answer or the error, and returns the exit status.
pub fn yarn_fit(flags: &FitFlags) -> ExitCode {
    run(&flags.common, |console| {
        flags.size_warnings().iter().for_each(|warning| console.warn(warning));
        let source = source::open(&flags.common.source(), console.tracer())?;
        let mut snapshot = rest::look(source.as_ref(), &flags.resource_names())?;
        schedule::infer(&mut snapshot.cluster, &snapshot.nodes, flags.calculator());
        let job = flags.job(snapshot.caller.clone())?;
        let fit = schedule::fit(&snapshot.cluster, &snapshot.nodes, &job, flags.elastic);
        console.answer(&FitReport::new(&snapshot, &job, &fit, flags.view()))?;
        Ok(fit.now.verdict == Verdict::Fits)
    })
}

/// `answer` returns whether all is well. Exit 0 is yes, 1 is no, and 2 is no answer.
fn run(flags: &CommonFlags, answer: impl FnOnce(&Console) -> Result<bool> + std::panic::UnwindSafe) -> ExitCode {
    let console = Console::new(flags.display());
    console.report_panics();
    let outcome = std::panic::catch_unwind(|| match &flags.explain {
        Some(id) => console.answer(&report::explain(id)?).map(|()| true),
        None => answer(&console),
    });
    match outcome {
        Ok(Ok(all_well)) => ExitCode::from(u8::from(!all_well)),
        Ok(Err(error)) => {
            console.error(&error);
            ExitCode::from(2)
        }
        Err(_reported_panic) => ExitCode::from(2),
    }
}
