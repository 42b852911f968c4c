//! JSON Schemas of requests, for the manifest.

use schemars::{Schema, json_schema};
use serde_json::Map;

use super::camel_case;

/// One field of a request.
pub(crate) struct Property {
    pub name: &'static str,
    pub doc: &'static [&'static str],
    pub schema: Schema,
}

pub(crate) fn object_schema(
    doc: &[&str],
    required: Vec<Property>,
    optional: Vec<Property>,
) -> Schema {
    let joined = |lines: &[&str]| {
        lines
            .iter()
            .map(|line| line.strip_prefix(' ').unwrap_or(line))
            .collect::<Vec<_>>()
            .join("\n")
    };
    let required_count = required.len();
    let (mut order, mut properties) = (Vec::<String>::new(), Map::new());
    for Property { name, doc, mut schema } in required.into_iter().chain(optional) {
        schema.insert("description".into(), joined(doc).into());
        order.push(camel_case(name).collect());
        properties.insert(camel_case(name).collect(), schema.into());
    }
    json_schema!({
        "type": "object",
        "description": joined(doc),
        "properties": properties,
        "required": order[..required_count],
        "additionalProperties": false,
        "x-order": order,
    })
}
