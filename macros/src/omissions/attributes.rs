//! The attributes of a type, a variant or a field, as one flat list.

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use serde_derive_internals::attr::RenameRule;
use syn::ext::IdentExt;
use syn::{Attribute, Expr, ExprLit, Ident, Lit, Meta, Type};

#[derive(Clone, Default)]
pub(super) struct Attributes {
    pub entries: Vec<Entry>,
    /// The predicates of its `#[cfg]`s.
    pub cfgs: Vec<String>,
    /// The text of the attributes that another macro reads, such as `serde_as`.
    pub foreign: String,
    /// Its doc comment, on one line.
    pub docs: String,
}

const KNOWN: &str = "serde schemars validate garde derive doc default deprecated allow expect \
    must_use non_exhaustive repr wasm_bindgen ts error";

/// Such as `rename = "a"` in `#[serde(..)]`.
#[derive(Clone)]
pub(super) struct Entry {
    pub owner: String,
    pub meta: Meta,
    /// The predicates of the `cfg_attr`s around it. Only a limit heeds them.
    pub cfgs: Vec<String>,
}

impl Attributes {
    pub fn of(attributes: &[Attribute]) -> Self {
        let mut all = Self::default();
        attributes.iter().for_each(|attribute| all.add(&attribute.meta, &[]));
        all
    }

    fn add(&mut self, meta: &Meta, cfgs: &[String]) {
        let owner = word(meta);
        if !owner.starts_with("cfg") && !KNOWN.split(' ').any(|it| it == owner) {
            self.foreign += &meta.to_token_stream().to_string();
        }
        if let Some(line) = string(meta).filter(|_| owner == "doc") {
            self.docs = format!("{} {}", self.docs, line.trim()).trim().to_owned();
        }
        let Meta::List(list) = meta else { return };
        let mut parts = split(&list.tokens).into_iter();
        let cfg = matches!(&*owner, "cfg" | "cfg_attr")
            .then(|| parts.next())
            .flatten()
            .map(|it| it.to_string());
        let metas = parts.filter_map(parse);
        match &*owner {
            "cfg" => self.cfgs.extend(cfg),
            "cfg_attr" => metas.for_each(|meta| self.add(&meta, &[cfgs, cfg.as_slice()].concat())),
            _ => self.entries.extend(metas.map(|meta| Entry {
                owner: owner.clone(),
                meta,
                cfgs: cfgs.to_vec(),
            })),
        }
    }

    /// These attributes as serde alone sees them.
    pub fn for_serde(&self) -> Self {
        Self {
            entries: self.entries.iter().filter(|it| it.owner == "serde").cloned().collect(),
            ..Self::default()
        }
    }

    /// schemars follows its own attribute, or else serde's.
    fn get(&self, name: &str) -> Option<&Meta> {
        let by = |owner| self.entries.iter().find(|it| it.owner == owner && word(&it.meta) == name);
        Some(&by("schemars").or_else(|| by("serde"))?.meta)
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub fn has_any(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.has(name))
    }

    /// For `rename(serialize = "..", deserialize = "..")`, the text for reading.
    pub fn text(&self, name: &str) -> Option<String> {
        self.text_for(name, "deserialize")
    }

    pub fn text_for(&self, name: &str, direction: &str) -> Option<String> {
        let meta = self.get(name)?;
        nested(meta).iter().find(|it| word(it) == direction).map_or_else(|| string(meta), string)
    }

    pub fn ty(&self, name: &str) -> Option<Type> {
        syn::parse_str(&self.text(name)?).ok()
    }

    pub fn derives(&self, name: &str) -> bool {
        self.entries.iter().any(|it| it.owner == "derive" && word(&it.meta) == name)
    }

    /// serde_with then gives the field another reader and another schema.
    pub fn is_adapted(&self) -> bool {
        self.foreign.contains("serde_as")
    }

    pub fn is_skipped(&self) -> bool {
        self.has_any(&["skip", "skip_deserializing"])
    }

    pub fn aliases(&self) -> impl Iterator<Item = String> {
        let is_alias = |it: &&Entry| it.owner == "serde" && word(&it.meta) == "alias";
        self.entries.iter().filter(is_alias).filter_map(|it| string(&it.meta))
    }

    /// By the attribute's name, such as `rename_all`.
    pub fn rule(&self, name: &str) -> RenameRule {
        rename_rule(self.text(name).as_deref())
    }

    pub fn field_key(&self, ident: &Ident, rule: RenameRule) -> String {
        self.text("rename").unwrap_or_else(|| rule.apply_to_field(&ident.unraw().to_string()))
    }

    pub fn variant_name(&self, ident: &Ident, outer: &Self) -> String {
        let (name, rule) = (ident.unraw().to_string(), outer.rule("rename_all"));
        self.text("rename").unwrap_or_else(|| rule.apply_to_variant(&name))
    }
}

pub(super) fn rename_rule(name: Option<&str>) -> RenameRule {
    name.and_then(|name| RenameRule::from_str(name).ok()).unwrap_or(RenameRule::None)
}

pub(super) fn word(meta: &Meta) -> String {
    meta.path().segments.last().map(|last| last.ident.to_string()).unwrap_or_default()
}

/// The entries between its parentheses.
pub(super) fn nested(meta: &Meta) -> Vec<Meta> {
    let parts = meta.require_list().map(|list| split(&list.tokens)).unwrap_or_default();
    parts.into_iter().filter_map(parse).collect()
}

/// Of an entry that is no `Meta`, such as garde's `if(..)`, only the first word is kept.
fn parse(part: TokenStream) -> Option<Meta> {
    syn::parse2(part.clone()).ok().or_else(|| match part.into_iter().next()? {
        TokenTree::Ident(word) => Some(Meta::Path(word.into())),
        _ => None,
    })
}

fn string(meta: &Meta) -> Option<String> {
    match &meta.require_name_value().ok()?.value {
        Expr::Lit(ExprLit { lit: Lit::Str(text), .. }) => Some(text.value()),
        _ => None,
    }
}

/// Each part is parsed on its own, since schemars also takes entries that are no `Meta`.
fn split(tokens: &TokenStream) -> Vec<TokenStream> {
    let tokens: Vec<TokenTree> = tokens.clone().into_iter().collect();
    let parts =
        tokens.split(|token| matches!(token, TokenTree::Punct(mark) if mark.as_char() == ','));
    parts.map(|part| part.iter().cloned().collect()).collect()
}
