//! Notes where each item of a crate begins, without parsing any. Macros are compiled without
//! optimisation, and syn would take seconds over a large crate.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::tokens::Tokens;
use super::{Item, MacroUse, ScopeId, ScopeKind, ScopeStart, Source};

const KEYWORDS: [&str; 6] = ["struct", "enum", "type", "const", "fn", "use"];

/// A bracket that has yet to close.
#[derive(Clone)]
struct Open {
    scope: ScopeId,
    /// Where the files of the modules declared here are.
    folder: Arc<Path>,
    /// Where a `#[path]` on one of them starts.
    base: Arc<Path>,
    /// For a macro's arguments, its path and where they begin.
    macro_use: Option<(Vec<String>, usize)>,
}

impl Source {
    /// `folder` holds the files of the modules that this one declares.
    pub(super) fn scan_file(&mut self, path: &Path, folder: &Path, scope: ScopeId) {
        let (Ok(text), Ok(key)) = (std::fs::read_to_string(path), path.canonicalize()) else {
            return;
        };
        // A file that includes itself is rustc's to report.
        if self.lines.insert(key.clone(), Default::default()).is_none_or(|it| !it.1.is_empty()) {
            let text = text.into();
            let starts = self.scan(&text, path.parent().unwrap_or(path), folder, scope);
            self.lines.insert(key, (text, starts));
        }
    }

    /// `here` is the folder that the text is in. Gives the places where the scope changes.
    pub(super) fn scan(
        &mut self,
        file: &Arc<str>,
        here: &Path,
        folder: &Path,
        scope: ScopeId,
    ) -> Vec<ScopeStart> {
        let (mut starts, mut outer) = (vec![ScopeStart { line: 0, offset: 0, scope }], Vec::new());
        let mut open = Open { scope, folder: folder.into(), base: here.into(), macro_use: None };
        let (mut tokens, mut start, mut before) = (Tokens::new(file), None, [""; 5]);
        let mut implemented = None;
        while let Some(token) = tokens.next() {
            let (begin, scope) = (start.take().unwrap_or(tokens.at - token.len()), open.scope);
            match token {
                "#" | "pub" => {
                    tokens.skip_group(if token == "#" { "[" } else { "(" });
                    start = Some(begin);
                }
                "mod" => {
                    let attributes = &file[begin..tokens.at];
                    let inline = self.scan_module(attributes, &mut tokens, &open);
                    outer.extend(inline.map(|inner| std::mem::replace(&mut open, inner)));
                }
                "crate" if before[4] == "extern" => {
                    if let [name, "as", new] = Vec::from_iter(tokens.clone().take(3))[..] {
                        self.renamed_crates.insert(new.to_owned(), name.to_owned());
                    }
                }
                "impl" if matches!(before[4], "" | ";" | "{" | "}" | "#") => {
                    implemented = impl_scope(tokens.clone());
                }
                "{" | "(" | "[" => {
                    let mut inner = Open { macro_use: None, ..open.clone() };
                    let kind = match before {
                        [.., "include", "!"] => {
                            self.scan_file(&here.join(included(tokens.clone())), here, scope);
                            None
                        }
                        [.., "macro_rules", "!", name] => {
                            self.add_item("macro", name, scope, file, tokens.at - 1);
                            Some(ScopeKind::Macro)
                        }
                        [.., "if" | "while" | "return" | "=" | "&" | "|" | "(" | ",", "!"] => None,
                        [first, second, third, name, "!"] => {
                            let qualifier = ([second, third] == [":"; 2]).then_some(first);
                            let path = qualifier.into_iter().chain([name]).map(String::from);
                            inner.macro_use = Some((path.collect(), tokens.at));
                            Some(ScopeKind::Macro)
                        }
                        _ if token == "{" => Some(implemented.take().unwrap_or(ScopeKind::Block)),
                        _ => None,
                    };
                    inner.scope = kind.map_or(scope, |kind| self.add_scope(Some(scope), kind));
                    outer.push(std::mem::replace(&mut open, inner));
                }
                "}" | ")" | "]" => {
                    let closed = outer.pop().map(|it| std::mem::replace(&mut open, it));
                    if let Some((path, from)) = closed.and_then(|it| it.macro_use) {
                        let (file, range) = (Arc::clone(file), from..tokens.at - 1);
                        let (scope, folders) =
                            (open.scope, [&open.base, &open.folder].map(Arc::clone));
                        self.macro_uses.push(MacroUse { path, scope, file, range, folders });
                    }
                }
                "const" | "async" if tokens.peek() == "fn" => start = Some(begin),
                _ => {
                    if let Some(keyword) = KEYWORDS.into_iter().find(|&it| it == token) {
                        let name = if token == "use" { "" } else { tokens.peek() };
                        self.add_item(keyword, name, scope, file, begin);
                    }
                }
            }
            before = [before[1], before[2], before[3], before[4], token];
            if open.scope != scope {
                starts.push(ScopeStart { line: tokens.line, offset: tokens.at, scope: open.scope });
            }
        }
        starts
    }

