//! The keys and fixed words of a config, read from its JSON Schema so that they are listed once.

use std::sync::LazyLock;

use serde_json::Value;

use crate::config;

static SCHEMA: LazyLock<Value> = LazyLock::new(config::schema);

/// The keys of the table at `path`, each with its description.
pub fn keys_at(path: &[&str]) -> impl Iterator<Item = (&'static str, Option<&'static str>)> {
    let tables = shapes_at(path).into_iter().filter_map(|shape| shape["properties"].as_object());
    tables.flatten().map(|(key, shape)| (key.as_str(), shape["description"].as_str()))
}

/// The fixed strings that the key at `path` may hold.
pub fn words_at(path: &[&str]) -> impl Iterator<Item = &'static str> {
    let lists = shapes_at(path).into_iter().filter_map(|shape| shape["enum"].as_array());
    lists.flatten().filter_map(Value::as_str)
}

fn shapes_at(path: &[&str]) -> Vec<&'static Value> {
    path.iter().fold(vec![&*SCHEMA], |shapes, key| {
        let mut inner = Vec::new();
        for shape in shapes {
            unfold(
                shape["properties"].get(key).unwrap_or(&shape["additionalProperties"]),
                &mut inner,
            );
        }
        inner
    })
}

/// Collects `shape`, its alternatives, and the items of those that are arrays.
fn unfold(shape: &'static Value, shapes: &mut Vec<&'static Value>) {
    if !shape.is_object() {
        return;
    }
    shapes.push(shape);
    let named = shape["$ref"].as_str().and_then(|name| SCHEMA.pointer(name.strip_prefix('#')?));
    let choices = ["anyOf", "oneOf", "allOf"].into_iter().filter_map(|key| shape[key].as_array());
    for inner in choices.flatten().chain(named).chain(shape.get("items")) {
        unfold(inner, shapes);
    }
}
