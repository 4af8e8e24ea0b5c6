//! Compiles shapes into one [`Plan`]. Equal nodes are shared, since plans are downloaded.

use std::collections::HashMap;

use serde_json::Value;

use super::limits::{Bounds, Number, Text, Width};
use super::shape::{Kind, Object, Shape, Style, TypeId, Types, View};
use super::{formats, pattern, tolerance};
use crate::json::MAX_SAFE_INTEGER;
use crate::plan::{
    ArrayRule, Entry, Literal, Name, Node, NodeId, NumberRule, ObjectRule, PatternId, Plan,
    Property, StringRule,
};

pub(super) struct Compiler<'a> {
    pub plan: Plan,
    types: &'a Types,
    view: View,
    /// `None` while a type is being compiled and has not yet met itself.
    named: HashMap<TypeId, Option<NodeId>>,
    /// By their packed form.
    nodes: HashMap<String, NodeId>,
}

impl<'a> Compiler<'a> {
    pub fn new(types: &'a Types) -> Self {
        let (plan, named, nodes) = Default::default();
        Self { plan, types, view: View::Input, named, nodes }
    }

    pub fn root(&mut self, shape: &Shape, view: View) -> NodeId {
        self.view = view;
        self.id(shape)
    }

    /// A tool's input. `ignored_keys` are those that its author lists.
    pub fn arguments(&mut self, shape: &Shape, ignored_keys: &[String]) -> NodeId {
        self.view = View::Input;
        let mut node = self.node(shape, &[]);
        if let (Node::Object(rule), Some(object)) =
            (&mut node, self.types.resolve(shape).as_object())
        {
            rule.ignored_keys = tolerance::ignored_keys(object, ignored_keys, self.types);
            rule.secret_keys = tolerance::secret_keys(shape, self.types);
        }
        self.share(node)
    }

    fn id(&mut self, shape: &Shape) -> NodeId {
        let Kind::Named(name) = shape.kind else {
            let node = self.node(shape, &[]);
            return self.share(node);
        };
        let id = match self.named.get(&name) {
            Some(Some(id)) => *id,
            // Holds the place of a recursive type.
            Some(None) => self.push(Node::Never),
            None => {
                self.named.insert(name, None);
                let node = self.node(&self.types[name].shape, &[]);
                match self.named[&name] {
                    Some(id) => {
                        self.plan.nodes[id.0 as usize] = node;
                        id
                    }
                    None => self.share(node),
                }
            }
        };
        self.named.insert(name, Some(id));
        id
    }

    fn share(&mut self, node: Node) -> NodeId {
        let next = NodeId(self.plan.nodes.len() as u32);
        let id = *self.nodes.entry(node.pack()).or_insert(next);
        if id == next { self.push(node) } else { id }
    }

    fn push(&mut self, node: Node) -> NodeId {
        self.plan.nodes.push(node);
        NodeId(self.plan.nodes.len() as u32 - 1)
    }

    /// `variant_keys` name the variants of the flattened enums that this is one shape of.
    fn node(&mut self, shape: &Shape, variant_keys: &[&str]) -> Node {
        match &self.types.resolve(shape).kind {
            Kind::Any | Kind::Named(_) => Node::Any,
            Kind::Never => Node::Never,
            Kind::Null => Node::Null,
            Kind::Boolean => Node::Boolean,
            Kind::Number(number) => Node::Number(number_rule(number)),
            Kind::Text(text) => Node::String(self.string(text)),
            Kind::Literals(_) => tolerance::enumeration(self.literals(shape)),
            Kind::Array(array) => Node::Array(ArrayRule {
                prefix: array.prefix.iter().map(|item| self.id(item)).collect(),
                items: self.id(array.items.as_ref().unwrap_or(&Shape::default())),
                length: array.length,
                unique: array.unique,
                spelling: array.spelling,
            }),
            Kind::Object(object) => Node::Object(self.object(object, variant_keys)),
            Kind::Union(style, branches) => self.union(*style, branches, variant_keys),
        }
    }

    fn union(&mut self, style: Style, branches: &[Shape], variant_keys: &[&str]) -> Node {
        let (mut literals, mut ids) = (Vec::new(), Vec::new());
        let own_keys = keys_beside_maps(style, branches, self.types);
        let variant_keys = [variant_keys, &own_keys].concat();
        for branch in branches {
            match &self.types.resolve(branch).kind {
                // Documented unit variants come one to a branch, and are gathered into one list.
                Kind::Literals(_) if style == Style::Tagged => {
                    literals.extend(self.literals(branch))
                }
                _ if variant_keys.is_empty() || matches!(branch.kind, Kind::Named(_)) => {
                    ids.push(self.id(branch))
                }
                _ => {
                    let node = self.node(branch, &variant_keys);
                    ids.push(self.share(node));
                }
            }
        }
        if ids.is_empty() {
            return tolerance::enumeration(literals);
        }
        if !literals.is_empty() {
            ids.insert(0, self.share(tolerance::enumeration(literals)));
        }
        Node::Union(style, ids)
    }

