//! Follows a path through modules, imports and globs.
//!
//! It heeds neither privacy nor `cfg`, so it may find more than rustc does. The runtime matches what
//! is found here with each schema's own path and keys.

use std::collections::HashMap;
use std::iter::repeat;

use syn::ext::IdentExt;
use syn::{ItemUse, UseTree};

use super::{ItemId, ScopeId, ScopeKind, Source};

/// A name and the path that a `use` gives it. A glob is `*`, with its module's path.
pub(super) type Import = (String, Vec<String>);

#[derive(Clone, Default)]
pub(super) struct Meaning {
    /// The item's own name, which an import may have changed. `None` if nothing was found.
    pub name: Option<String>,
    pub items: Vec<ItemId>,
    modules: Vec<ScopeId>,
}

impl Meaning {
    pub fn is_empty(&self) -> bool {
        self.name.is_none()
    }

    fn add(&mut self, other: Self) {
        self.name = self.name.take().or(other.name);
        self.items.extend(other.items);
        self.items.sort_unstable();
        self.items.dedup();
        self.modules.extend(other.modules);
    }
}

/// One path's search. Globs form cycles, so each name is looked for once in each scope.
struct Search<'s> {
    source: &'s mut Source,
    keywords: &'s [&'s str],
    seen: HashMap<(ScopeId, String, bool), Meaning>,
}

impl Source {
    pub(super) fn find(&mut self, path: &[String], scope: ScopeId, keywords: &[&str]) -> Meaning {
        self.own_crate();
        let mut found =
            Search { source: self, keywords, seen: HashMap::new() }.path(path, scope, false);
        // What a macro made of its arguments is more exact than they are.
        if found.items.iter().any(|&item| !self.is_in_macro(item)) {
            found.items.retain(|&item| !self.is_in_macro(item));
        }
        found
    }

    /// Whether the last word of `path` is known only through a `use` that names it.
    pub(crate) fn is_imported_alone(&mut self, path: &[String], scope: ScopeId) -> bool {
        let [qualifiers @ .., name] = path else { return false };
        // The braces around a toolset's list are no block of Rust.
        let is_block = matches!(self.scopes[scope].kind, ScopeKind::Block);
        let around = self.scopes[scope].parent.filter(|&it| is_block && self.is_macro(it));
        let home = self.home(around.unwrap_or(scope));
        let mut search = Search { source: self, keywords: &["fn"], seen: HashMap::new() };
        let owners = if qualifiers.is_empty() {
            vec![home]
        } else {
            search.path(qualifiers, scope, true).modules
        };
        let [owner] = owners[..] else { return false };
        let in_glob = |(glob, _): (Vec<String>, _)| [glob, vec![name.clone()]].concat();
        let mut globbed = search.source.imports(owner, "*").into_iter().map(in_glob);
        search.declared(owner, name, false).is_empty()
            && !search.source.imports(owner, name).is_empty()
            && globbed.all(|path| search.path(&path, owner, false).items.is_empty())
    }

    /// The module or block whose names are those of `scope`.
    pub(super) fn home(&self, scope: ScopeId) -> ScopeId {
        let parent = self.scopes[scope].parent.filter(|_| self.is_macro(scope));
        parent.map_or(scope, |parent| self.home(parent))
    }

    /// The paths that are imported under a name, each with its `use`.
    fn imports(&mut self, home: ScopeId, name: &str) -> Vec<(Vec<String>, ItemId)> {
        if !self.imports.contains_key(&home) {
            let own = self.items_named("").filter(|&item| self.home(self.scope_of(item)) == home);
            let trees = own.filter_map(|item| Some((self.parse::<ItemUse>(item)?.tree, item)));
            let each = |(tree, item)| imports_in(&tree, &[]).into_iter().zip(repeat(item));
            self.imports.insert(home, trees.flat_map(each).collect());
        }
        let named = self.imports[&home].iter().filter(|(import, _)| import.0 == name);
        named.map(|((_, path), item)| (path.clone(), *item)).collect()
    }
}

