//! A schema as a typed tree. Whatever reads a schema in Rust reads this.

use std::mem::replace;
use std::ops::Index;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::limits::{Bounds, Number, Text, Width};
pub(super) use crate::plan::Style;
use crate::plan::{Count, Spelling};

/// Whether a shape describes what serde reads or what it writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum View {
    Input,
    Output,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Shape {
    pub kind: Kind,
    pub annotations: Annotations,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub enum Kind {
    #[default]
    Any,
    Never,
    Null,
    Boolean,
    Number(Box<Number>),
    Text(Box<Text>),
    /// One of these strings, numbers or booleans. They are of one JSON type.
    Literals(Vec<Value>),
    Array(Box<Array>),
    Object(Box<Object>),
    Union(Style, Vec<Shape>),
    Named(TypeId),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Annotations {
    pub title: Option<String>,
    pub description: Option<String>,
    /// A default of null is none.
    pub default: Option<Value>,
    pub deprecated: bool,
    pub examples: Vec<Value>,
    /// Null means something else here than leaving the property out.
    pub keep_null: bool,
    /// The HTTP header in which MCP clients are asked to repeat the value.
    pub header: Option<String>,
    /// The name of the untagged variant that this is, or "" if a title hides it.
    pub variant: Option<String>,
    pub reading: Reading,
}

/// What is known of how an input is read, and is shown to no caller.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Reading {
    /// For `Literals`: a value, and another that serde takes for it.
    pub aliases: Vec<(String, String)>,
    pub is_secret: bool,
    /// It is an `Option<Option<T>>`, whether or not its null is advertised.
    pub is_patch: bool,
    /// Other code than serde's derive reads it.
    pub is_custom: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Array {
    pub prefix: Vec<Shape>,
    /// For the items after `prefix`. `None` allows any.
    pub items: Option<Shape>,
    pub length: Count,
    pub unique: bool,
    pub spelling: Spelling,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Object {
    /// In declaration order.
    pub properties: Vec<Property>,
    /// The values of keys that match a pattern.
    pub patterns: Vec<(String, Shape)>,
    /// The value of any other key. `Never` closes the object, and a plain struct has `None`.
    pub others: Option<Shape>,
    /// What the keys that name no property must be.
    pub keys: Option<Shape>,
    pub size: Count,
    pub spelling: Spelling,
    /// It is known to be a map, and not a struct with a map flattened into it.
    pub is_plain_map: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Property {
    pub name: String,
    pub shape: Shape,
    pub required: bool,
    /// The properties that must come with this one: the rest of a flattened `Option`.
    pub needs: Vec<String>,
    /// serde misses this one, and swallows the error, when its flattened `Option` is absent.
    pub leads_group: bool,
    /// It is required only because serde's default for it may break its limits.
    pub has_bad_default: bool,
    pub aliases: Vec<String>,
    /// The key is the name of an enum's variant.
    pub is_variant: bool,
}

pub type TypeId = usize;

/// The named types of a toolset. Each is read once, however many tools use it.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Types(pub Vec<NamedType>);

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct NamedType {
    /// Without the number that schemars gives the second `Item` of a schema.
    pub name: String,
    /// For a derived schema, the type's path.
    pub id: String,
    pub shape: Shape,
}

impl Index<TypeId> for Types {
    type Output = NamedType;

    fn index(&self, id: TypeId) -> &NamedType {
        &self.0[id]
    }
}

impl Types {
    pub fn resolve<'a>(&'a self, mut shape: &'a Shape) -> &'a Shape {
        while let Kind::Named(id) = shape.kind {
            shape = &self[id].shape;
        }
        shape
    }

    /// What a value may have to fit, through names and nested unions.
    pub fn alternatives<'a>(&'a self, shape: &'a Shape) -> Vec<&'a Shape> {
        self.alternatives_and_names(shape).0
    }

    /// Also gives the names on the way.
    pub(super) fn alternatives_and_names<'a>(
        &'a self,
        shape: &'a Shape,
    ) -> (Vec<&'a Shape>, Vec<TypeId>) {
        let (mut found, mut seen, mut pending) = (Vec::new(), Vec::new(), vec![shape]);
        while let Some(shape) = pending.pop() {
            match &shape.kind {
                Kind::Named(id) if seen.contains(id) => {}
                Kind::Named(id) => {
                    seen.push(*id);
                    pending.push(&self[*id].shape);
                }
                Kind::Union(_, branches) => pending.extend(branches.iter().rev()),
                Kind::Never => {}
                _ => found.push(shape),
            }
        }
        (found, seen)
    }

    /// Visits each shape that `root` leads to, a named one once, with a path such as `items[].qty`.
    pub fn walk<'a>(&'a self, root: &'a Shape, mut visit: impl FnMut(&str, &'a Shape)) {
        let mut seen = vec![false; self.0.len()];
        let mut pending = vec![(String::new(), root)];
        while let Some((path, shape)) = pending.pop() {
            visit(path.strip_prefix('.').unwrap_or(&path), shape);
            let children = shape.steps().into_iter().rev();
            pending.extend(children.map(|(step, child)| (format!("{path}{step}"), child)));
            let unseen = shape.as_named().filter(|&id| !replace(&mut seen[id], true));
            pending.extend(unseen.map(|id| (path, &self[id].shape)));
        }
    }

    /// The same shapes as [`Self::walk`], without the cost of their paths.
    pub fn shapes<'a>(&'a self, root: &'a Shape) -> impl Iterator<Item = &'a Shape> {
        let (mut seen, mut pending) = (vec![false; self.0.len()], vec![root]);
        std::iter::from_fn(move || {
            let shape = pending.pop()?;
            let first = pending.len();
            shape.for_each_child(&mut |child| pending.push(child));
            pending[first..].reverse();
            if let Kind::Named(id) = shape.kind
                && !replace(&mut seen[id], true)
            {
                pending.push(&self[id].shape);
            }
            Some(shape)
        })
    }

    /// The named types that `root` leads to, in the order in which they are met.
    pub fn used_by(&self, root: &Shape) -> Vec<TypeId> {
        // It runs several times for each tool, so it keeps only names, unlike `shapes`.
        let (mut used, mut seen) = (Vec::new(), vec![false; self.0.len()]);
        let mut pending = Vec::from_iter(root.names().into_iter().rev());
        while let Some(id) = pending.pop() {
            if !replace(&mut seen[id], true) {
                used.push(id);
                let first = pending.len();
                self[id].shape.for_each_name(&mut |inner| pending.push(inner));
                pending[first..].reverse();
            }
        }
        used
    }
}

impl From<Kind> for Shape {
    fn from(kind: Kind) -> Self {
        Self { kind, annotations: Annotations::default() }
    }
}

impl Kind {
    pub(super) fn number(width: Width, limits: Bounds) -> Self {
        Self::Number(Box::new(Number { width, limits }))
    }

    /// Any value, with a branch for each of JSON's types.
    pub(super) fn each_type(object: Object, array: Array) -> Self {
        let [text, number] =
            [Self::Text(Box::default()), Self::number(Width::F64, Bounds::default())];
        let [object, array] = [Self::Object(Box::new(object)), Self::Array(Box::new(array))];
        let kinds = [text, number, Self::Boolean, object, array, Self::Null];
        Self::Union(Style::Choice, kinds.map(Shape::from).into())
    }

    /// Whether it takes a value that is no array or object. It is neither a union nor a name.
    pub fn admits(&self, scalar: &Value) -> bool {
        match (self, scalar) {
            (Self::Any, _) | (Self::Null, Value::Null) | (Self::Boolean, Value::Bool(_)) => true,
            (Self::Text(text), Value::String(value)) => text.admits(value),
            (Self::Number(number), _) => scalar.as_f64().is_some_and(|value| {
                number.bounds().rule().admits(value)
                    && (!number.is_integer() || value.fract() == 0.0)
            }),
            (Self::Literals(values), Value::Number(it)) => {
                values.iter().any(|other| other.as_f64() == it.as_f64())
            }
            (Self::Literals(values), _) => values.contains(scalar),
            _ => false,
        }
    }
}

impl Shape {
    pub fn object(object: Object) -> Self {
        Kind::Object(Box::new(object)).into()
    }

    /// The simplest shape that allows what the branches do. Where serde tries them in turn, each
    /// stays, since the call path counts the attempts.
    pub fn union(style: Style, written: Vec<Self>) -> Self {
        if matches!(style, Style::Untagged | Style::Flattened) && written.len() > 1 {
            return Kind::Union(style, written).into();
        }
        let mut branches = Vec::new();
        for branch in written {
            let is_bare = branch.annotations == Annotations::default();
            match branch.kind {
                Kind::Never => {}
                Kind::Union(own, inner) if own == style && is_bare => {
                    extend_distinct(&mut branches, inner);
                }
                _ => extend_distinct(&mut branches, [branch]),
            }
        }
        match branches.len() {
            0 => Kind::Never.into(),
            1 => branches.remove(0),
            _ => Kind::Union(style, branches).into(),
        }
    }

    /// The variants of a tagged enum. One that is a single key with data is tagged by that key.
    pub(super) fn tagged(mut variants: Vec<Self>) -> Self {
        for variant in &mut variants {
            if let Kind::Object(object) = &mut variant.kind
                && object.tags().next().is_none()
                && let [only] = &mut object.properties[..]
            {
                only.is_variant = only.required;
            }
        }
        Self::union(Style::Tagged, variants)
    }

    /// Adds the annotations of a use of this shape, which win over its own. Both descriptions stay.
    pub fn annotated(mut self, outer: Annotations) -> Self {
        let own = replace(&mut self.annotations, outer);
        let outer = &mut self.annotations;
        own.description.iter().for_each(|line| outer.describe(line));
        outer.title = outer.title.take().or(own.title);
        outer.default = outer.default.take().or(own.default);
        outer.header = outer.header.take().or(own.header);
        outer.variant = outer.variant.take().or(own.variant);
        outer.deprecated |= own.deprecated;
        outer.keep_null |= own.keep_null;
        outer.reading.aliases.extend(own.reading.aliases);
        outer.reading.is_secret |= own.reading.is_secret;
        outer.reading.is_patch |= own.reading.is_patch;
        outer.reading.is_custom |= own.reading.is_custom;
        if outer.examples.is_empty() {
            outer.examples = own.examples;
        }
        self
    }

    pub fn as_object(&self) -> Option<&Object> {
        if let Kind::Object(object) = &self.kind { Some(object) } else { None }
    }

    pub fn as_named(&self) -> Option<TypeId> {
        if let Kind::Named(id) = self.kind { Some(id) } else { None }
    }

    /// Whether it is null, or an `Option`.
    pub fn has_null_branch(&self) -> bool {
        match &self.kind {
            Kind::Union(_, branches) => branches.iter().any(Self::has_null_branch),
            kind => *kind == Kind::Null,
        }
    }

    fn for_each_child<'a>(&'a self, visit: &mut dyn FnMut(&'a Self)) {
        match &self.kind {
            Kind::Union(_, branches) => branches.iter().for_each(visit),
            Kind::Array(array) => array.prefix.iter().chain(&array.items).for_each(visit),
            Kind::Object(object) => {
                object.properties.iter().for_each(|it| visit(&it.shape));
                object.entries().map(|(_, it)| it).chain(&object.keys).for_each(visit);
            }
            _ => {}
        }
    }

    /// The shapes directly inside.
    pub fn children(&self) -> Vec<&Self> {
        let mut children = Vec::new();
        self.for_each_child(&mut |child| children.push(child));
        children
    }

    /// The same, each with what it adds to a path.
    pub fn steps(&self) -> Vec<(String, &Self)> {
        let step = |at: usize| match &self.kind {
            Kind::Array(array) if at < array.prefix.len() => format!("[{at}]"),
            Kind::Array(_) => "[]".into(),
            Kind::Object(object) => {
                [".", object.properties.get(at).map_or("*", |it| &it.name)].concat()
            }
            _ => String::new(),
        };
        self.children().into_iter().enumerate().map(|(at, child)| (step(at), child)).collect()
    }

    pub fn children_mut(&mut self) -> Vec<&mut Self> {
        match &mut self.kind {
            Kind::Union(_, branches) => branches.iter_mut().collect(),
            Kind::Array(array) => array.prefix.iter_mut().chain(&mut array.items).collect(),
            Kind::Object(object) => {
                let Object { properties, patterns, others, keys, .. } = &mut **object;
                let named = properties.iter_mut().map(|it| &mut it.shape);
                let matched = patterns.iter_mut().map(|it| &mut it.1);
                named.chain(matched).chain(others).chain(keys).collect()
            }
            _ => Vec::new(),
        }
    }

    /// Changes each shape inside, innermost first, and then this one. Names are not followed.
    pub fn rewrite(&mut self, change: &mut dyn FnMut(&mut Self)) {
        self.children_mut().into_iter().for_each(|child| child.rewrite(change));
        change(self);
    }

    /// The named types that it mentions, once for each mention.
    pub fn names(&self) -> Vec<TypeId> {
        let mut names = Vec::new();
        self.for_each_name(&mut |id| names.push(id));
        names
    }

    fn for_each_name(&self, visit: &mut dyn FnMut(TypeId)) {
        match self.kind {
            Kind::Named(id) => visit(id),
            _ => self.for_each_child(&mut |child| child.for_each_name(visit)),
        }
    }
}

impl Annotations {
    /// Adds a line to the description.
    pub fn describe(&mut self, line: &str) {
        match &mut self.description {
            Some(text) if text == line => {}
            Some(text) => text.extend(["\n", line]),
            None => self.description = Some(line.to_owned()),
        }
    }
}

impl Array {
    /// `None` allows any value.
    pub fn item(&self, index: usize) -> Option<&Shape> {
        self.prefix.get(index).or(self.items.as_ref())
    }
}

impl Object {
    pub fn property(&self, name: &str) -> Option<&Property> {
        self.properties.iter().find(|property| property.name == name)
    }

    pub fn requires(&self, name: &str) -> bool {
        self.property(name).is_some_and(|property| property.required)
    }

    pub fn is_closed(&self) -> bool {
        self.others.as_ref().is_some_and(|others| others.kind == Kind::Never)
    }

    /// The values of the keys that it takes without naming them, each with its keys' pattern.
    pub fn entries(&self) -> impl Iterator<Item = (Option<&str>, &Shape)> {
        let patterns = self.patterns.iter().map(|(pattern, value)| (Some(&**pattern), value));
        patterns.chain(self.others.iter().filter(|_| !self.is_closed()).map(|value| (None, value)))
    }

    pub fn is_map(&self) -> bool {
        self.entries().next().is_some()
    }

    /// The required properties that have just one value.
    pub fn tags(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.properties.iter().filter_map(|it| match &it.shape.kind {
            Kind::Literals(values) if it.required && values.len() == 1 => {
                Some((&*it.name, &values[0]))
            }
            _ => None,
        })
    }
}

impl Property {
    pub fn new(name: &str, shape: Shape, required: bool) -> Self {
        Self { name: name.to_owned(), shape, required, ..Self::default() }
    }
}

/// Appends the items that `list` lacks.
pub(super) fn extend_distinct<T: PartialEq>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) {
    for item in items {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}
