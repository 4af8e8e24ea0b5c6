//! JSON as JavaScript, with each large part that is repeated written once.

use std::collections::HashMap;

use serde_json::{Value, json};

/// A shorter part is easier to read in place.
const SHARED_BYTES: usize = 400;

/// Every tool's schema holds all the types that it uses, so tools that share types repeat them.
#[derive(Default)]
pub struct Literals {
    /// By the JSON of each large object, how many different values hold it.
    uses: HashMap<String, usize>,
    names: HashMap<String, String>,
    /// The declarations of `names`, each after those that it needs.
    pub constants: String,
}

impl Literals {
    pub fn new<'a>(values: impl Iterator<Item = &'a Value>) -> Self {
        let mut literals = Self::default();
        values.for_each(|value| literals.count(value));
        literals
    }

    fn count(&mut self, value: &Value) {
        match value {
            Value::Array(items) => items.iter().for_each(|item| self.count(item)),
            Value::Object(fields) => {
                let json = value.to_string();
                if json.len() >= SHARED_BYTES {
                    let uses = self.uses.entry(json).and_modify(|uses| *uses += 1).or_insert(1);
                    if *uses == 1 {
                        fields.values().for_each(|field| self.count(field));
                    }
                }
            }
            _ => {}
        }
    }

    /// JavaScript that evaluates to `value`.
    pub fn of(&mut self, value: &Value, depth: usize) -> String {
        let json = value.to_string();
        if self.uses.get(&json).is_none_or(|&uses| uses == 1) {
            return self.in_place(value, depth);
        }
        if !self.names.contains_key(&json) {
            let literal = self.in_place(value, 0);
            let name = format!("$schema{}", self.names.len() + 1);
            self.constants += &format!("\nconst {name} = {literal};\n");
            self.names.insert(json.clone(), name);
        }
        self.names[&json].clone()
    }

    fn in_place(&mut self, value: &Value, depth: usize) -> String {
        match value {
            Value::Array(items) => {
                enclose(["[", "]"], items.iter().map(|it| self.of(it, depth + 1)).collect(), depth)
            }
            Value::Object(fields) if !fields.is_empty() => {
                let field = |(name, value): (&String, _)| {
                    format!("{}: {}", key(name), self.of(value, depth + 1))
                };
                enclose(["{ ", " }"], fields.iter().map(field).collect(), depth)
            }
            scalar => scalar.to_string(),
        }
    }
}

/// What is short stays on one line.
pub fn enclose([open, close]: [&str; 2], parts: Vec<String>, depth: usize) -> String {
    let line = parts.join(", ");
    if line.len() <= 100 && !line.contains('\n') {
        return format!("{open}{line}{close}");
    }
    let indent = "  ".repeat(depth);
    let lines: String = parts.iter().flat_map(|part| [&indent, "  ", part, ",\n"]).collect();
    format!("{}\n{lines}{indent}{}", open.trim(), close.trim())
}

fn key(name: &str) -> String {
    let plain = name.starts_with(|first: char| first.is_ascii_alphabetic())
        && name.chars().all(|letter| letter.is_ascii_alphanumeric() || letter == '_');
    match name {
        // Written any other way, it would set the prototype.
        "__proto__" => "[\"__proto__\"]".to_owned(),
        _ if plain => name.to_owned(),
        _ => json!(name).to_string(),
    }
}
