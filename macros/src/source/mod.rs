//! Finds the declarations of a tool's types in the source that rustc is compiling.
//!
//! A crate is read once per compilation, and only if a tool's types lead into it.

mod crates;
mod resolve;
mod scan;

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::Arc;

use proc_macro2::Span;
use syn::parse::Parse;

use self::crates::Crates;
pub(crate) use self::resolve::Ty;

pub(crate) type ItemId = usize;
pub(crate) type ScopeId = usize;

/// The attributes under which serde may swallow an error.
pub(crate) const AUDITED: [&str; 5] =
    ["untagged", "flatten", "with", "deserialize_with", "schema_with"];

#[derive(Default)]
pub(crate) struct Source {
    crates: Crates,
    /// By name, the scope of each crate that was asked for. `None` if it has no schemas.
    roots: HashMap<String, Option<ScopeId>>,
    scopes: Vec<Scope>,
    items: Vec<Item>,
    /// By name. A `use` is filed under "", and `impl Default for T` under "Default T".
    named: HashMap<String, Vec<ItemId>>,
    modules_named: HashMap<String, Vec<ScopeId>>,
    /// For each file, the scope in force from each line on.
    lines: HashMap<PathBuf, Vec<(usize, ScopeId)>>,
    /// The fields that have a `length` inside a macro, whose items may not be readable. A macro's
    /// variable is "$".
    pub(crate) limited_in_macros: BTreeSet<String>,
    /// A macro has one of [`AUDITED`], which it may add to the items that it is given.
    pub(crate) has_audited_macro: bool,
}

struct Scope {
    parent: Option<ScopeId>,
    kind: ScopeKind,
}

enum ScopeKind {
    /// Or a crate. With the text of its attributes.
    Module(String, String),
    Block,
    /// The arguments of a macro, which may put modules and derives around them.
    Macro,
}

struct Item {
    keyword: &'static str,
    scope: ScopeId,
    file: Arc<str>,
    /// Where its attributes begin.
    start: usize,
}

impl Source {
    /// `None` unless rustc is running the macro. An editor needs no schemas.
    pub(crate) fn new() -> Option<Self> {
        Some(Self { crates: Crates::from_command_line()?, ..Self::default() })
    }

    /// The scope in which a token was written.
    pub(crate) fn scope_at(&mut self, span: Span) -> ScopeId {
        let (root, span) = (self.own_crate(), span.unwrap());
        let file = span.local_file().and_then(|file| file.canonicalize().ok());
        let lines = file.and_then(|file| self.lines.get(&file)).map_or(&[][..], Vec::as_slice);
        lines[..lines.partition_point(|&(line, _)| line <= span.line())]
            .last()
            .map_or(root, |it| it.1)
    }

    fn own_crate(&mut self) -> ScopeId {
        self.root_named("crate").unwrap_or_default()
    }

    fn root_named(&mut self, name: &str) -> Option<ScopeId> {
        if let Some(&known) = self.roots.get(name) {
            return known;
        }
        let root = self.crates.find(name).map(|(name, file)| {
            let root = self.add_scope(None, ScopeKind::Module(name, String::new()));
            self.scan_file(&file, file.parent().unwrap_or(&file), root);
            root
        });
        self.roots.insert(name.to_owned(), root);
        root
    }

    fn add_scope(&mut self, parent: Option<ScopeId>, kind: ScopeKind) -> ScopeId {
        self.scopes.push(Scope { parent, kind });
        self.scopes.len() - 1
    }

    /// From the crate inwards.
    fn chain(&self, scope: ScopeId) -> Vec<ScopeId> {
        let mut chain: Vec<_> =
            std::iter::successors(Some(scope), |&it| self.scopes[it].parent).collect();
        chain.reverse();
        chain
    }

    fn modules(&self, scope: ScopeId) -> impl Iterator<Item = (&str, &str)> {
        self.chain(scope).into_iter().filter_map(|it| match &self.scopes[it].kind {
            ScopeKind::Module(name, attributes) => Some((&**name, &**attributes)),
            _ => None,
        })
    }

    pub(crate) fn scope_of(&self, item: ItemId) -> ScopeId {
        self.items[item].scope
    }

    pub(crate) fn is_in_macro(&self, item: ItemId) -> bool {
        self.is_macro_scope(self.scope_of(item))
    }

    fn is_macro_scope(&self, scope: ScopeId) -> bool {
        self.chain(scope).iter().any(|&it| matches!(self.scopes[it].kind, ScopeKind::Macro))
    }

    pub(crate) fn is_in_own_crate(&self, scope: ScopeId) -> bool {
        self.chain(scope)[0] == 0
    }

    /// As `module_path!()` gives it, but cut short with a `*` where a macro may add to it.
    pub(crate) fn module_path(&self, item: ItemId) -> String {
        let chain = self.chain(self.scope_of(item));
        let end = chain.iter().position(|&it| matches!(self.scopes[it].kind, ScopeKind::Macro));
        let names = self.modules(chain[end.unwrap_or(chain.len()) - 1]).map(|(name, _)| name);
        names.chain(end.map(|_| "*")).collect::<Vec<_>>().join("::")
    }

    /// The item with the attributes of the modules around it. `None` if it has a macro's `$name`s.
    pub(crate) fn parse<T: Parse>(&self, item: ItemId) -> Option<T> {
        let Item { keyword, scope, file, start } = &self.items[item];
        let text = scan::item_text(&file[*start..], keyword)?;
        let outer: String = self.modules(*scope).map(|(_, attributes)| attributes).collect();
        syn::parse_str(&(outer + text)).ok()
    }
}
