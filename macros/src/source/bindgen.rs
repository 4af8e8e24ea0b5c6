//! What the crate's source says about its use of wasm-bindgen, which keeps no record of it.

use std::collections::BTreeMap;

use proc_macro2::Span;

use super::tokens::Tokens;
use super::{ItemId, Source};

/// How the crate's public functions borrow, by their names in JavaScript.
#[derive(Default)]
pub(crate) struct Borrows {
    pub readers: Vec<String>,
    pub self_writers: Vec<String>,
    pub has_cells: bool,
}

/// From the least that a function may write to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Writes {
    Nothing,
    Itself,
    Anything,
}

impl Source {
    /// `at` is anywhere in the crate. Of namesakes, the one that writes most counts.
    pub(crate) fn borrows(&mut self, at: Span) -> Borrows {
        self.scope_at(at);
        let mut functions = BTreeMap::new();
        for (name, writes) in self.texts("fn").filter_map(public_function) {
            let known = functions.entry(name).or_insert(writes);
            *known = writes.max(*known);
        }
        let those = |kind| {
            functions.iter().filter(|it| *it.1 == kind).map(|it| (*it.0).to_owned()).collect()
        };
        let has_cell = |text: &str| {
            ["Cell<", "Mutex<", "RwLock<", "Atomic", "Shared<"].iter().any(|it| text.contains(it))
        };
        Borrows {
            readers: those(Writes::Nothing),
            self_writers: those(Writes::Itself),
            has_cells: ["struct", "enum", "type"]
                .iter()
                .any(|keyword| self.texts(keyword).any(has_cell)),
        }
    }

    /// By an attribute, a derive or an `impl` of its own.
    pub(crate) fn is_converted_for_bindgen(&self, name: &str, item: ItemId) -> bool {
        let has_impl = |function| !self.associated(name, function, self.scope_of(item)).is_empty();
        self.text(item)
            .is_none_or(|text| ["wasm_bindgen", "_wasm_abi"].iter().any(|it| text.contains(it)))
            || has_impl("into_abi")
            || has_impl("from_abi")
    }

    /// Whether there is an `impl From<name> for JsValue`, or the `Into`.
    pub(crate) fn converts_to_js(&self, name: &str) -> bool {
        let is_conversion = |item| {
            self.implemented(self.scope_of(item)) == Some("JsValue")
                && self.tokens(item).any(|it| it == name)
        };
        self.items_named("from").any(is_conversion) || !self.associated(name, "into", 0).is_empty()
    }

    fn texts(&self, keyword: &str) -> impl Iterator<Item = &str> {
        let items = (0..self.items.len()).filter(move |&it| self.items[it].keyword == keyword);
        items.filter_map(|item| self.text(item))
    }
}

fn public_function(text: &str) -> Option<(&str, Writes)> {
    let head: Vec<&str> = Tokens::new(text).take_while(|&it| it != "{").collect();
    let after = |word, distance| head.get(head.iter().position(|&it| it == word)? + distance);
    after("pub", 0)?;
    let name = after("js_name", 2).or(after("fn", 1))?.trim_matches('"').trim_start_matches("r#");
    let borrows = head.windows(3).filter(|it| it[1] == "mut" && !matches!(it[0], "(" | ","));
    let writes = borrows.map(|it| if it[2] == "self" { Writes::Itself } else { Writes::Anything });
    Some((name, writes.max().unwrap_or(Writes::Nothing)))
}