    fn literals(&self, shape: &Shape) -> Vec<Literal> {
        let Shape { kind, annotations } = self.types.resolve(shape);
        let Kind::Literals(values) = kind else { return Vec::new() };
        let literal = |value: &Value| match value {
            Value::Bool(value) => Literal::Boolean(*value),
            Value::String(text) => {
                let aliases = annotations.reading.aliases.iter().filter(|it| it.0 == *text);
                Literal::String(self.name(text, aliases.map(|it| it.1.clone()).collect(), true))
            }
            _ => value.as_f64().map_or(Literal::Null, Literal::Number),
        };
        values.iter().map(literal).collect()
    }

    fn name(&self, text: &str, aliases: Vec<String>, is_variant: bool) -> Name {
        match is_variant && self.view == View::Input {
            true => tolerance::variant_name(text, aliases),
            false => Name { text: text.to_owned(), aliases, likenesses: Vec::new() },
        }
    }

    fn string(&mut self, text: &Text) -> StringRule {
        let (mut length, mut patterns) = (text.length, Vec::new());
        let formats = text.formats.iter().filter_map(|name| formats::named(name));
        for format in formats.filter(|_| self.view == View::Input).collect::<Vec<_>>() {
            patterns.push(self.pattern(&format.pattern, format.wording()));
            length.max = length.max.into_iter().chain(format.max_length).min();
        }
        patterns.extend(
            text.patterns.iter().map(|source| self.pattern(source, format!("matching {source}"))),
        );
        let number = text.number.as_ref().filter(|it| !it.is_empty()).map(Bounds::rule);
        let holds_number = text.number.is_some() && self.view == View::Input;
        StringRule { length, patterns, number: number.map(Box::new), holds_number }
    }

    fn pattern(&mut self, source: &str, wording: String) -> PatternId {
        let patterns = &mut self.plan.patterns;
        patterns.iter().position(|known| known.wording == wording).unwrap_or_else(|| {
            patterns.push(pattern::compile(source, wording).expect("the reader has checked it"));
            patterns.len() - 1
        }) as PatternId
    }

    fn object(&mut self, object: &Object, variant_keys: &[&str]) -> ObjectRule {
        let position =
            |name: &String| Some(object.properties.iter().position(|it| it.name == *name)? as u32);
        let (mut properties, is_input) = (Vec::new(), self.view == View::Input);
        for property in &object.properties {
            let default = property.shape.annotations.default.as_ref().filter(|_| is_input);
            properties.push(Property {
                name: self.name(&property.name, property.aliases.clone(), property.is_variant),
                blanks: if is_input { tolerance::blanks(property, self.types) } else { Vec::new() },
                default: default.map(Value::to_string),
                node: self.id(&property.shape),
                required: property.required,
                needs: property.needs.iter().filter_map(position).collect(),
                leads_group: property.leads_group,
                has_bad_default: property.has_bad_default,
            });
        }
        // serde would take the first key that names a variant, and not leave it to the map.
        for &name in variant_keys.iter().filter(|_| object.is_map()) {
            if properties.iter().all(|it| it.name.text != name) {
                properties.push(Property {
                    name: self.name(name, Vec::new(), false),
                    node: self.share(Node::Never),
                    ..Property::default()
                });
            }
        }
        ObjectRule {
            properties,
            entries: self.entries(object),
            closed: object.is_closed(),
            size: object.size,
            spelling: object.spelling,
            may_hide_fields: !object.is_plain_map,
            ..ObjectRule::default()
        }
    }

    fn entries(&mut self, object: &Object) -> Vec<Entry> {
        let keys = object.keys.as_ref().map(|keys| self.types.resolve(keys));
        let mut entries = Vec::new();
        for (source, value) in &object.patterns {
            let mut key = match keys.map(|it| &it.kind) {
                Some(Kind::Text(text)) => text.clone(),
                _ => Box::default(),
            };
            key.patterns.push(source.clone());
            let key = Some(self.id(&Kind::Text(key).into()));
            entries.push(Entry { key, value: self.id(value) });
        }
        // A result may hold more than its schema names, which misleads no reader.
        let takes_any = object.others.is_none() && (self.view == View::Output || keys.is_some());
        if takes_any || object.others.is_some() && !object.is_closed() {
            let value = self.id(object.others.as_ref().unwrap_or(&Shape::default()));
            entries.push(Entry { key: keys.map(|keys| self.id(keys)), value });
        }
        entries
    }
}

/// The keys of a flattened enum's variants, if a map is flattened beside it and no tag picks one.
fn keys_beside_maps<'s>(style: Style, branches: &'s [Shape], types: &'s Types) -> Vec<&'s str> {
    let variants = branches.iter().filter(|it| style == Style::Tagged && it.as_named().is_none());
    let objects = variants.filter_map(|it| types.alternatives(it).first()?.as_object());
    let maps = Vec::from_iter(objects.filter(|it| it.is_map()));
    let external = maps.iter().filter(|it| maps.iter().all(|other| other.tags().eq(it.tags())));
    external.flat_map(|it| &it.properties).map(|it| &*it.name).collect()
}

fn number_rule(number: &Number) -> NumberRule {
    let mut rule = NumberRule {
        integer: number.is_integer(),
        single: number.width == Width::F32,
        has_limits: !number.limits.is_empty(),
        ..number.bounds().rule()
    };
    for bound in [&mut rule.min, &mut rule.max] {
        bound.take_if(|bound| rule.integer && bound.abs() == MAX_SAFE_INTEGER as f64);
    }
    rule
}
