//! Reads the types that macros declare, or notes what may be hidden in them.

use super::tokens::Tokens;
use super::{ItemId, MacroUse, ScopeId, ScopeKind, Source, macro_rules};

/// Macros that use macros are followed this far.
const DEEPEST: usize = 32;

impl Source {
    /// Expands the uses that the last scan met.
    pub(super) fn expand_macros(&mut self) {
        for _ in 0..DEEPEST {
            for used in std::mem::take(&mut self.macro_uses) {
                self.expand(&used);
            }
        }
        for used in std::mem::take(&mut self.macro_uses) {
            self.note_unread(&used.file[used.range]);
        }
    }

    fn expand(
        &mut self,
        MacroUse { path, scope, file, range, folders: [base, folder] }: &MacroUse,
    ) {
        let arguments = &file[range.clone()];
        // It is in a definition, and will be met again when that is expanded.
        if arguments.contains('$') && Tokens::new(arguments).any(|it| it == "$") {
            return;
        }
        // Among items, it may be another crate's. Looking for it scans that crate.
        if !matches!(self.scopes[*scope].kind, ScopeKind::Block) {
            self.find(path, *scope, &["macro"]);
        }
        let rules = self.rules(&path[path.len() - 1], *scope).to_owned();
        if !self.may_declare(arguments, 0) && !self.may_declare(&rules, 2) {
            return;
        }
        match macro_rules::expand(&rules, arguments) {
            Some(text) => _ = self.scan(&text.into(), base, folder, *scope),
            None => [arguments, &rules].iter().for_each(|text| self.note_unread(text)),
        }
    }

    /// Those of the nearest macro of this name, if there is one.
    pub(super) fn rules(&self, name: &str, scope: ScopeId) -> &str {
        let definition = self.macros_named(name).max_by_key(|&item| self.nearness(item, scope));
        definition.and_then(|item| self.text(item)).map_or("", |it| &it[1..it.len() - 1])
    }

    fn macros_named(&self, name: &str) -> impl Iterator<Item = ItemId> {
        self.items_named(name).filter(|&item| self.items[item].keyword == "macro")
    }

    /// Whether it holds a type or names a module, or a macro within `depth` steps does.
    fn may_declare(&self, text: &str, depth: usize) -> bool {
        let mut inner = Tokens::new(text).flat_map(|word| self.macros_named(word));
        ["struct ", "enum ", "type ", "mod $"].iter().any(|keyword| text.contains(keyword))
            || depth > 0
                && inner
                    .any(|item| self.may_declare(self.text(item).unwrap_or_default(), depth - 1))
    }

    fn note_unread(&mut self, text: &str) {
        let (mut tokens, mut is_limited) = (Tokens::new(text), false);
        while let Some(token) = tokens.next() {
            let from = tokens.at;
            if token == "#" || token == "pub" {
                tokens.skip_group(if token == "#" { "[" } else { "(" });
                is_limited |= Tokens::new(&text[from..tokens.at]).any(|it| it == "length");
            } else if std::mem::take(&mut is_limited) {
                self.limited_in_macros.insert(token.trim_start_matches("r#").to_owned());
            }
        }
    }
}
