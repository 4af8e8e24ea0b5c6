//! Finds the types and values that the source names.

use syn::{DeriveInput, GenericArgument, GenericParam, Generics, ItemType, PathArguments, Type};

use super::{ItemId, ScopeId, ScopeKind, Source, macro_rules};

/// Aliases are followed this far, in case they form a cycle.
const DEEPEST: usize = 16;

/// These are looked up only if there is a sign that one is not the library's.
const BUILT_IN: &str = "bool char str String Option Vec Box \
    u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize f32 f64";

/// A type with its aliases expanded.
#[derive(Clone, Default, Hash, PartialEq)]
pub(crate) struct Ty {
    /// The last word of its path. A tuple's is "(", and a slice's or an array's "[".
    pub name: String,
    /// A constant among them stands as a `usize`.
    pub arguments: Vec<Ty>,
    /// Its declarations: none if they were not found, and several under different `cfg`s.
    pub items: Vec<ItemId>,
    /// It may be any type, and not only one from a crate that has no schemas.
    pub is_unknown: bool,
    /// What an alias stands for under other `cfg`s.
    pub namesakes: Vec<Ty>,
    /// The predicates under which an alias with namesakes stands for this, in the tool's own crate.
    pub cfgs: Vec<String>,
}

impl Ty {
    pub(crate) fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    fn unknown() -> Self {
        Self { is_unknown: true, ..Self::default() }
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
        parameters(generics).map(|(name, _)| name.to_string()).zip(arguments).collect()
    }
}

