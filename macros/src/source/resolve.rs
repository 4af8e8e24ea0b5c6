//! Finds the types and values that the source names.

use syn::{GenericArgument, Generics, ItemType, PathArguments, Type};

use super::tokens::Tokens;
use super::{ItemId, ScopeId, ScopeKind, Source};

/// Aliases are followed this far, in case they form a cycle.
const DEEPEST: usize = 16;

/// These are never looked up, so that most signatures need no source.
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
}

impl Ty {
    pub(crate) fn is_built_in(&self) -> bool {
        self.items.is_empty()
            && BUILT_IN.split(' ').any(|it| it == self.name)
            && self.arguments.iter().all(Self::is_built_in)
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
        let mut each = |name: String, types: Vec<&Type>| {
            let arguments =
                types.into_iter().map(|it| self.resolve_within(it, scope, bound, depth)).collect();
            Ty { name, arguments, ..Ty::default() }
        };
        let path = match ty {
            Type::Path(path) if depth > 0 && path.qself.is_none() => &path.path,
            Type::Group(syn::TypeGroup { elem, .. })
            | Type::Paren(syn::TypeParen { elem, .. })
            | Type::Reference(syn::TypeReference { elem, .. }) => {
                return self.resolve_within(elem, scope, bound, depth);
            }
            Type::Slice(syn::TypeSlice { elem, .. }) | Type::Array(syn::TypeArray { elem, .. }) => {
                return each("[".into(), vec![elem]);
            }
            Type::Tuple(tuple) => return each("(".into(), tuple.elems.iter().collect()),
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
        let mut found = each(String::new(), types.collect());
        let path = words(path);
        found.name.clone_from(&path[path.len() - 1]);
        if !BUILT_IN.split(' ').any(|it| it == found.name) {
            let meaning = self.find(&path, scope, &["struct", "enum", "type"]);
            found.is_unknown = meaning.is_empty();
            found.items = meaning.items;
            found.name = meaning.name.unwrap_or(found.name);
        }
        let alias = found.items.first().filter(|&&item| self.items[item].keyword == "type");
        match alias.map(|&item| (item, self.parse::<ItemType>(item))) {
            Some((item, Some(alias))) => {
                let home = self.scope_of(item);
                for parameter in alias.generics.type_params().skip(found.arguments.len()) {
                    let Some((_, default)) = &parameter.default else { break };
                    let default =
                        self.resolve_within(default, home, &found.bind(&alias.generics), depth - 1);
                    found.arguments.push(default);
                }
                self.resolve_within(&alias.ty, home, &found.bind(&alias.generics), depth - 1)
            }
            _ => found,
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
        let implemented = |scope| self.implemented(scope);
        let chain = self.chain(near);
        // In a type's own attributes, no `impl` says which type `Self` is.
        let owner = if owner == "Self" {
            chain.iter().rev().find_map(|&it| implemented(it))
        } else {
            Some(owner)
        };
        let is_its = |item: &ItemId| {
            implemented(self.scope_of(*item))
                .is_some_and(|it| owner.is_none_or(|owner| owner == it))
        };
        let nearness = |item: &ItemId| {
            self.chain(self.scope_of(*item))
                .iter()
                .zip(&chain)
                .take_while(|it| it.0 == it.1)
                .count()
        };
        let mut items: Vec<_> = self.items_named(name).filter(is_its).collect();
        let nearest = items.iter().map(nearness).max();
        items.retain(|item| Some(nearness(item)) == nearest);
        items
    }

    /// The type, if the scope is an `impl`.
    pub(super) fn implemented(&self, scope: ScopeId) -> Option<&str> {
        if let ScopeKind::Impl(name) = &self.scopes[scope].kind { Some(name) } else { None }
    }

    /// The types that a function names.
    pub(crate) fn types_in(&mut self, function: ItemId) -> Vec<Ty> {
        let text = self.text(function).unwrap_or_default();
        let words = Tokens::new(text).filter(|it| it.starts_with(char::is_uppercase));
        let types: Vec<Type> = words.filter_map(|it| syn::parse_str(it).ok()).collect();
        let found = types.iter().map(|ty| self.resolve(ty, self.scope_of(function), &[]));
        found.filter(|ty| !ty.items.is_empty()).collect()
    }
}

fn words(path: &syn::Path) -> Vec<String> {
    path.segments.iter().map(|it| syn::ext::IdentExt::unraw(&it.ident).to_string()).collect()
}
