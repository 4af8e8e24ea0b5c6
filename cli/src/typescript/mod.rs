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
mod text;

use self::print::Printer;
use self::read::Reader;
use self::spec::Spec;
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
    let (aliases, new_ids) = merge::merge(reader.finish());
    for value in specs.iter_mut().flat_map(Spec::types) {
        value.for_each_alias(&mut |id| *id = new_ids[*id]);
    }
    let reserved: Vec<String> = specs.iter().map(Spec::name).chain(["ToolError".into()]).collect();
    let names = names::assign(&aliases, &reserved);

    let mut sorted: Vec<_> = names.iter().zip(&aliases).collect();
    sorted.sort_by_key(|(name, _)| *name);
    let mut items = vec![PRELUDE.to_owned()];
    items.extend(sorted.into_iter().map(|(name, alias)| {
        let body = Printer { names: &names, is_input: alias.in_input }.declared(&alias.body);
        format!("{}export type {name} ={body};\n", text::comment(&alias.docs))
    }));
    let promise =
        if names.iter().any(|it| it == "Promise") { "globalThis.Promise" } else { "Promise" };
    items.extend(specs.iter().map(|spec| spec.print(&names, promise, native)));
    items.join("\n")
}
