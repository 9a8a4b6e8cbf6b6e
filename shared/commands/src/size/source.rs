//! Opens the cluster, the bundle or the demo that `yarn-size` asks.

use std::time::Duration;

use yarn_client::{Source, bundle, rest};
use yarn_error::Result;
use yarn_output::console::Console;

use super::flags::SizeFlags;
use super::input::Inputs;

/// Event logs need the cluster only for rounding, so one that is down must not hold their answer up for long.
const TIMEOUT_FOR_EVENT_LOGS: Duration = Duration::from_secs(5);

/// `inputs` are None if filters select the applications.
pub fn open(flags: &SizeFlags, inputs: Option<&Inputs>, console: &Console) -> Result<Box<dyn Source>> {
    let mut options = flags.common.source();
    let first_app = inputs.and_then(|inputs| inputs.apps.first());
    if inputs.is_some() && first_app.is_none() && options.rm.is_none() {
        options.timeout = options.timeout.min(TIMEOUT_FOR_EVENT_LOGS);
    }
    if options.demo {
        let mut demo = bundle::usage_demo()?;
        // An ID from the demo of the other commands is looked up there.
        let cluster = rest::read_release(&demo)?.id;
        if first_app.is_none_or(|app| app.cluster == cluster) {
            if let Some(user) = &options.user {
                demo.set_user(user);
            }
            return Ok(Box::new(demo));
        }
    }
    yarn_client::open(&options, super::DEFINITION.demo, console.tracer())
}
