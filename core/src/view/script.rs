//! Joins the runtime's modules into one script, and finds what a module imports.

use std::ops::Range;

use crate::script::without_comments;

/// A static `import`, which starts a statement.
pub(super) struct Import<'a> {
    pub range: Range<usize>,
    /// `{ a, b as c }`, `* as all`, a name, or nothing.
    names: String,
    pub from: &'a str,
}

impl Import<'_> {
    /// A declaration that takes the same names from `module`, an expression.
    pub fn taking(&self, module: &str) -> String {
        let words = self.names.trim_start_matches('*').split_whitespace();
        let pattern: Vec<_> = words.map(|it| if it == "as" { ":" } else { it }).collect();
        match pattern.join(" ").trim_start_matches(": ") {
            "" => String::new(),
            pattern => format!("const {pattern} = {module}"),
        }
    }
}

fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '$')
}

/// Whether `code` seems to call or watch the tool with this key.
pub(super) fn uses_tool(code: &str, key: &str) -> bool {
    code.match_indices(key).any(|(at, _)| {
        let before = code[..at].trim_end_matches(['"', '\'', '`']).trim_end();
        !code[at + key.len()..].starts_with(is_in_name)
            && ["tools.", "try.", "watch("].iter().any(|it| before.ends_with(it))
    })
}

/// It also reads what minifiers write.
pub(super) fn imports(code: &str) -> impl Iterator<Item = Import<'_>> {
    // A bundle may have statements between its imports. Only at the start of a line is `//` sure
    // enough to be a comment, and not a part of `${scheme}//${host}`.
    let mut at = 0;
    let starts = std::iter::from_fn(move || {
        let rest = code.get(at..)?;
        let starts_line = at == 0 || code[..at].ends_with('\n');
        let rest = if starts_line { skip_comments(rest) } else { rest.trim_start_matches(' ') };
        let start = code.len() - rest.len();
        at = start + rest.find(['\n', ';', '}']).unwrap_or(rest.len()) + 1;
        Some(start)
    });
    starts.filter_map(|start| {
        let mut rest =
            code[start..].strip_prefix("import").filter(|it| !it.starts_with(is_in_name))?;
        let mut clause = String::new();
        while !rest.starts_with(['"', '\'']) {
            let letter = rest.chars().next()?;
            let later = skip_comments(rest);
            if later.len() < rest.len() {
                clause.push(' ');
                rest = later;
            } else {
                clause.push(Some(letter).filter(|&it| is_in_name(it) || "{},*".contains(it))?);
                rest = &rest[letter.len_utf8()..];
            }
        }
        let clause = clause.trim();
        let names = if clause.is_empty() { "" } else { clause.strip_suffix("from")? };
        let (from, after) = rest[1..].split_once(&rest[..1])?;
        Some(Import { range: start..code.len() - after.len(), names: names.to_owned(), from })
    })
}

/// Those before any other statement, which cannot be text in a string.
pub(super) fn leading_imports(code: &str) -> impl Iterator<Item = Import<'_>> {
    let mut end = 0;
    imports(code).take_while(move |import| {
        let before = &code[std::mem::replace(&mut end, import.range.end)..import.range.start];
        skip_comments(before.trim_start_matches(';')).is_empty()
    })
}

/// And white space.
fn skip_comments(mut code: &str) -> &str {
    loop {
        code = code.trim_start();
        let end = match code.get(..2) {
            Some("//") => "\n",
            Some("/*") => "*/",
            _ => return code,
        };
        code = code[2..].split_once(end).map_or("", |(_, after)| after);
    }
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
