//! JSON as JavaScript, with each large part that is repeated written once.

use std::collections::HashMap;

use serde_json::{Value, json};
use webmcp_tool_core::schema::{Defs, Listing};

/// A shorter part is easier to read in place.
const SHARED_BYTES: usize = 400;

/// A value that [`Literals`] holds. Equal values have one id.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Id(usize);

#[derive(Clone, PartialEq, Eq, Hash)]
enum Node {
    /// As JSON.
    Scalar(String),
    Array(Vec<Id>),
    Object(Vec<(String, Id)>),
}

struct Literal {
    node: Node,
    /// About as many as its JSON has.
    bytes: usize,
    /// How many different values and tools hold it.
    uses: usize,
    name: Option<String>,
}

/// Every tool's schema holds all the types that it uses, so tools that share types repeat them.
#[derive(Default)]
pub struct Literals {
    literals: Vec<Literal>,
    ids: HashMap<Node, Id>,
    named: usize,
    /// The declarations of those that have names, each after those that it needs.
    pub constants: String,
}

/// JavaScript that evaluates to `value`, and needs no constant.
pub fn alone(value: &Value, depth: usize) -> String {
    let mut literals = Literals::default();
    let id = literals.add(value);
    literals.literals.iter_mut().for_each(|it| it.uses = 1);
    literals.source(id, depth)
}

impl Literals {
    /// All listings are added before any is written, so that their uses are known.
    pub fn add_listings<'a>(
        &mut self,
        listings: impl Iterator<Item = &'a Listing>,
        defs: &Defs,
    ) -> Vec<Id> {
        let defs = Vec::from_iter(defs.0.iter().map(|(key, it)| (key.clone(), self.add(it))));
        let add = |listing: &Listing| {
            let field = |(key, value, positions): (&String, &Value, Option<&[usize]>)| {
                let Some(positions) = positions else { return (key.clone(), self.add(value)) };
                let entries = positions.iter().map(|&at| defs[at].clone());
                let defs = self.intern(Node::Object(entries.collect()));
                let mut keywords = self.fields(value);
                keywords.push(("$defs".to_owned(), defs));
                (key.clone(), self.intern(Node::Object(keywords)))
            };
            let fields = listing.fields().map(field).collect();
            let id = self.intern(Node::Object(fields));
            self.literals[id.0].uses += 1;
            id
        };
        listings.map(add).collect()
    }

    fn add(&mut self, value: &Value) -> Id {
        let node = match value {
            Value::Array(items) => Node::Array(items.iter().map(|it| self.add(it)).collect()),
            Value::Object(_) => Node::Object(self.fields(value)),
            scalar => Node::Scalar(scalar.to_string()),
        };
        self.intern(node)
    }

    fn fields(&mut self, object: &Value) -> Vec<(String, Id)> {
        let fields = object.as_object().into_iter().flatten();
        fields.map(|(key, it)| (key.clone(), self.add(it))).collect()
    }

    fn intern(&mut self, node: Node) -> Id {
        if let Some(&id) = self.ids.get(&node) {
            return id;
        }
        let mut hold = |Id(at): Id| {
            self.literals[at].uses += 1;
            self.literals[at].bytes + 1
        };
        let bytes = match &node {
            Node::Scalar(json) => json.len(),
            Node::Array(items) => 1 + items.iter().copied().map(hold).sum::<usize>(),
            Node::Object(fields) => {
                1 + fields.iter().map(|(key, id)| key.len() + 3 + hold(*id)).sum::<usize>()
            }
        };
        let id = Id(self.literals.len());
        self.ids.insert(node.clone(), id);
        self.literals.push(Literal { node, bytes, uses: 0, name: None });
        id
    }

    /// JavaScript that evaluates to the value.
    pub fn source(&mut self, id: Id, depth: usize) -> String {
        let Literal { bytes, uses, name, .. } = &self.literals[id.0];
        if let Some(name) = name {
            return name.clone();
        }
        if *bytes < SHARED_BYTES || *uses < 2 {
            return self.in_place(id, depth);
        }
        let literal = self.in_place(id, 0);
        self.named += 1;
        let name = format!("$schema{}", self.named);
        self.constants += &format!("\nconst {name} = {literal};\n");
        self.literals[id.0].name.insert(name).clone()
    }

    fn in_place(&mut self, id: Id, depth: usize) -> String {
        match self.literals[id.0].node.clone() {
            Node::Scalar(json) => json,
            Node::Array(items) => {
                let items = items.into_iter().map(|it| self.source(it, depth + 1));
                enclose(["[", "]"], items.collect(), depth)
            }
            Node::Object(fields) if fields.is_empty() => "{}".to_owned(),
            Node::Object(fields) => {
                let field = |(name, id): (String, Id)| {
                    format!("{}: {}", key(&name), self.source(id, depth + 1))
                };
                enclose(["{ ", " }"], fields.into_iter().map(field).collect(), depth)
            }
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