    /// Scans the module's file, or else gives what its brace opens.
    fn scan_module(
        &mut self,
        attributes: &str,
        tokens: &mut Tokens<'_>,
        open: &Open,
    ) -> Option<Open> {
        let name = tokens.next()?.trim_start_matches("r#");
        let module = self.add_scope(
            Some(open.scope),
            ScopeKind::Module(name.to_owned(), cfgs_among(attributes)),
        );
        self.modules_named.entry(name.to_owned()).or_default().push(module);
        let folder = open.folder.join(name);
        // Under `cfg_attr`s there may be several, and none of them need apply.
        let given = Vec::from_iter(paths_among(attributes).map(|it| open.base.join(it)));
        if tokens.peek() == "{" {
            tokens.next();
            let folder = Arc::<Path>::from(&**given.first().unwrap_or(&folder));
            return Some(Open { scope: module, base: folder.clone(), folder, macro_use: None });
        }
        for file in &given {
            self.scan_file(file, file.parent()?, module);
        }
        if given.is_empty() || attributes.contains("cfg_attr") {
            self.scan_file(&folder.with_extension("rs"), &folder, module);
            self.scan_file(&folder.join("mod.rs"), &folder, module);
        }
        None
    }

    fn add_item(
        &mut self,
        keyword: &'static str,
        name: &str,
        scope: ScopeId,
        file: &Arc<str>,
        start: usize,
    ) {
        if keyword == "use" {
            self.imports.remove(&self.home(scope));
        }
        let name = name.trim_start_matches("r#").to_owned();
        self.named.entry(name).or_default().push(self.items.len());
        self.items.push(Item { keyword, scope, file: Arc::clone(file), start });
    }
}

/// For `include!("file")`, and for `include!(concat!(env!("OUT_DIR"), "/file"))` and its kin.
fn included(tokens: Tokens<'_>) -> PathBuf {
    let (mut path, mut is_variable) = (String::new(), false);
    for token in tokens.take_while(|&it| it != ";") {
        is_variable |= token == "env";
        match token.strip_prefix('"').and_then(|it| it.strip_suffix('"')) {
            Some(name) if std::mem::take(&mut is_variable) => path.extend(std::env::var(name)),
            text => path.extend(text),
        }
    }
    path.into()
}

/// From the words outside angle brackets in the header of an `impl`.
fn impl_scope(tokens: Tokens<'_>) -> Option<ScopeKind> {
    let mut depth = 0;
    let words = tokens.take_while(|&it| it != "{" && it != "where").filter(|&token| {
        depth += i32::from(token == "<") - i32::from(token == ">");
        depth <= 0 && (token.starts_with(char::is_alphabetic) || token == "(")
    });
    let words = Vec::from_iter(words);
    let of_trait = words.array_windows().find(|[_, next]| *next == "for").map(|it| it[0].into());
    Some(ScopeKind::Impl((*words.last()?).into(), of_trait))
}

/// The value of each `path = ".."` in some attributes.
fn paths_among(attributes: &str) -> impl Iterator<Item = String> {
    let mut tokens = Tokens::new(attributes);
    let values = std::iter::from_fn(move || tokens.find(|&it| it == "path").and(tokens.nth(1)));
    values.filter_map(|it| Some(syn::parse_str::<syn::LitStr>(it).ok()?.value()))
}

/// The `#[cfg(..)]`s in some attributes.
fn cfgs_among(attributes: &str) -> String {
    let cfgs = attributes.split("#[").filter(|it| it.starts_with("cfg("));
    cfgs.filter_map(|it| Some(format!("#[{}]", it.split_once(']')?.0))).collect()
}

/// Writes `name` for each `Self` that begins a path, in a string too.
pub(super) fn with_self_named(text: &str, name: &str) -> String {
    let (mut tokens, mut named) = (Tokens::new(text), text.to_owned());
    while let Some(token) = tokens.next() {
        if token.starts_with("\"Self::") || token == "Self" && tokens.peek() == ":" {
            let end = named.len() - text[tokens.at..].len();
            named.replace_range(end - token.len()..end, &token.replacen("Self", name, 1));
        }
    }
    named
}

/// The item at the start of `text`. A macro's is its rules, in their brackets.
pub(super) fn item_text<'t>(text: &'t str, keyword: &str) -> Option<&'t str> {
    let (mut tokens, mut depth) = (Tokens::new(text), 0_usize);
    loop {
        let token = tokens.next()?;
        match token {
            "{" | "(" | "[" => depth += 1,
            "}" | ")" | "]" => depth = depth.checked_sub(1)?,
            "$" if keyword != "macro" => return None,
            _ => {}
        }
        let is_end = match keyword {
            "macro" => true,
            "struct" | "enum" | "fn" => token == ";" || token == "}",
            _ => token == ";",
        };
        if depth == 0 && is_end {
            return Some(&text[..tokens.at]);
        }
    }
}
