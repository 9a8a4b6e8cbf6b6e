//! Validates a command's JSON against its schema in `docs/schemas/`.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use boon::{Compiler, SchemaIndex, Schemas};
use serde_json::Value;

/// From the types, so that a drifted file fails its own test only.
static SCHEMAS: LazyLock<(Schemas, BTreeMap<&str, SchemaIndex>)> = LazyLock::new(|| {
    let mut compiler = Compiler::new();
    let mut schemas = Schemas::new();
    let mut by_command = BTreeMap::new();
    for command in yarn_commands::COMMANDS {
        let name = command.definition.name;
        let location = format!("file:///{name}.json");
        compiler.add_resource(&location, (command.schema)().to_value()).unwrap();
        by_command.insert(name, compiler.compile(&location, &mut schemas).unwrap());
    }
    (schemas, by_command)
});

pub fn validate(command: &str, answer: &Value) -> Result<(), String> {
    let (schemas, by_command) = &*SCHEMAS;
    schemas.validate(answer, by_command[command]).map_err(|violation| format!("{violation:#}"))
}