impl Search<'_> {
    fn path(&mut self, path: &[String], scope: ScopeId, is_module: bool) -> Meaning {
        let [qualifiers @ .., name] = path else { return Meaning::default() };
        if qualifiers.is_empty() {
            return self.first_word(name, scope, is_module);
        }
        let (outer, mut found) = (self.path(qualifiers, scope, true), Meaning::default());
        // It is in a crate that has no schemas.
        if !outer.is_empty() && outer.modules.is_empty() {
            found.name = Some(name.clone());
        }
        for module in outer.modules {
            found.add(match &**name {
                "super" => self.first_word(name, module, true),
                _ => self.member(module, name, is_module),
            });
        }
        found
    }

    fn first_word(&mut self, name: &str, scope: ScopeId, is_module: bool) -> Meaning {
        let chain = self.source.chain(scope);
        let is_module_scope =
            |it: &ScopeId| matches!(self.source.scopes[*it].kind, ScopeKind::Module(..));
        let modules: Vec<ScopeId> = chain.iter().copied().rev().filter(is_module_scope).collect();
        let module = match name {
            "crate" => modules.last().copied(),
            "self" => modules.first().copied(),
            "super" => modules.get(1).copied(),
            "std" | "core" | "alloc" => None,
            _ => {
                let blocks = chain.into_iter().rev().take_while(|it| *it != modules[0]);
                for scope in blocks.chain([modules[0]]) {
                    if self.source.implemented(scope).is_some() {
                        continue;
                    }
                    let found = self.member(scope, name, is_module);
                    if !found.is_empty() {
                        return found;
                    }
                }
                if !is_module || name.starts_with(char::is_uppercase) {
                    return Meaning::default();
                }
                match self.source.renamed_crates.get(name).cloned().as_deref() {
                    Some("self") => modules.last().copied(),
                    real => self.source.root_named(real.unwrap_or(name)),
                }
            }
        };
        Meaning { name: Some(name.to_owned()), items: Vec::new(), modules: Vec::from_iter(module) }
    }

    fn member(&mut self, scope: ScopeId, name: &str, is_module: bool) -> Meaning {
        let key = (scope, name.to_owned(), is_module);
        if let Some(known) = self.seen.get(&key) {
            return known.clone();
        }
        self.seen.insert(key.clone(), Meaning::default());
        let mut found = self.declared(scope, name, is_module);
        // What a `cfg` may remove hides nothing else of its name.
        let has_no_cfg = |it: &ScopeId| matches!(&self.source.scopes[*it].kind, ScopeKind::Module(_, cfgs) if cfgs.is_empty());
        let mut is_settled = found.modules.iter().any(has_no_cfg)
            || found.items.iter().any(|&it| !self.source.is_conditional(it));
        if !is_settled {
            for (path, item) in self.source.imports(scope, name) {
                let imported = self.path(&path, scope, is_module);
                is_settled |= !imported.is_empty() && !self.source.is_conditional(item);
                found.add(imported);
            }
        }
        if !is_settled {
            for (glob, _) in self.source.imports(scope, "*") {
                for module in self.path(&glob, scope, true).modules {
                    found.add(self.member(module, name, is_module));
                }
            }
        }
        self.seen.insert(key, found.clone());
        found
    }

    fn declared(&self, scope: ScopeId, name: &str, is_module: bool) -> Meaning {
        let Self { source, keywords, .. } = self;
        let is_here = |own: ScopeId| own == scope || source.home(own) == scope;
        let mut found = Meaning::default();
        if is_module {
            let modules = source.modules_named.get(name).into_iter().flatten().copied();
            found.modules =
                modules.filter(|&it| source.scopes[it].parent.is_some_and(is_here)).collect();
        } else {
            let items =
                source.items_named(name).filter(|&it| keywords.contains(&source.items[it].keyword));
            found.items = items.filter(|&it| is_here(source.scope_of(it))).collect();
        }
        found.name = (found.items.len() + found.modules.len() > 0).then(|| name.to_owned());
        found
    }
}

fn imports_in(tree: &UseTree, outer: &[String]) -> Vec<Import> {
    let with = |ident: &syn::Ident| {
        let word = (ident != "self" || outer.is_empty()).then(|| ident.unraw().to_string());
        [outer, word.as_slice()].concat()
    };
    match tree {
        UseTree::Path(path) => imports_in(&path.tree, &with(&path.ident)),
        UseTree::Group(group) => group.items.iter().flat_map(|it| imports_in(it, outer)).collect(),
        UseTree::Name(leaf) => {
            let path = with(&leaf.ident);
            vec![(path[path.len() - 1].clone(), path)]
        }
        UseTree::Rename(leaf) => vec![(leaf.rename.unraw().to_string(), with(&leaf.ident))],
        UseTree::Glob(_) => vec![("*".to_owned(), outer.to_vec())],
    }
}
