//! Finds the declarations of a tool's types in the source that rustc is compiling.
//!
//! A crate is read once per compilation, and only if a tool's types lead into it.

mod bindgen;
mod crates;
mod macro_rules;
mod macros;
mod paths;
mod resolve;
mod scan;
mod tokens;

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use proc_macro2::Span;
use syn::parse::Parse;

use self::crates::{Crate, Crates};
use self::paths::Import;
pub(crate) use self::resolve::Ty;
use self::tokens::Tokens;

pub(crate) type ItemId = usize;
pub(crate) type ScopeId = usize;

#[derive(Default)]
pub(crate) struct Source {
    crates: Crates,
    /// By name, the scope of each crate that was asked for. `None` if it has no schemas.
    roots: HashMap<String, Option<ScopeId>>,
    /// What `extern crate` has renamed, by its new name.
    renamed_crates: HashMap<String, String>,
    /// The real names of those that are neither published nor from git.
    authors: Vec<String>,
    scopes: Vec<Scope>,
    items: Vec<Item>,
    /// By name. A `use` is filed under "".
    named: HashMap<String, Vec<ItemId>>,
    modules_named: HashMap<String, Vec<ScopeId>>,
    /// Those of each scope that has been searched.
    imports: HashMap<ScopeId, Vec<(Import, ItemId)>>,
    /// Beside the first of `items`, whether each is a type that may have omissions.
    may_omit: Vec<bool>,
    /// For each file, its text and the places where the scope changes.
    lines: HashMap<PathBuf, (Arc<str>, Vec<ScopeStart>)>,
    /// Those that have yet to be expanded.
    macro_uses: Vec<MacroUse>,
    /// The fields that have a `length` inside a macro that could not be expanded. A macro's
    /// variable is "$".
    pub(crate) limited_in_macros: BTreeSet<String>,
}

struct MacroUse {
    path: Vec<String>,
    scope: ScopeId,
    file: Arc<str>,
    /// Of its arguments.
    range: Range<usize>,
    /// The `base` and `folder` of the module that it is in.
    folders: [Arc<Path>; 2],
}

struct Scope {
    parent: Option<ScopeId>,
    kind: ScopeKind,
}

enum ScopeKind {
    /// Or a crate. With the text of its attributes.
    Module(String, String),
    Block,
    /// With the names of its type and of its trait.
    Impl(String, Option<String>),
    /// The arguments of a macro, which may put modules and derives around them.
    Macro,
}

/// A place in a file from which a scope is in force.
struct ScopeStart {
    line: usize,
    offset: usize,
    scope: ScopeId,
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
        let Some((text, starts)) = file.and_then(|file| self.lines.get(&file)) else { return root };
        let column = |at: usize| text[..at].chars().rev().take_while(|&c| c != '\n').count();
        let is_earlier = |&ScopeStart { line, offset, .. }: &ScopeStart| {
            line < span.line() || line == span.line() && column(offset) < span.column()
        };
        starts[..starts.partition_point(is_earlier)].last().map_or(root, |it| it.scope)
    }

    pub(crate) fn twins(&self) -> Vec<String> {
        self.crates.twins()
    }

    fn own_crate(&mut self) -> ScopeId {
        self.root_named("crate").unwrap_or_default()
    }

    fn root_named(&mut self, name: &str) -> Option<ScopeId> {
        if let Some(&known) = self.roots.get(name) {
            return known;
        }
        let found = self.crates.find(name);
        let root = found
            .as_ref()
            .map(|it| self.add_scope(None, ScopeKind::Module(it.name.clone(), String::new())));
        self.roots.insert(name.to_owned(), root);
        let Crate { name, root: file, is_the_authors } = found?;
        self.authors.extend(is_the_authors.then_some(name));
        self.scan_file(&file, file.parent()?, root?);
        self.expand_macros();
        root
    }

    fn items_named(&self, name: &str) -> impl Iterator<Item = ItemId> {
        self.named.get(name).into_iter().flatten().copied()
    }

    /// The types in all the source read so far that may have something that schemars drops.
    pub(crate) fn types_with_omissions(&mut self) -> impl Iterator<Item = ItemId> {
        const WORDS: &str = "length range default schemars( alias garde validate _repr Secret";
        let has_one = |text: &str| WORDS.split(' ').any(|word| text.contains(word));
        // It may have another type's id.
        let is_renamed = |text: &str| text.contains("rename ") || text.contains("rename=");
        for item in self.may_omit.len()..self.items.len() {
            let is_type = matches!(self.items[item].keyword, "struct" | "enum");
            self.may_omit
                .push(is_type && self.text(item).is_some_and(|it| has_one(it) || is_renamed(it)));
        }
        (0..self.items.len()).filter(|&item| self.may_omit[item])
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

    /// How many scopes hold both the item and `scope`.
    fn nearness(&self, item: ItemId, scope: ScopeId) -> usize {
        let pairs = self.chain(self.scope_of(item)).into_iter().zip(self.chain(scope));
        pairs.take_while(|(own, other)| own == other).count()
    }

    fn is_macro(&self, scope: ScopeId) -> bool {
        matches!(self.scopes[scope].kind, ScopeKind::Macro)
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
        self.chain(self.scope_of(item)).into_iter().any(|it| self.is_macro(it))
    }

    pub(crate) fn is_in_own_crate(&self, scope: ScopeId) -> bool {
        self.chain(scope)[0] == 0
    }

    /// The item's crate, if it is this one or one that this depends on by path.
    pub(crate) fn authors_crate(&self, item: ItemId) -> Option<&str> {
        let (name, _) = self.modules(self.scope_of(item)).next()?;
        self.authors.iter().any(|it| it == name).then_some(name)
    }

    /// As `module_path!()` gives it, but cut short with a `*` where a macro may add to it.
    pub(crate) fn module_path(&self, item: ItemId) -> String {
        let chain = self.chain(self.scope_of(item));
        let end = chain.iter().position(|&it| self.is_macro(it));
        let names = self.modules(chain[end.unwrap_or(chain.len()) - 1]).map(|(name, _)| name);
        names.chain(end.map(|_| "*")).collect::<Vec<_>>().join("::")
    }

    /// `None` if it has a macro's `$name`s.
    fn text(&self, item: ItemId) -> Option<&str> {
        let Item { keyword, file, start, .. } = &self.items[item];
        scan::item_text(&file[*start..], keyword)
    }

    /// Looking at these is far quicker than parsing the item.
    pub(crate) fn tokens(&self, item: ItemId) -> impl Iterator<Item = &str> {
        Tokens::new(self.text(item).unwrap_or_default())
    }

    /// Whether a `cfg` may remove it, or a macro such as `cfg_if!`.
    fn is_conditional(&self, item: ItemId) -> bool {
        let Item { keyword, scope, ref file, start } = self.items[item];
        let mut attributes = Tokens::new(&file[start..]).take_while(|&it| it != keyword);
        self.is_macro(scope) || keyword != "macro" && attributes.any(|it| it == "cfg")
    }

    /// The item with the attributes of the modules around it.
    pub(crate) fn parse<T: Parse>(&self, item: ItemId) -> Option<T> {
        let outer: String = self.modules(self.scope_of(item)).map(|it| it.1).collect();
        let mut text = outer + self.text(item)?;
        // In a type's own attributes, no `impl` says which type `Self` is.
        if let keyword @ ("struct" | "enum") = self.items[item].keyword
            && text.contains("Self")
        {
            let name = self.tokens(item).skip_while(|&it| it != keyword).nth(1)?;
            text = scan::with_self_named(&text, name);
        }
        syn::parse_str(&text).ok()
    }
}
