//! Writes `webmcp.d.ts` from the toolsets' shapes.
//!
//! Each named type is read as an alias. Equal aliases are then merged, the rest are given distinct
//! names, and all are printed.

mod contrast;
mod docs;
pub mod exported;
mod merge;
mod names;
mod objects;
mod print;
mod read;
mod spec;
mod syntax;
#[cfg(test)]
mod tests;
mod text;
pub mod ts_rs;

use self::exported::Names;
use self::print::Printer;
use self::spec::Spec;
use self::syntax::{Alias, Type};
use crate::model::{Toolset, exports_load};

/// The static types. Their namespace is in lower case, so no generated name can hide it.
const PRELUDE: &str = r#"import type * as webmcp from "./runtime/types.js";

export type * from "./runtime/types.js";
export { ToolError } from "./runtime/types.js";
"#;

const LOAD: &str =
    "/** The crate's own `#[wasm_bindgen]` exports, from one instance that all callers share. */
export declare const load: webmcp.Load;
";

pub struct Declarations {
    /// Of `webmcp.d.ts`.
    pub text: String,
    pub names: Names,
}

/// With `native` there is no wasm, so every toolset is remote. A type in `exported` keeps its name.
pub fn declarations(toolsets: &[Toolset], native: bool, exported: &Names) -> Declarations {
    let mut aliases = Vec::new();
    let mut specs: Vec<Spec> = toolsets.iter().map(|it| Spec::read(it, &mut aliases)).collect();
    let reserved: Vec<String> = specs.iter().map(Spec::name).chain(["ToolError".into()]).collect();
    let aliases =
        Aliases::resolve(aliases, specs.iter_mut().flat_map(Spec::types), &reserved, exported);

    let is_hidden = aliases.names.iter().any(|name| name == "Promise");
    let promise = if is_hidden { "globalThis.Promise" } else { "Promise" };
    let mut items = vec![PRELUDE.to_owned()];
    items.extend(aliases.declarations());
    items.extend(specs.iter().map(|spec| spec.print(&aliases.names, promise, native)));
    items.extend(exports_load(toolsets, native).then(|| LOAD.to_owned()));
    let named = aliases.aliases.into_iter().zip(&aliases.names);
    let names =
        named.flat_map(|(alias, name)| alias.origins.into_iter().map(|it| (it, name.clone())));
    Declarations { text: items.join("\n"), names: names.collect() }
}

/// The distinct aliases of one file, and their names.
struct Aliases {
    aliases: Vec<Alias>,
    names: Vec<String>,
}

impl Aliases {
    /// Merges and names the aliases, and points `types` at the result.
    fn resolve<'a>(
        aliases: Vec<Alias>,
        types: impl Iterator<Item = &'a mut Type>,
        reserved: &[String],
        exported: &Names,
    ) -> Self {
        let (aliases, new_ids) = merge::merge(aliases);
        for value in types {
            value.for_each_alias(&mut |id| *id = new_ids[*id]);
        }
        Self { names: names::assign(&aliases, reserved, exported), aliases }
    }

    fn declarations(&self) -> impl Iterator<Item = String> {
        let mut sorted: Vec<_> = self.names.iter().zip(&self.aliases).collect();
        sorted.sort_by_key(|(name, _)| *name);
        sorted.into_iter().map(|(name, alias)| {
            let body =
                Printer { names: &self.names, is_input: alias.in_input }.declared(&alias.body);
            format!("{}export type {name} ={body};\n", text::comment(&alias.docs))
        })
    }
}