/// Without the lifetimes. A type may have a default.
fn parameters(generics: &Generics) -> impl Iterator<Item = (&syn::Ident, Option<&Type>)> {
    generics.params.iter().filter_map(|parameter| match parameter {
        GenericParam::Type(it) => Some((&it.ident, it.default.as_ref().map(|it| &it.1))),
        GenericParam::Const(it) => Some((&it.ident, None)),
        GenericParam::Lifetime(_) => None,
    })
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
        let (owner, path) = match ty {
            Type::Path(it) if depth > 0 => (it.qself.as_ref(), &it.path),
            Type::Macro(syn::TypeMacro { mac, .. }) if depth > 0 => {
                let rules = self.rules(&words(&mac.path).pop().unwrap_or_default(), scope);
                let text = macro_rules::expand(rules, &mac.tokens.to_string()).unwrap_or_default();
                let Ok(ty) = syn::parse_str(&text) else { return Ty::unknown() };
                return self.resolve_within(&ty, scope, bound, depth - 1);
            }
            Type::Group(syn::TypeGroup { elem, .. })
            | Type::Paren(syn::TypeParen { elem, .. })
            | Type::Reference(syn::TypeReference { elem, .. }) => {
                return self.resolve_within(elem, scope, bound, depth);
            }
            Type::Slice(syn::TypeSlice { elem, .. }) | Type::Array(syn::TypeArray { elem, .. }) => {
                return each("[", vec![elem]);
            }
            Type::Tuple(tuple) => return each("(", tuple.elems.iter().collect()),
            _ => return Ty::unknown(),
        };
        let arguments = path.segments.last().into_iter().filter_map(|last| match &last.arguments {
            PathArguments::AngleBracketed(list) => Some(&list.args),
            _ => None,
        });
        let constant = syn::parse_quote!(usize);
        let types = arguments.flatten().filter_map(|argument| match argument {
            GenericArgument::Type(ty) => Some(ty),
            GenericArgument::Const(_) => Some(&constant),
            _ => None,
        });
        let path = words(path);
        let mut found = each(&path[path.len() - 1], types.collect());
        let is_qualified = owner.is_some();
        let owner = owner.map(|it| self.resolve_within(&it.ty, scope, bound, depth));
        let argument = bound.iter().find(|it| it.0 == path[0]).map(|it| &it.1);
        if let Some(owner) = owner.as_ref().or(argument.filter(|_| path.len() > 1)) {
            // An `impl` is known only by its type's name, so this may be the wrong one.
            found.items = self.associated(&owner.name, &found.name, scope);
            // One for every type is mostly written for `T`.
            if found.items.is_empty() && !owner.name.is_empty() {
                found.items = self.associated("T", &found.name, scope);
            }
            if let ([.., named, _], true) = (&path[..], is_qualified) {
                found.items.retain(|&it| self.is_of_trait(it, named));
            }
            if found.items.is_empty() {
                found.name.clear();
            }
            return Ty { is_unknown: true, ..self.expanded(found, depth / 2) };
        }
        if let Some(argument) = argument {
            return argument.clone();
        }
        // The author may have a bounding `Box`, or an `Option` in a poll.
        let usual_count = usize::from(matches!(&*found.name, "Box" | "Option" | "Vec"));
        if !found.has_built_in_name()
            || found.arguments.len() != usual_count
            || path.len() > 1
            || self.items_named(&found.name).next().is_some()
        {
            let meaning = self.find(&path, scope, &["struct", "enum", "type"]);
            found.is_unknown = meaning.is_empty();
            found.items = meaning.items;
            found.name = meaning.name.unwrap_or(found.name);
        }
        self.expanded(found, depth - 1)
    }

    fn expanded(&mut self, found: Ty, depth: usize) -> Ty {
        let mut meanings = found.items.iter().map(|&item| self.declared_as(item, &found, depth));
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
            "type" => self.parse(item).map(|it: ItemType| (it.generics, Some((it.ty, it.attrs)))),
            _ if is_generic() => self.parse(item).map(|it: DeriveInput| (it.generics, None)),
            _ => None,
        }
        .unwrap_or_default();
        for (_, default) in parameters(&generics).skip(ty.arguments.len()) {
            let bound = ty.bind(&generics);
            let default = default.map(|it| self.resolve_within(it, home, &bound, depth));
            ty.arguments.push(default.unwrap_or_else(|| Ty::named("usize")));
        }
        let Some((aliased, attributes)) = aliased else { return ty };
        let mut meaning = self.resolve_within(&aliased, home, &ty.bind(&generics), depth);
        if ty.items.len() > 1 && self.is_in_own_crate(home) {
            let lists = attributes.iter().filter_map(|it| it.meta.require_list().ok());
            let cfgs = lists.filter(|it| it.path.is_ident("cfg"));
            meaning.cfgs.extend(cfgs.map(|it| it.tokens.to_string()));
        }
        meaning
    }

    /// The function or constant at a path, unless it has one for each of several `cfg`s.
    pub(crate) fn value(&mut self, path: &syn::Path, scope: ScopeId) -> Option<ItemId> {
        let items = match &words(path)[..] {
            path @ [.., owner, name] if owner.starts_with(char::is_uppercase) => {
                let ty = self.find(&path[..path.len() - 1], scope, &["struct", "enum"]);
                let near = ty.items.first().map_or(scope, |&it| self.scope_of(it));
                self.associated(ty.name.as_ref().unwrap_or(owner), name, near)
            }
            path => self.find(path, scope, &["fn", "const"]).items,
        };
        items.first().copied().filter(|_| items.len() == 1)
    }

    /// The items of this name in the `impl`s of a type, or in those of them that are nearest.
    pub(crate) fn associated(&self, owner: &str, name: &str, near: ScopeId) -> Vec<ItemId> {
        let owner = match owner {
            "Self" => self.chain(near).into_iter().rev().find_map(|it| self.implemented(it)),
            owner => Some(owner),
        };
        let is_its =
            |item: &ItemId| owner.is_some() && self.implemented(self.scope_of(*item)) == owner;
        let mut items: Vec<_> = self.items_named(name).filter(is_its).collect();
        let nearest = items.iter().map(|&item| self.nearness(item, near)).max();
        items.retain(|&item| Some(self.nearness(item, near)) == nearest);
        items
    }

    /// The type, if the scope is an `impl`.
    pub(super) fn implemented(&self, scope: ScopeId) -> Option<&str> {
        if let ScopeKind::Impl(name, _) = &self.scopes[scope].kind { Some(name) } else { None }
    }

    fn is_of_trait(&self, item: ItemId, name: &str) -> bool {
        matches!(&self.scopes[self.scope_of(item)].kind, ScopeKind::Impl(_, Some(it)) if it == name)
    }

    /// The types that a function names.
    pub(crate) fn types_in(&mut self, function: ItemId) -> Vec<Ty> {
        let (mut path, mut types) = (String::new(), Vec::<Type>::new());
        for token in self.tokens(function) {
            let goes_on = token == ":" || path.ends_with("::") && token != "<";
            path.truncate(if goes_on { path.len() } else { 0 });
            path += token;
            if token.starts_with(char::is_uppercase) {
                types.extend(syn::parse_str(&path).ok());
            }
        }
        let found = types.iter().map(|ty| self.resolve(ty, self.scope_of(function), &[]));
        found.filter(|ty| !ty.items.is_empty()).collect()
    }
}

fn words(path: &syn::Path) -> Vec<String> {
    path.segments.iter().map(|it| syn::ext::IdentExt::unraw(&it.ident).to_string()).collect()
}
