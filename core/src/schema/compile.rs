//! Compiles an exact schema into a [`Plan`]. Equal nodes are shared, since plans are downloaded.

use std::collections::BTreeMap;

use serde_json::Value;

use super::{Problem, View, formats, pattern, unless_problems, walk};
use crate::json::MAX_SAFE_INTEGER;
use crate::plan::{
    ArrayRule, Count, Entry, Literal, Node, NodeId, NumberRule, ObjectRule, PatternId, Plan,
    Property, StringRule,
};

pub fn plan(root: &Value, view: View) -> Result<Plan, Vec<Problem>> {
    let mut compiler = Compiler {
        root,
        view,
        plan: Plan { nodes: vec![Node::Any], patterns: Vec::new() },
        definitions: BTreeMap::new(),
        problems: Vec::new(),
    };
    compiler.plan.nodes[0] = compiler.node(root);
    unless_problems(compiler.plan, compiler.problems)
}

struct Compiler<'a> {
    root: &'a Value,
    view: View,
    plan: Plan,
    /// `None` while a definition is being compiled and has not yet met itself.
    definitions: BTreeMap<&'a str, Option<NodeId>>,
    problems: Vec<Problem>,
}

impl<'a> Compiler<'a> {
    fn id(&mut self, schema: &'a Value) -> NodeId {
        match schema.as_object().and_then(walk::target) {
            Some(name) => self.definition(name),
            None => {
                let node = self.node(schema);
                self.share(node)
            }
        }
    }

    fn definition(&mut self, name: &'a str) -> NodeId {
        let id = match self.definitions.get(name) {
            Some(Some(id)) => *id,
            // Holds the place of a recursive type. No finished node is an empty union.
            Some(None) => self.push(Node::Tagged(Vec::new())),
            None => {
                self.definitions.insert(name, None);
                let node = self.node(&self.root["$defs"][name]);
                match self.definitions[name] {
                    Some(id) => {
                        self.plan.nodes[id as usize] = node;
                        id
                    }
                    None => self.share(node),
                }
            }
        };
        self.definitions.insert(name, Some(id));
        id
    }

    fn share(&mut self, node: Node) -> NodeId {
        // The root's place is filled last, so it cannot be shared.
        match self.plan.nodes[1..].iter().position(|known| *known == node) {
            Some(index) => index as NodeId + 1,
            None => self.push(node),
        }
    }

    fn push(&mut self, node: Node) -> NodeId {
        self.plan.nodes.push(node);
        self.plan.nodes.len() as NodeId - 1
    }

    fn node(&mut self, schema: &'a Value) -> Node {
        let schema = walk::resolve(self.root, schema);
        if let Some((keyword, branches)) = walk::union(schema) {
            return match keyword {
                "oneOf" => self.tagged(branches),
                _ => Node::Untagged(branches.iter().map(|branch| self.id(branch)).collect()),
            };
        }
        if let Some(values) = schema["enum"].as_array() {
            return Node::Enum(values.iter().map(literal).collect());
        }
        match schema["type"].as_str() {
            Some("null") => Node::Null,
            Some("boolean") => Node::Boolean,
            Some("integer" | "number") => Node::Number(number(schema)),
            Some("string") => Node::String(self.string(schema)),
            Some("array") => Node::Array(self.array(schema)),
            Some(_) => Node::Object(self.object(schema)),
            None if walk::is_never(schema) => Node::Never,
            None => Node::Any,
        }
    }

    /// Documented unit variants come one to a branch, and are gathered into one list.
    fn tagged(&mut self, branches: &'a [Value]) -> Node {
        let mut literals = Vec::new();
        let mut ids = Vec::new();
        let mut nested = false;
        for branch in branches {
            let resolved = walk::resolve(self.root, branch);
            nested |= walk::union(resolved).is_some();
            match resolved["enum"].as_array() {
                Some(values) => literals.extend(values.iter().map(literal)),
                None => ids.push(self.id(branch)),
            }
        }
        if ids.is_empty() {
            return Node::Enum(literals);
        }
        if !literals.is_empty() {
            ids.insert(0, self.share(Node::Enum(literals)));
        }
        if nested { Node::Untagged(ids) } else { Node::Tagged(ids) }
    }

