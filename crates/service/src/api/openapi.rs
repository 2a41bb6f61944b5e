//! Post-processing of the OpenAPI specification generated from the routes.

use serde_json::{Map, Value, json};
use utoipa::OpenApi;

use crate::problem::Problem;

/// Path suffixes of POST routes that create no resource that a retry could duplicate.
const RETRY_SAFE_SUFFIXES: [&str; 5] = ["/predictions", "/profile", "/infer", "/scores", "/cancel"];

#[derive(OpenApi)]
#[openapi(components(schemas(Problem)))]
struct SharedComponents;

pub fn finalize_specification(routes: utoipa::openapi::OpenApi) -> Value {
    let mut specification = json!(SharedComponents::openapi().merge_from(routes));
    // The default role, unless a route declares another. The auth middleware enforces these
    // declarations.
    specification["security"] = json!([{ "key": ["train"] }]);
    specification["components"]["securitySchemes"] = json!({ "key": {
        "type": "http",
        "scheme": "bearer",
        "description": "Each route declares its minimum role: predict, train, admin or operator.",
    } });

    let problem = json!({
        "description": "A problem document",
        "content": {
            "application/problem+json": { "schema": { "$ref": "#/components/schemas/Problem" } }
        }
    });
    let mut job_requests = Vec::new();
    for (path, operations) in iter_fields_mut(&mut specification["paths"]) {
        let resource = path.split('/').find(|segment| !["", "v1"].contains(segment));
        for (method, operation) in iter_fields_mut(operations) {
            if method == "post" && !RETRY_SAFE_SUFFIXES.iter().any(|suffix| path.ends_with(suffix))
            {
                add_idempotency_key_parameter(operation);
            }
            if path.ends_with("-jobs") {
                job_requests.push(
                    operation["requestBody"]["content"]["application/json"]["schema"]["$ref"]
                        .clone(),
                );
            }
            operation["tags"] = json!([resource]);
            // OpenAPI 3.1 requires a description, and utoipa omits an empty one.
            for (_, response) in iter_fields_mut(&mut operation["responses"]) {
                response["description"] = "Success".into();
            }
            operation["responses"]["default"] = problem.clone();
        }
    }

    let schemas = specification["components"]["schemas"].clone();
    merge_all_of(&mut specification["components"]["schemas"], &schemas);
    for name in job_requests.iter().filter_map(|reference| reference.as_str()?.rsplit('/').next()) {
        specification["components"]["schemas"][name]["properties"]["webhook_url"] = json!({
            "type": ["string", "null"],
            "description": "Receives a POST when the job ends. Must match `--webhook-allow`.",
        });
    }
    specification
}

fn add_idempotency_key_parameter(operation: &mut Value) {
    let mut parameters = operation["parameters"].as_array().cloned().unwrap_or_default();
    parameters.push(json!({
        "name": "Idempotency-Key",
        "in": "header",
        "description": "For 24 hours, a repeated request with the same key takes effect only once.",
        "schema": { "type": "string", "minLength": 1, "maxLength": 255 },
    }));
    operation["parameters"] = parameters.into();
}

fn iter_fields_mut(object: &mut Value) -> impl Iterator<Item = (&String, &mut Value)> {
    object.as_object_mut().into_iter().flatten()
}

/// Rewrites each `allOf` of objects as one object. utoipa writes flattened fields and tagged
/// variants that way, and a part that forbids unknown fields would forbid the other parts' too.
fn merge_all_of(schema: &mut Value, schemas: &Value) {
    match schema {
        Value::Array(items) => items.iter_mut().for_each(|item| merge_all_of(item, schemas)),
        Value::Object(object) => {
            object.values_mut().for_each(|member| merge_all_of(member, schemas));
            // Client generators do not support an object as the `default` of a `oneOf`.
            if object.contains_key("oneOf") && object.get("default").is_some_and(Value::is_object) {
                object.remove("default");
            }
            if let Some(merged_schema) =
                object.get("allOf").and_then(|parts| merge_object_schemas(parts, schemas))
            {
                object.remove("allOf");
                merged_schema
                    .into_iter()
                    .for_each(|(key, value)| _ = object.entry(key).or_insert(value));
            }
        }
        _ => {}
    }
}

/// `None` unless every part is a plain object.
fn merge_object_schemas(parts: &Value, schemas: &Value) -> Option<Map<String, Value>> {
    let mut merged_schema = Map::new();
    let mut properties = Map::new();
    let mut required = Vec::new();
    for mut part in parts.as_array()? {
        while let Some(reference) = part["$ref"].as_str() {
            part = &schemas[reference.rsplit('/').next()?];
        }
        let mut part = part.clone();
        merge_all_of(&mut part, schemas);
        properties.extend(part["properties"].as_object()?.clone());
        required.extend(part["required"].as_array().into_iter().flatten().cloned());
        merged_schema.extend(
            part.get("additionalProperties")
                .map(|value| ("additionalProperties".into(), value.clone())),
        );
    }
    merged_schema.insert("type".into(), "object".into());
    merged_schema.insert("properties".into(), properties.into());
    merged_schema.insert("required".into(), required.into());
    Some(merged_schema)
}
