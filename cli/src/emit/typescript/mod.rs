//! Writes `webmcp.d.ts` from the exact schemas.
//!
//! Each schema is read as types with aliases of its own. Equal aliases are then merged, the rest
//! are given distinct names, and all are printed.

mod contrast;
mod docs;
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

use self::print::Printer;
use self::read::Reader;
use self::spec::Spec;
use self::syntax::{Alias, Type};
use crate::model::Toolset;

/// The static types. Their namespace is in lower case, so no generated name can hide it.
const PRELUDE: &str = r#"import type * as webmcp from "./runtime/types.js";

export type * from "./runtime/types.js";
export { ToolError } from "./runtime/types.js";
"#;

/// The text of `webmcp.d.ts`. With `native` there is no wasm, so every toolset is remote.
pub fn declarations(toolsets: &[Toolset], native: bool) -> String {
    let mut reader = Reader::default();
    let mut specs: Vec<Spec> = toolsets.iter().map(|it| Spec::read(it, &mut reader)).collect();
    let reserved: Vec<String> = specs.iter().map(Spec::name).chain(["ToolError".into()]).collect();
    let aliases = Aliases::resolve(reader, specs.iter_mut().flat_map(Spec::types), &reserved);

    let is_hidden = aliases.names.iter().any(|name| name == "Promise");
    let promise = if is_hidden { "globalThis.Promise" } else { "Promise" };
    let mut items = vec![PRELUDE.to_owned()];
    items.extend(aliases.declarations());
    items.extend(specs.iter().map(|spec| spec.print(&aliases.names, promise, native)));
    items.join("\n")
}

/// The distinct aliases of one file, and their names.
struct Aliases {
    aliases: Vec<Alias>,
    names: Vec<String>,
}

impl Aliases {
    /// Merges and names what `reader` has read, and points the types that it returned at the result.
    fn resolve<'a>(
        reader: Reader,
        types: impl Iterator<Item = &'a mut Type>,
        reserved: &[String],
    ) -> Self {
        let (aliases, new_ids) = merge::merge(reader.finish());
        for value in types {
            value.for_each_alias(&mut |id| *id = new_ids[*id]);
        }
        Self { names: names::assign(&aliases, reserved), aliases }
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
