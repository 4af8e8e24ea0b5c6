//! Object shapes that TypeScript has no direct way to write.

use std::collections::{BTreeMap, BTreeSet};

use webmcp_tool_core::schema::Object;

use super::syntax::{Field, Index, Type};

/// `{}` would take any value but null.
pub fn empty() -> Type {
    let index = Index { numeric: false, value: Type::NEVER };
    Type::Object { fields: Vec::new(), index: Some(Box::new(index)) }
}

pub fn build(mut fields: Vec<Field>, index: Option<Index>, object: &Object) -> Type {
    let index = index.map(|index| Box::new(covering(index, &fields)));
    let groups = groups(object);
    let mut parts: Vec<Type> = groups.iter().map(|group| group.all_or_none(&fields)).collect();
    fields.retain(|field| !groups.iter().any(|group| group.members.contains(&*field.name)));
    if !fields.is_empty() || index.is_some() {
        parts.insert(0, Type::Object { fields, index });
    }
    match parts.len() {
        0 => empty(),
        1 => parts.remove(0),
        _ => Type::Intersection(parts),
    }
}

/// An index signature also applies to the named fields, so it has to allow their types.
fn covering(index: Index, fields: &[Field]) -> Index {
    let covered = fields.iter().filter(|it| !index.numeric || it.name.parse::<f64>().is_ok());
    let types = covered.flat_map(|field| {
        [field.value.clone(), if field.optional { Type::Keyword("undefined") } else { Type::NEVER }]
    });
    Index { value: Type::any_of([index.value].into_iter().chain(types)), ..index }
}

/// A flattened `Option`: any one of `members` brings all of `required` with it.
struct Group<'a> {
    members: BTreeSet<&'a str>,
    required: BTreeSet<&'a str>,
}

fn groups(object: &Object) -> Vec<Group<'_>> {
    let needed: BTreeSet<&str> =
        object.properties.iter().flat_map(|it| &it.needs).map(|it| &**it).collect();
    let mut groups = BTreeMap::<_, BTreeSet<_>>::new();
    for property in
        object.properties.iter().filter(|it| !it.needs.is_empty() || needed.contains(&*it.name))
    {
        let key = &*property.name;
        let required = property.needs.iter().map(|it| &**it).chain(needed.get(key).copied());
        groups.entry(required.collect::<BTreeSet<_>>()).or_default().insert(key);
    }
    let groups = groups.into_iter().map(|(required, members)| Group { members, required });
    groups.filter(|group| group.members.union(&group.required).count() > 1).collect()
}

impl Group<'_> {
    fn all_or_none(&self, fields: &[Field]) -> Type {
        let (mut all, mut none) = (Vec::new(), Vec::new());
        for field in fields {
            let is_member = self.members.contains(&*field.name);
            let is_required = self.required.contains(&*field.name);
            if is_member || is_required {
                all.push(Field { optional: field.optional && !is_required, ..field.clone() });
            }
            if is_member && field.optional {
                none.push(Field::absent(&field.name));
            }
        }
        let is_forced = fields.iter().any(|it| !it.optional && self.members.contains(&*it.name));
        let choices = [Some(all), (!is_forced).then_some(none)];
        Type::any_of(
            choices.into_iter().flatten().map(|fields| Type::Object { fields, index: None }),
        )
    }
}

/// A flattened `Option` of a tagged enum leaves a variant with no tag. `tag?: never` on it keeps
/// the union discriminated, so that it narrows and refuses half a variant.
pub fn with_missing_tags(mut union: Type) -> Type {
    let Type::Union(variants) = &mut union else { return union };
    let mut objects: Vec<&mut Vec<Field>> = Vec::new();
    for variant in variants {
        match &mut variant.value {
            Type::Object { fields, index: None } => objects.push(fields),
            Type::Intersection(parts) => {
                if let Type::Object { fields, index: None } = &mut parts[0] {
                    objects.push(fields);
                }
            }
            _ => {}
        }
    }
    let mut uses = BTreeMap::<String, usize>::new();
    for field in objects.iter().flat_map(|fields| fields.iter()).filter(|field| field.is_tag()) {
        *uses.entry(field.name.clone()).or_default() += 1;
    }
    uses.retain(|_, count| *count * 2 >= objects.len());
    for fields in objects {
        for tag in uses.keys() {
            if fields.iter().all(|field| field.name != *tag) {
                fields.push(Field::absent(tag));
            }
        }
    }
    union
}
