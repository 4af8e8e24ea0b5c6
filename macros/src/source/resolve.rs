//! Finds the items that a path means.
//!
//! It follows `use` and `type`, and among namesakes takes the nearest. That is less than rustc
//! knows, so the runtime matches what is found here with each schema's own path and keys.

use syn::{GenericArgument, Generics, ItemType, ItemUse, PathArguments, Type, UseTree};

use super::{ItemId, ScopeId, Source};

/// Aliases and imports are followed this far, in case they form a cycle.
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
            Ty { name, arguments, items: Vec::new() }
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
            _ => return Ty::default(),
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
        (found.name, found.items) =
            self.find(&words(path), scope, &["struct", "enum", "type"], DEEPEST);
        let alias = found.items.first().filter(|&&item| self.items[item].keyword == "type");
        match alias.map(|&item| (item, self.parse::<ItemType>(item))) {
            Some((item, Some(alias))) => self.resolve_within(
                &alias.ty,
                self.scope_of(item),
                &found.bind(&alias.generics),
                depth - 1,
            ),
            _ => found,
        }
    }

    /// The function or constant at a path, unless it has one for each of several `cfg`s.
    pub(crate) fn value(&mut self, path: &syn::Path, scope: ScopeId) -> Option<ItemId> {
        let (_, items) = self.find(&words(path), scope, &["fn", "const"], DEEPEST);
        items.first().copied().filter(|_| items.len() == 1)
    }

    /// The function in `impl Default for` a type.
    pub(crate) fn default_of(&self, name: &str, item: ItemId) -> Option<ItemId> {
        let impls = self.named.get(&format!("Default {name}"))?;
        impls
            .iter()
            .copied()
            .find(|&it| self.is_same_module(self.scope_of(it), self.scope_of(item)))
    }

    /// Also gives the item's own name, which an import may have changed.
    fn find(
        &mut self,
        path: &[String],
        scope: ScopeId,
        keywords: &[&str],
        depth: usize,
    ) -> (String, Vec<ItemId>) {
        let [qualifiers @ .., name] = path else { return Default::default() };
        let nothing = (name.clone(), Vec::new());
        if depth == 0
            || BUILT_IN.split(' ').any(|it| it == name)
            || matches!(&*path[0], "std" | "core" | "alloc")
        {
            return nothing;
        }
        self.own_crate();
        let chain = self.chain(scope);
        let is_local = |item: &ItemId| qualifiers.is_empty() && self.scope_of(*item) == scope;
        if !self.declarations(name, chain[0], keywords).iter().any(is_local)
            && let Some((imported, from)) =
                self.import(&path[0], |it| self.is_same_module(it, scope))
            && imported != path[..1]
        {
            return self.find(&[&imported, &path[1..]].concat(), from, keywords, depth - 1);
        }
        let is_own = |word: &str| {
            matches!(word, "crate" | "self" | "super") || self.has_module(word, chain[0])
        };
        let root = if qualifiers.is_empty() || is_own(&path[0]) {
            Some(chain[0])
        } else {
            self.root_named(&path[0])
        };
        let Some(root) = root else { return nothing };

        let nearness = |&item: &ItemId| {
            let modules: Vec<&str> = self.modules(self.scope_of(item)).map(|it| it.0).collect();
            let named = qualifiers.iter().filter(|it| modules.contains(&it.as_str())).count();
            let own = self.chain(self.scope_of(item));
            let from = &chain[..chain.len()
                - qualifiers.iter().filter(|it| *it == "super").count().min(chain.len())];
            let shared = own
                .iter()
                .zip(from)
                .take_while(|(own, from)| own == from && path[0] != "crate")
                .count();
            (named, shared, std::cmp::Reverse(own.len()))
        };
        let mut items = self.declarations(name, root, keywords);
        let nearest = items.iter().map(nearness).max();
        items.retain(|item| Some(nearness(item)) == nearest);
        if !items.is_empty() {
            return (name.clone(), items);
        }
        // It came through a re-export, or through a glob from another crate.
        let in_root = |it| self.chain(it)[0] == root;
        let mut ways =
            Vec::from_iter(self.import(name, in_root).filter(|(imported, _)| imported != path));
        ways.extend(
            self.imports(in_root, "*")
                .into_iter()
                .filter(|it| it.0.len() > 1 && !self.has_module(&it.0[0], root)),
        );
        for (mut imported, from) in
            ways.into_iter().filter(|it| !matches!(&*it.0[0], "crate" | "self" | "super"))
        {
            imported.iter_mut().filter(|it| *it == "*").for_each(|it| it.clone_from(name));
            let found = self.find(&imported, from, keywords, depth.min(3) - 1);
            if !found.1.is_empty() {
                return found;
            }
        }
        nothing
    }

    fn declarations(&self, name: &str, root: ScopeId, keywords: &[&str]) -> Vec<ItemId> {
        let is_wanted = |&item: &ItemId| {
            let chain = self.chain(self.scope_of(item));
            // A `type` in a block is an associated one.
            let is_associated = self.items[item].keyword == "type"
                && matches!(self.scopes[chain[chain.len() - 1]].kind, super::ScopeKind::Block);
            keywords.contains(&self.items[item].keyword) && chain[0] == root && !is_associated
        };
        self.named.get(name).into_iter().flatten().copied().filter(is_wanted).collect()
    }

    fn has_module(&self, name: &str, root: ScopeId) -> bool {
        self.modules_named
            .get(name)
            .is_some_and(|scopes| scopes.iter().any(|&it| self.chain(it)[0] == root))
    }

    /// Whether `outer` encloses `scope` with no module between.
    fn is_same_module(&self, outer: ScopeId, scope: ScopeId) -> bool {
        self.chain(scope).contains(&outer)
            && self.modules(outer).count() == self.modules(scope).count()
    }

    fn import(
        &self,
        name: &str,
        is_in_reach: impl Fn(ScopeId) -> bool,
    ) -> Option<(Vec<String>, ScopeId)> {
        self.imports(is_in_reach, name).pop()
    }

    /// The paths that are imported under a name, which is `*` for a glob.
    fn imports(
        &self,
        is_in_reach: impl Fn(ScopeId) -> bool,
        name: &str,
    ) -> Vec<(Vec<String>, ScopeId)> {
        let mut found = Vec::new();
        for &item in self.named.get("").into_iter().flatten() {
            let super::Item { file, start, scope, .. } = &self.items[item];
            let mentions_it =
                file[*start..].split(';').next().is_some_and(|text| text.contains(name));
            if mentions_it
                && is_in_reach(*scope)
                && let Some(import) = self.parse::<ItemUse>(item)
            {
                found
                    .extend(paths_named(&import.tree, name).into_iter().map(|path| (path, *scope)));
            }
        }
        found
    }
}

fn words(path: &syn::Path) -> Vec<String> {
    path.segments.iter().map(|it| syn::ext::IdentExt::unraw(&it.ident).to_string()).collect()
}

fn paths_named(tree: &UseTree, name: &str) -> Vec<Vec<String>> {
    match tree {
        UseTree::Path(outer) => {
            let inner = paths_named(&outer.tree, name).into_iter();
            inner.map(|rest| [vec![outer.ident.to_string()], rest].concat()).collect()
        }
        UseTree::Group(group) => group.items.iter().flat_map(|it| paths_named(it, name)).collect(),
        UseTree::Name(leaf) if leaf.ident == name => vec![vec![name.to_owned()]],
        UseTree::Rename(leaf) if leaf.rename == name => vec![vec![leaf.ident.to_string()]],
        UseTree::Glob(_) if name == "*" => vec![vec![name.to_owned()]],
        _ => Vec::new(),
    }
}
