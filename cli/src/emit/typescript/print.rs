//! Writes types as source text.

use super::syntax::{Field, Index, Item, Type, Variant};
use super::text::{comment, hang, key};

/// A type that is longer than this on one line is broken over several.
const WIDEST: usize = 72;

/// What every object inherits, so that an optional field with such a name is never missing.
const INHERITED: [&str; 7] = [
    "constructor",
    "hasOwnProperty",
    "isPrototypeOf",
    "propertyIsEnumerable",
    "toLocaleString",
    "toString",
    "valueOf",
];

#[derive(Clone, Copy)]
pub struct Printer<'a> {
    pub names: &'a [String],
    /// A caller may write `undefined` for an optional field, since JSON leaves it out.
    pub is_input: bool,
}

impl Printer<'_> {
    /// The type as it follows `=` or `:`, with the space or line break between.
    pub fn assigned(self, value: &Type) -> String {
        spaced(self.print(value))
    }

    /// The type where it must not start with a line break.
    pub fn inline(self, value: &Type) -> String {
        let text = self.print(value);
        if text.starts_with('\n') { format!("({text}\n)") } else { text }
    }

    /// An object with each field on its own line, however short it is.
    pub fn declared(self, value: &Type) -> String {
        match value {
            Type::Object { fields, index } if !fields.is_empty() => {
                spaced(block(&self.members(fields, index.as_deref())))
            }
            value => self.assigned(value),
        }
    }

    fn print(self, value: &Type) -> String {
        match value {
            Type::Keyword(word) => (*word).to_owned(),
            Type::Literal(text) => text.clone(),
            Type::Alias(id) => self.names[*id].clone(),
            Type::Array { prefix, rest } => self.array(prefix, rest.as_deref()),
            Type::Object { fields, index } => {
                let members = self.members(fields, index.as_deref());
                let line = format!("{{ {} }}", members.join("; "));
                if fits(&line) { line } else { block(&members) }
            }
            Type::Union(variants) => self.union(variants, &[]),
            Type::Intersection(parts) => {
                parts.iter().map(|part| self.operand(part)).collect::<Vec<_>>().join(" & ")
            }
        }
    }

    fn operand(self, value: &Type) -> String {
        let text = self.inline(value);
        let is_compound = matches!(value, Type::Union(_) | Type::Intersection(_));
        if is_compound && !text.starts_with("(\n") { format!("({text})") } else { text }
    }

    fn array(self, prefix: &[Item], rest: Option<&Type>) -> String {
        let rest = rest.map(|item| format!("{}[]", self.operand(item)));
        if let ([], Some(rest)) = (prefix, &rest) {
            return rest.clone();
        }
        let item = |Item { value, optional }: &Item| match optional {
            true => format!("{}?", self.operand(value)),
            false => self.inline(value),
        };
        let items: Vec<_> =
            prefix.iter().map(item).chain(rest.map(|it| format!("...{it}"))).collect();
        let line = format!("[{}]", items.join(", "));
        if fits(&line) { line } else { format!("[\n  {},\n]", hang(&wrapped(&items))) }
    }

    fn members(self, fields: &[Field], index: Option<&Index>) -> Vec<String> {
        let mut members: Vec<String> = fields.iter().map(|field| self.field(field)).collect();
        if let Some(Index { numeric, value }) = index {
            let key = if *numeric { "number" } else { "string" };
            members.push(format!("[key: {key}]:{}", self.assigned(value)));
            // Arrays and strings have numeric keys too.
            if *numeric && fields.is_empty() {
                members.push("length?: never".to_owned());
            }
        }
        members
    }

    fn field(self, Field { name, docs, value, optional }: &Field) -> String {
        let mut extra = Vec::new();
        if *optional && *value != Type::UNKNOWN {
            if INHERITED.contains(&name.as_str()) {
                extra.push(format!("globalThis.Object[\"{name}\"]"));
            }
            if self.is_input {
                extra.push("undefined".to_owned());
            }
        }
        let text = match value {
            Type::Union(variants) => self.union(variants, &extra),
            value if *value == Type::NEVER && !extra.is_empty() => extra.join(" | "),
            value => [self.print(value)].into_iter().chain(extra).collect::<Vec<_>>().join(" | "),
        };
        let mark = if *optional { "?" } else { "" };
        format!("{}{}{mark}:{}", comment(docs), key(name), spaced(text))
    }

    fn union(self, variants: &[Variant], extra: &[String]) -> String {
        // A bare `string` would swallow the literals beside it, and editors would not offer them.
        let has_literal = variants.iter().any(|it| matches!(it.value, Type::Literal(_)));
        let print = |Variant { docs, value }: &Variant| match has_literal && *value == Type::STRING
        {
            true => (comment(docs), "(string & {})".to_owned()),
            false => (comment(docs), self.print(value)),
        };
        let extra = extra.iter().map(|text| (String::new(), text.clone()));
        let (comments, texts): (Vec<_>, Vec<_>) = variants.iter().map(print).chain(extra).unzip();
        let line = texts.join(" | ");
        if fits(&line) && comments.iter().all(String::is_empty) {
            return line;
        }
        let lines =
            comments.iter().zip(&texts).map(|(docs, text)| format!("\n{docs}| {}", hang(text)));
        hang(&lines.collect::<String>())
    }
}

/// Members between braces, one to a line.
pub fn block(members: &[String]) -> String {
    let lines: String = members.iter().map(|member| format!("  {};\n", hang(member))).collect();
    format!("{{\n{lines}}}")
}

/// Items with commas between them, as many to a line as fit.
fn wrapped(items: &[String]) -> String {
    let mut lines: Vec<String> = Vec::new();
    for item in items {
        match lines.last_mut() {
            Some(line) if fits(&format!("{line}, {item}")) => line.extend([", ", item]),
            _ => lines.push(item.clone()),
        }
    }
    lines.join(",\n")
}

fn spaced(text: String) -> String {
    if text.starts_with('\n') { text } else { format!(" {text}") }
}

fn fits(line: &str) -> bool {
    line.len() <= WIDEST && !line.contains('\n')
}
