//! The description of every operation, rule and error, from which the bindings are generated.

use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, SchemaGenerator};
use serde_json::{Map, Value, json};

use super::handler::OperationEntry;
use super::operations;
use crate::kernel::Mode;

/// The whole API as JSON: `operations` and `rules` with their inputs and outputs, `errors`, and
/// the JSON Schemas they refer to under `$defs`. An object's `x-order` lists its fields as declared,
/// where that is known.
///
/// Each operation and rule has `positional`, the fields that a caller may give without their names.
/// An operation also has its `mode`, and these flags, so that no generator has to know the modes:
///
/// | Flag | The operation |
/// |---|---|
/// | `keyed` | Takes a `key` beside the fields of its input |
/// | `batchable` | Can be a command of a batch |
/// | `scan` | Reads the whole book, so a store gives it a driver and a connection of its own |
/// | `standalone` | Is refused inside a caller's transaction |
/// | `handwritten` | Has a reply whose type depends on its commands, so no method is generated |
pub fn manifest() -> Value {
    let mut manifest = Manifest {
        schemas: SchemaSettings::draft2020_12().for_serialize().into_generator(),
        operations: Vec::new(),
        rules: Vec::new(),
        errors: Vec::new(),
    };
    operations::describe_operations(&mut manifest);
    operations::describe_rules(&mut manifest);
    operations::describe_errors(&mut manifest);
    let mut definitions = manifest.schemas.take_definitions(true);
    let declared = definitions.clone();
    for schema in definitions.values_mut() {
        flatten_string_enum(schema, &declared);
    }
    json!({
        "operations": manifest.operations,
        "rules": manifest.rules,
        "errors": manifest.errors,
        "$defs": definitions,
    })
}

pub(super) struct Manifest {
    schemas: SchemaGenerator,
    operations: Vec<Value>,
    rules: Vec<Value>,
    errors: Vec<Value>,
}

impl Manifest {
    fn function<Input: JsonSchema, Output: JsonSchema>(&mut self, name: &str) -> Value {
        let input = Input::json_schema(&mut self.schemas).to_value();
        let output = self.schemas.subschema_for::<Output>();
        json!({ "name": name, "positional": positional(&input), "input": input, "output": output })
    }

    pub(super) fn operation<Input: JsonSchema, Output: JsonSchema>(
        &mut self,
        entry: &OperationEntry,
    ) {
        let mut operation = self.function::<Input, Output>(entry.name);
        operation["mode"] = json!(entry.mode);
        operation["keyed"] = entry.mode.takes_key().into();
        operation["batchable"] = entry.mode.is_batchable().into();
        operation["scan"] = (entry.mode == Mode::Scan).into();
        operation["standalone"] = entry.standalone.into();
        operation["wakes"] = entry.wakes_workers.into();
        operation["handwritten"] = matches!(entry.mode, Mode::Batch | Mode::Atomic).into();
        self.operations.push(operation);
    }

    pub(super) fn rule<Input: JsonSchema, Output: JsonSchema>(&mut self, name: &str) {
        let rule = self.function::<Input, Output>(name);
        self.rules.push(rule);
    }

    pub(super) fn errors<Errors: JsonSchema>(&mut self, group: &str) {
        let schema = Errors::json_schema(&mut self.schemas).to_value();
        for variant in schema["oneOf"].as_array().into_iter().flatten() {
            let mut fields = variant["properties"].as_object().cloned().unwrap_or_default();
            let code = fields.remove("code").unwrap_or_default();
            self.errors.push(json!({
                "code": code["const"],
                "group": group.to_lowercase(),
                "status": variant["x-status"],
                "description": variant["description"],
                "fields": fields,
            }));
        }
    }
}

/// The first required field is positional if it is the only one, or if it is `id`.
fn positional(input: &Value) -> &[Value] {
    match input["required"].as_array().map(Vec::as_slice) {
        Some([first, rest @ ..]) if rest.is_empty() || first == "id" => std::slice::from_ref(first),
        _ => &[],
    }
}

/// Turns a choice of documented constants into one `enum`, which type generators read best. What
/// each value means moves to the description.
fn flatten_string_enum(schema: &mut Value, definitions: &Map<String, Value>) {
    let Some(constants) = constants(schema, definitions) else { return };
    let mut description = format!("{}\n", text(&schema["description"]));
    for constant in &constants {
        description +=
            &format!("\n- `{}`: {}", text(&constant["const"]), text(&constant["description"]));
    }
    let constants: Vec<_> = constants.iter().map(|constant| constant["const"].clone()).collect();
    *schema = json!({ "type": "string", "enum": constants, "description": description });
}

fn constants(schema: &Value, definitions: &Map<String, Value>) -> Option<Vec<Value>> {
    if schema.get("const").is_some() {
        return Some(vec![schema.clone()]);
    }
    if let Some(reference) = schema["$ref"].as_str() {
        return constants(definitions.get(reference.strip_prefix("#/$defs/")?)?, definitions);
    }
    let choices = schema.get("oneOf").or(schema.get("anyOf"))?.as_array()?;
    let each = choices.iter().map(|choice| constants(choice, definitions));
    Some(each.collect::<Option<Vec<_>>>()?.concat())
}

fn text(value: &Value) -> String {
    value.as_str().unwrap_or_default().replace('\n', " ")
}
