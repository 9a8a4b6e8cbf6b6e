//! The table of commands. Completions, man pages, JSON Schemas, the launcher's plugin and the packages follow it.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};

use super::definition::Definition;
use super::{attempts, capacity, collect, exit, fit, plan, schedlog, size, tail, why};

pub struct Command {
    pub definition: &'static Definition,
    /// Returns the JSON Schema of its answer.
    pub schema: fn() -> Schema,
}

/// In the order of the manual. No binary uses this table, so each holds the code of its own command only.
pub const COMMANDS: &[Command] = &[
    Command { definition: &fit::DEFINITION, schema: schema_of::<fit::report::FitReport> },
    Command { definition: &why::DEFINITION, schema: schema_of::<why::report::WhyReport> },
    Command { definition: &capacity::DEFINITION, schema: schema_of::<capacity::report::CapacityReport> },
    Command { definition: &plan::DEFINITION, schema: schema_of::<plan::report::PlanReport> },
    Command { definition: &exit::DEFINITION, schema: schema_of::<exit::report::ExitReport> },
    Command { definition: &attempts::DEFINITION, schema: schema_of::<attempts::report::AttemptsReport> },
    Command { definition: &size::DEFINITION, schema: schema_of::<size::report::SizeReport> },
    Command { definition: &schedlog::DEFINITION, schema: schema_of::<schedlog::report::SchedlogReport> },
    Command { definition: &collect::DEFINITION, schema: schema_of::<collect::report::BundleReport> },
    Command { definition: &tail::DEFINITION, schema: schema_of::<tail::Record> },
];

fn schema_of<Report: JsonSchema>() -> Schema {
    SchemaSettings::draft2020_12().for_serialize().into_generator().into_root_schema_for::<Report>()
}
