//! The options of `#[webmcp_tool(..)]`.

use proc_macro2::TokenStream;
use syn::{Expr, LitStr, Path};

use crate::errors::Errors;
use crate::options::{self, Flag};

const KNOWN: &[&str] = &[
    "read_only",
    "idempotent",
    "destructive",
    "open_world",
    "consequential",
    "debugging",
    "title",
    "name",
    "description",
    "rename_all",
    "deny_unknown_fields",
    "output_schema",
    "icon",
    "meta",
    "view",
    "view_only",
    "scopes",
    "confirm",
    "timeout_ms",
    "allow",
    "crate",
];

#[derive(Default)]
pub(super) struct Settings {
    pub(super) read_only: Option<Flag>,
    pub(super) idempotent: Option<Flag>,
    pub(super) destructive: Option<Flag>,
    pub(super) open_world: Option<Flag>,
    pub(super) consequential: Option<Flag>,
    pub(super) debugging: Option<Flag>,
    pub(super) title: Option<Expr>,
    pub(super) name: Option<LitStr>,
    pub(super) description: Option<Expr>,
    pub(super) rename_all: Option<LitStr>,
    pub(super) deny_unknown_fields: bool,
    pub(super) output_schema: Option<Path>,
    pub(super) icon: Option<Expr>,
    pub(super) meta: Option<Expr>,
    pub(super) view: Option<Expr>,
    pub(super) view_only: bool,
    pub(super) scopes: Option<Vec<Expr>>,
    pub(super) confirm: bool,
    pub(super) timeout_ms: Option<Expr>,
    pub(super) allow: Vec<String>,
    pub(super) runtime: Option<Path>,
}

impl Settings {
    pub(super) fn parse(tokens: TokenStream, errors: &mut Errors) -> Self {
        let mut it = Self::default();
        options::parse_each(tokens, KNOWN, errors, |name, option| {
            match name {
                "read_only" => it.read_only = Some(option.flag()?),
                "idempotent" => it.idempotent = Some(option.flag()?),
                "destructive" => it.destructive = Some(option.flag()?),
                "open_world" => it.open_world = Some(option.flag()?),
                "consequential" => it.consequential = Some(option.flag()?),
                "debugging" => it.debugging = Some(option.flag()?),
                "title" => it.title = Some(option.expression("\"Pin a note\"")?),
                "name" => it.name = Some(option.string("pin-note")?),
                "description" => {
                    it.description = Some(option.expression("\"What the tool does.\"")?)
                }
                "rename_all" => it.rename_all = Some(option.string("camelCase")?),
                "deny_unknown_fields" => it.deny_unknown_fields = option.flag()?.value,
                "output_schema" => it.output_schema = Some(option.path("YourStruct")?),
                "icon" => it.icon = Some(option.expression("\"https://example.com/icon.png\"")?),
                "meta" => it.meta = Some(option.expression(r##"r#"{"key": 1}"#"##)?),
                "view" => {
                    it.view = Some(option.expression("View::new(include_str!(\"view.html\"))")?)
                }
                "view_only" => it.view_only = option.flag()?.value,
                "scopes" => it.scopes = Some(option.array("\"notes:write\"")?),
                "confirm" => it.confirm = option.flag()?.value,
                "timeout_ms" => it.timeout_ms = Some(option.expression("5000")?),
                "allow" => it.allow = option.names("lint_name")?,
                _ => it.runtime = Some(option.path("path::to::webmcp_tool")?),
            }
            Ok(())
        });
        it
    }
}
