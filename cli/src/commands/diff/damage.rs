//! Finds damage inside a stored schema, which would otherwise read as "anything goes".

use anyhow::{Result, bail};
use serde_json::Value;

use crate::emit::manifest::Manifest;
use crate::json_schema::{list, members, resolve, walk};

const TYPES: [&str; 7] = ["null", "boolean", "integer", "number", "string", "array", "object"];

pub fn check(manifest: &Manifest) -> Result<()> {
    let own =
        manifest.toolsets.iter().flat_map(|it| &it.tools).filter_map(|it| it.definition.as_ref());
    for tool in manifest.tools.iter().chain(own) {
        for side in ["inputSchema", "outputSchema"] {
            let root = &tool[side];
            let mut damaged = None;
            walk(root, |_, schema| {
                let is_damaged =
                    |(keyword, _): &(&String, _)| !is_well_formed(root, schema, keyword);
                damaged = damaged.or_else(|| members(schema).find(is_damaged));
            });
            if let Some((keyword, _)) = damaged {
                let name = tool["name"].as_str().unwrap_or_default();
                bail!("the `{side}` of `{name}` has an invalid `{keyword}`");
            }
        }
    }
    Ok(())
}

fn is_well_formed(root: &Value, schema: &Value, keyword: &str) -> bool {
    let value = &schema[keyword];
    let is_schema = |value: &Value| value.is_object() || value.is_boolean();
    match keyword {
        "$ref" => resolve(root, schema).is_object() && !std::ptr::eq(resolve(root, schema), schema),
        "type" => TYPES.iter().any(|name| value == name),
        "enum" => value.is_array(),
        "required" => value.is_array() && list(value).iter().all(Value::is_string),
        "anyOf" | "oneOf" | "prefixItems" => value.is_array() && list(value).iter().all(is_schema),
        "properties" | "patternProperties" => {
            value.is_object() && members(value).all(|(_, property)| is_schema(property))
        }
        "items" | "additionalProperties" | "propertyNames" => is_schema(value),
        "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum" | "multipleOf" => {
            value.is_number()
        }
        "minLength" | "maxLength" | "minItems" | "maxItems" => value.is_u64(),
        "pattern" | "format" => value.is_string(),
        _ => true,
    }
}
