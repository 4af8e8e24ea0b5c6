//! Finds the types and values that the source names.

use syn::{DeriveInput, GenericArgument, Generics, ItemType, PathArguments, Type};

use super::{ItemId, ScopeId, ScopeKind, Source};

/// Aliases are followed this far, in case they form a cycle.
const DEEPEST: usize = 16;

/// These are not looked up.
const BUILT_IN: &str = "bool char str String Option Vec Box \
    u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64";

/// A type with its aliases expanded.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Ty {
    /// The last word of its path. A tuple's is "(", and a slice's or an array's "[".
    pub name: String,
    pub arguments: Vec<Ty>,
    /// Its declarations: none if they were not found, and several under different `cfg`s.
    pub items: Vec<ItemId>,
    /// It may be any type, and not only one from a crate that has no schemas.
    pub is_unknown: bool,
    /// What an alias stands for under other `cfg`s.
    pub namesakes: Vec<Ty>,
}

impl Ty {
    pub(crate) fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    /// Whether it is the library's type of this name, and not one of the author's.
    pub(crate) fn is(&self, name: &str) -> bool {
        self.items.is_empty() && self.name == name
    }

    pub(crate) fn has_built_in_name(&self) -> bool {
        BUILT_IN.split(' ').any(|it| self.is(it))
    }

    pub(crate) fn is_built_in(&self) -> bool {
        self.has_built_in_name() && self.arguments.iter().all(Self::is_built_in)
    }

    /// Pairs each parameter of its declaration with its argument.
    pub(crate) fn bind(&self, generics: &Generics) -> Vec<(String, Self)> {
        let arguments = self.arguments.iter().cloned().chain(std::iter::repeat(Self::default()));
        generics.type_params().map(|it| it.ident.to_string()).zip(arguments).collect()
    }
}

impl Source {
    pub(crate) fn resolve(&mut self, ty: &Type, scope: ScopeId, bound: &[(String, Ty)]) -> Ty {
        self.resolve_within(ty, scope, bound, DEEPEST)
    }

    fn resolve_within(
        &mut self,
        ty: &Type,
        scope: ScopeId,
        bound: &[(String, Ty)],
        depth: usize,
    ) -> Ty {
        let mut each = |name: &str, types: Vec<&Type>| {
            let arguments =
                types.into_iter().map(|it| self.resolve_within(it, scope, bound, depth));
            Ty { arguments: arguments.collect(), ..Ty::named(name) }
        };
        let path = match ty {
            Type::Path(path) if depth > 0 && path.qself.is_none() => &path.path,
            Type::Group(syn::TypeGroup { elem, .. })
            | Type::Paren(syn::TypeParen { elem, .. })
            | Type::Reference(syn::TypeReference { elem, .. }) => {
                return self.resolve_within(elem, scope, bound, depth);
            }
            Type::Slice(syn::TypeSlice { elem, .. }) | Type::Array(syn::TypeArray { elem, .. }) => {
                return each("[", vec![elem]);
            }
            Type::Tuple(tuple) => return each("(", tuple.elems.iter().collect()),
            _ => return Ty { is_unknown: true, ..Ty::default() },
        };
        if let Some((_, argument)) = bound.iter().find(|(name, _)| path.is_ident(name)) {
            return argument.clone();
        }
        let arguments = path.segments.last().into_iter().filter_map(|last| match &last.arguments {
            PathArguments::AngleBracketed(list) => Some(&list.args),
            _ => None,
        });
        let types = arguments
            .flatten()
            .filter_map(|it| if let GenericArgument::Type(ty) = it { Some(ty) } else { None });
        let path = words(path);
        let mut found = each(&path[path.len() - 1], types.collect());
        // With no argument, it is the author's own: a bounding box, or an option in a poll.
        let is_own = found.arguments.is_empty() && matches!(&*found.name, "Box" | "Option" | "Vec");
        if is_own || !found.has_built_in_name() {
            let meaning = self.find(&path, scope, &["struct", "enum", "type"]);
            found.is_unknown = meaning.is_empty();
            found.items = meaning.items;
            found.name = meaning.name.unwrap_or(found.name);
        }
        let mut meanings =
            found.items.iter().map(|&item| self.declared_as(item, &found, depth - 1));
        let Some(mut first) = meanings.next() else { return found };
        let others = Vec::from_iter(meanings.filter(|it| *it != first));
        first.namesakes.extend(others);
        first
    }

    /// What a type is under one of its declarations, with the arguments that it leaves to defaults.
    fn declared_as(&mut self, item: ItemId, ty: &Ty, depth: usize) -> Ty {
        let (mut ty, home, keyword) = (ty.clone(), self.scope_of(item), self.items[item].keyword);
        let is_generic = || self.tokens(item).skip_while(|&it| it != keyword).nth(2) == Some("<");
        let (generics, aliased) = match keyword {
            "type" => self.parse(item).map(|it: ItemType| (it.generics, Some(it.ty))),
            _ if is_generic() => self.parse(item).map(|it: DeriveInput| (it.generics, None)),
            _ => None,
        }
        .unwrap_or_default();
        for parameter in generics.type_params().skip(ty.arguments.len()) {
            let Some((_, default)) = &parameter.default else { break };
            ty.arguments.push(self.resolve_within(default, home, &ty.bind(&generics), depth));
        }
        match aliased {
            Some(aliased) => self.resolve_within(&aliased, home, &ty.bind(&generics), depth),
            None => ty,
        }
    }

    /// The function or constant at a path, unless it has one for each of several `cfg`s.
    pub(crate) fn value(&mut self, path: &syn::Path, scope: ScopeId) -> Option<ItemId> {
        let items = match &words(path)[..] {
            [.., owner, name] if owner.starts_with(char::is_uppercase) => {
                self.associated(owner, name, scope)
            }
            path => self.find(path, scope, &["fn", "const"]).items,
        };
        items.first().copied().filter(|_| items.len() == 1)
    }

    /// The items of this name in the `impl`s of a type, or in those of them that are nearest.
    pub(crate) fn associated(&self, owner: &str, name: &str, near: ScopeId) -> Vec<ItemId> {
        // In a type's own attributes, no `impl` says which type `Self` is.
        let owner = match owner {
            "Self" => self.chain(near).into_iter().rev().find_map(|it| self.implemented(it)),
            owner => Some(owner),
        };
        let is_its = |item: &ItemId| {
            let implemented = self.implemented(self.scope_of(*item));
            implemented.is_some_and(|it| owner.is_none_or(|owner| owner == it))
        };
        let mut items: Vec<_> = self.items_named(name).filter(is_its).collect();
        let nearest = items.iter().map(|&item| self.nearness(item, near)).max();
        items.retain(|&item| Some(self.nearness(item, near)) == nearest);
        items
    }

    /// The type, if the scope is an `impl`.
    pub(super) fn implemented(&self, scope: ScopeId) -> Option<&str> {
        if let ScopeKind::Impl(name) = &self.scopes[scope].kind { Some(name) } else { None }
    }

    /// The types that a function names.
    pub(crate) fn types_in(&mut self, function: ItemId) -> Vec<Ty> {
        let words = self.tokens(function).filter(|it| it.starts_with(char::is_uppercase));
        let types: Vec<Type> = words.filter_map(|it| syn::parse_str(it).ok()).collect();
        let found = types.iter().map(|ty| self.resolve(ty, self.scope_of(function), &[]));
        found.filter(|ty| !ty.items.is_empty()).collect()
    }
}

fn words(path: &syn::Path) -> Vec<String> {
    path.segments.iter().map(|it| syn::ext::IdentExt::unraw(&it.ident).to_string()).collect()
}
