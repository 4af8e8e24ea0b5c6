//! Joins the runtime's modules into one script, and finds what a module imports.

use std::ops::Range;

/// A static `import`, which starts a statement.
pub(super) struct Import<'a> {
    pub range: Range<usize>,
    /// `{ a, b as c }`, `* as all`, a name, or nothing.
    names: &'a str,
    pub from: &'a str,
}

impl Import<'_> {
    /// A declaration that takes the same names from `module`, an expression.
    pub fn taking(&self, module: &str) -> String {
        let words = self.names.trim_start_matches('*').split_whitespace();
        let pattern: Vec<_> = words.map(|it| if it == "as" { ":" } else { it }).collect();
        match pattern.join(" ").trim_start_matches(':') {
            "" => String::new(),
            pattern => format!("const {pattern} = {module}"),
        }
    }
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '$')
}

pub(super) fn mentions(code: &str, name: &str) -> bool {
    code.split(|it| !is_in_name(it)).any(|word| word == name)
}

/// It also reads what minifiers write.
pub(super) fn imports(code: &str) -> impl Iterator<Item = Import<'_>> {
    code.match_indices("import").filter_map(|(start, word)| {
        let (before, rest) =
            (code[..start].trim_end_matches([' ', '\t']), &code[start + word.len()..]);
        let starts_statement =
            before.is_empty() || before.ends_with(['\n', ';', '}']) || before.ends_with("*/");
        let line = before.rsplit('\n').next()?.trim_start();
        if !starts_statement || line.starts_with("//") || rest.starts_with(is_in_name) {
            return None;
        }
        let quote =
            rest.find(|it: char| !is_in_name(it) && !it.is_whitespace() && !"{},*".contains(it))?;
        let (clause, quoted) = (rest[..quote].trim(), rest[quote..].strip_prefix(['"', '\''])?);
        let names = if clause.is_empty() { "" } else { clause.strip_suffix("from")? };
        let (from, after) = quoted.split_once(&rest[quote..=quote])?;
        Some(Import { range: start..code.len() - after.len(), names, from })
    })
}

const LOADER: &str =
    "const $loaded = {}, $require = (name) => ($loaded[name] ??= $modules[name]());
const $import = async (name) => $require(name);";

/// A script that runs the first file. Each module becomes a function that gives its exports, so they may
/// use only `export` before a declaration, and no cycle of static imports.
pub(super) fn link(files: &[(&str, &str)]) -> String {
    let (mut names, mut modules) = (vec![format!("./{}", files[0].0)], String::new());
    let mut next = 0;
    while let Some(name) = names.get(next).cloned() {
        let file = files.iter().find(|it| it.0 == &name[2..]).expect("the runtime has its imports");
        let source = without_comments(file.1);
        let mut body = source.replace("import(", "$import(");
        let mut needed = Vec::new();
        for import in imports(&source) {
            let taken = import.taking(&format!("$require({:?})", import.from));
            body = body.replacen(&source[import.range], &taken, 1);
            needed.push(import.from);
        }
        // What host.js loads later runs wasm, which a view cannot.
        let later = source.split("import(\"").skip(1).filter(|_| file.0 != "host.js");
        for import in needed.into_iter().chain(later.filter_map(|it| it.split('"').next())) {
            if !names.iter().any(|it| it == import) {
                names.push(import.to_owned());
            }
        }
        let exports = source.split("\nexport ").skip(1).filter_map(|declaration| {
            declaration.trim_start_matches("async ").split(|it| !is_in_name(it)).nth(1)
        });
        let (body, exports) = (body.replace("\nexport ", "\n"), Vec::from_iter(exports).join(", "));
        modules += &format!("{name:?}() {{{body}return {{ {exports} }};\n}},\n");
        next += 1;
    }
    format!(
        "(() => {{\n\"use strict\";\nconst $modules = {{\n{modules}}};\n{LOADER}\n$require({:?});\n}})();",
        names[0]
    )
}

/// A runtime file without its comments, which would be a third of every download. It starts and
/// ends with a line break.
pub fn without_comments(source: &str) -> String {
    let mut kept = String::new();
    let mut rest = source;
    while let Some((before, after)) = rest.split_once("/**") {
        let after = after.split_once("*/").map_or("", |(_, after)| after);
        let whole_lines = after.strip_prefix('\n').or(after.strip_prefix("\r\n"));
        kept += if whole_lines.is_some() { before.trim_end_matches(' ') } else { before };
        rest = whole_lines.unwrap_or(after.trim_start_matches(' '));
    }
    kept += rest;
    let mut lines: Vec<&str> = kept.lines().filter(|line| !line.trim().starts_with("//")).collect();
    lines.dedup_by(|line, previous| line.is_empty() && previous.is_empty());
    format!("\n{}\n", lines.join("\n"))
}