    fn string(&mut self, schema: &Value) -> StringRule {
        let mut length = count(schema, "minLength", "maxLength");
        let mut patterns = Vec::new();
        if let Some(format) = schema["format"].as_str().and_then(formats::named)
            && self.view == View::Input
        {
            patterns.extend(self.pattern(&format.pattern, format.wording()));
            length.max = length.max.into_iter().chain(format.max_length).min();
        }
        if let Some(source) = schema["pattern"].as_str() {
            patterns.extend(self.written_pattern(source));
        }
        StringRule { length, patterns }
    }

    fn written_pattern(&mut self, source: &str) -> Option<PatternId> {
        self.pattern(source, format!("matching {source}"))
    }

    fn pattern(&mut self, source: &str, wording: String) -> Option<PatternId> {
        let patterns = &mut self.plan.patterns;
        if let Some(index) = patterns.iter().position(|known| known.wording == wording) {
            return Some(index as PatternId);
        }
        let compiled = pattern::compile(source, wording);
        patterns.push(compiled.map_err(|error| self.problems.push(error.at(""))).ok()?);
        Some(patterns.len() as PatternId - 1)
    }

    fn array(&mut self, schema: &'a Value) -> ArrayRule {
        ArrayRule {
            prefix: walk::list(&schema["prefixItems"]).iter().map(|item| self.id(item)).collect(),
            items: self.id(&schema["items"]),
            length: count(schema, "minItems", "maxItems"),
            unique: schema["uniqueItems"] == true,
        }
    }

    fn object(&mut self, schema: &'a Value) -> ObjectRule {
        let properties = walk::entries(&schema["properties"]).map(|(name, property)| Property {
            name: name.clone(),
            node: self.id(property),
            required: walk::is_required(schema, name),
            needs: needs(schema, name),
        });
        ObjectRule {
            properties: properties.collect(),
            entries: self.entries(schema),
            closed: schema["additionalProperties"] == false,
            size: count(schema, "minProperties", "maxProperties"),
        }
    }

    fn entries(&mut self, schema: &'a Value) -> Vec<Entry> {
        let names = walk::resolve(self.root, &schema["propertyNames"]);
        let mut entries = Vec::new();
        for (source, value) in walk::entries(&schema["patternProperties"]) {
            let mut key = self.string(names);
            key.patterns.extend(self.written_pattern(source));
            entries.push(Entry { key: Some(self.share(Node::String(key))), value: self.id(value) });
        }
        let others = &schema["additionalProperties"];
        // An output may hold more than schemars knows of, such as the tag of a struct.
        if others.is_object()
            || others.is_null() && (self.view == View::Output || names.is_object())
        {
            let key = names.is_object().then(|| self.id(names));
            entries.push(Entry { key, value: self.id(others) });
        }
        entries
    }
}

/// A member of a flattened `Option` also needs itself, which has the decoder watch for lost errors.
fn needs(object: &Value, name: &str) -> Vec<u32> {
    let needed = walk::list(&object["dependentRequired"][name]).iter().filter_map(Value::as_str);
    let own = walk::lists(&object[walk::IN_OPTION], name).then_some(name);
    let position = |name| walk::entries(&object["properties"]).position(|(key, _)| key == name);
    needed.chain(own).filter_map(position).map(|position| position as u32).collect()
}

fn number(schema: &Value) -> NumberRule {
    let integer = schema["type"] == "integer";
    let unless_implied = |bound: &Value, implied: i64| {
        bound.as_f64().filter(|&bound| !integer || bound != implied as f64)
    };
    NumberRule {
        integer,
        single: schema["format"] == "float",
        min: unless_implied(&schema["minimum"], -MAX_SAFE_INTEGER),
        max: unless_implied(&schema["maximum"], MAX_SAFE_INTEGER),
        above: schema["exclusiveMinimum"].as_f64(),
        below: schema["exclusiveMaximum"].as_f64(),
        multiple_of: schema["multipleOf"].as_f64(),
    }
}

fn count(schema: &Value, min: &str, max: &str) -> Count {
    let bound = |keyword| Some(schema.get(keyword)?.as_u64()?.try_into().unwrap_or(u32::MAX));
    Count { min: bound(min).unwrap_or(0), max: bound(max) }
}

fn literal(value: &Value) -> Literal {
    match value {
        Value::Bool(value) => Literal::Boolean(*value),
        Value::String(text) => Literal::String(text.clone()),
        _ => value.as_f64().map_or(Literal::Null, Literal::Number),
    }
}
