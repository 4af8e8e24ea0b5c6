//! Works out constants and default values from the source, as JSON. schemars shows a default only
//! if its type is `Serialize`.

use std::collections::HashMap;

use quote::ToTokens;
use syn::punctuated::Punctuated;
use syn::{
    BinOp, Data, DeriveInput, Expr, ExprLit, ExprUnary, FieldValue, Ident, ItemConst, ItemFn, Lit,
    Stmt, Token, UnOp,
};

use super::attributes::Attributes;
use super::line::{Omitted, list, quoted};
use super::place::Place;
use super::types::Declaration;
use super::walk::Walker;
use crate::source::{ItemId, ScopeId, Ty};

/// In case definitions form a cycle.
const DEEPEST: usize = 8;

/// A value that no limit applies to, such as `None` or a unit variant.
const HARMLESS: &str = "null";
/// It fits nothing that has a limit.
const UNKNOWN: &str = "false";

/// These leave a literal as it is.
const CONVERSIONS: [&str; 6] = ["into", "to_owned", "to_string", "parse", "unwrap", "expect"];

pub(super) enum Inherited {
    Nothing,
    Derived,
    /// By field, the values that could be worked out.
    Written(HashMap<String, String>),
}

impl Walker<'_> {
    pub fn default(
        &mut self,
        (ident, key): (&Ident, &str),
        ty: &Ty,
        field: &Attributes,
        inherited: &Inherited,
        place: &Place,
    ) {
        let is_shown =
            ty.is_built_in() && !field.has_any(&["skip_serializing", "skip_serializing_if"]);
        let value = match field.text("default") {
            _ if is_shown => return,
            Some(path) => self.function(&path, place.scope).and_then(|it| self.value_of(it, 0)),
            None if field.has("default") => self.default_of(ty, 0),
            None => match inherited {
                Inherited::Nothing => return,
                Inherited::Derived => self.default_of(ty, 0),
                Inherited::Written(values) => values.get(&ident.to_string()).cloned(),
            },
        };
        self.note(place, Omitted::Default(key, value.as_deref().unwrap_or(UNKNOWN)));
    }

    fn default_of(&mut self, ty: &Ty, depth: usize) -> Option<String> {
        if ty.items.is_empty() {
            let value = match &*ty.name {
                "Option" => HARMLESS,
                "String" => "\"\"",
                "AsString" => "\"0\"",
                "(" => {
                    let items = ty.arguments.iter().map(|it| (None, self.default_of(it, depth)));
                    return Some(compound(items.collect()));
                }
                "Box" => return self.default_of(ty.arguments.first()?, depth),
                _ if ty.is_map() => "{}",
                name if ty.is_set() || ty.is_list() && name != "[" => "[]",
                _ if ty.is_number() => "0",
                _ => return None,
            };
            return Some(value.to_owned());
        }
        let Declaration { item, input, attributes, inside } =
            self.declaration_of(ty).filter(|_| depth < DEEPEST)?;
        if !self.derives(&attributes, item, "Default") {
            return self.value_of(self.method(&ty.name, "default", item)?, depth);
        }
        let Data::Struct(data) = &input.data else { return Some(HARMLESS.to_owned()) };
        let rule = attributes.rule("rename_all");
        let values = data.fields.iter().map(|field| {
            let key =
                field.ident.as_ref().map(|it| Attributes::of(&field.attrs).field_key(it, rule));
            let ty = self.resolve(&field.ty, &inside);
            (key, self.default_of(&ty, depth + 1))
        });
        Some(compound(values.collect()))
    }

    /// By its path, as an attribute gives it.
    pub fn function(&mut self, path: &str, scope: ScopeId) -> Option<ItemId> {
        self.source.value(&syn::parse_str(path).ok()?, scope)
    }

    pub fn method(&self, owner: &str, name: &str, item: ItemId) -> Option<ItemId> {
        self.source.associated(owner, name, self.source.scope_of(item)).pop()
    }

    /// Of a constant, or of a function that is one expression.
    fn value_of(&mut self, item: ItemId, depth: usize) -> Option<String> {
        self.literal(&self.expression(item)?, self.source.scope_of(item), depth + 1)
    }

    fn expression(&self, item: ItemId) -> Option<Expr> {
        let body = |function: ItemFn| match <[Stmt; 1]>::try_from(function.block.stmts) {
            Ok([Stmt::Expr(expr, None)]) => Some(expr),
            _ => None,
        };
        let constant = self.source.parse(item).map(|it: ItemConst| *it.expr);
        constant.or_else(|| body(self.source.parse(item)?))
    }

    /// What a struct with `#[serde(default)]` gives its absent fields.
    pub fn inherited(
        &mut self,
        declared: &DeriveInput,
        item: ItemId,
        outer: &Attributes,
    ) -> Inherited {
        let function = match outer.text("default") {
            Some(path) => self.function(&path, self.source.scope_of(item)),
            None if !outer.has("default") => return Inherited::Nothing,
            None if self.derives(outer, item, "Default") => return Inherited::Derived,
            None => self.method(&declared.ident.to_string(), "default", item),
        };
        let mut values = HashMap::new();
        if let Some((item, Expr::Struct(value))) =
            function.and_then(|it| Some((it, self.expression(it)?)))
        {
            for field in &value.fields {
                let json = self.literal(&field.expr, self.source.scope_of(item), 0);
                values.extend(json.map(|it| (field.member.to_token_stream().to_string(), it)));
            }
        }
        Inherited::Written(values)
    }

    fn value_at(&mut self, path: &syn::Path, scope: ScopeId, depth: usize) -> Option<String> {
        let item = self.source.value(path, scope)?;
        self.value_of(item, depth)
    }

    /// Numbers and strings, also through constants and constructors.
    pub fn literal<'e>(&mut self, expr: &'e Expr, scope: ScopeId, depth: usize) -> Option<String> {
        let mut inner = |expr| self.literal(expr, scope, depth);
        match expr {
            _ if depth > DEEPEST => None,
            Expr::Lit(ExprLit { lit: Lit::Int(it), .. }) => Some(it.base10_digits().to_owned()),
            Expr::Lit(ExprLit { lit: Lit::Float(it), .. }) => {
                Some(format!("{:?}", it.base10_parse::<f64>().ok()?))
            }
            Expr::Lit(ExprLit { lit: Lit::Str(it), .. }) => Some(quoted(&it.value())),
            Expr::Unary(ExprUnary { op: UnOp::Neg(_), expr, .. }) => {
                Some(format!("{}", -inner(expr)?.parse::<f64>().ok()?))
            }
            Expr::Group(group) => inner(&group.expr),
            Expr::Paren(group) => inner(&group.expr),
            Expr::Binary(sum) => {
                let [left, right] =
                    [&sum.left, &sum.right].map(|it| inner(it)?.parse::<i64>().ok());
                let result = match sum.op {
                    BinOp::Add(_) => left?.checked_add(right?),
                    BinOp::Sub(_) => left?.checked_sub(right?),
                    BinOp::Mul(_) => left?.checked_mul(right?),
                    BinOp::Div(_) => left?.checked_div(right?),
                    _ => None,
                };
                Some(result?.to_string())
            }
            Expr::Path(path) if is_constructor(&path.path) => Some(HARMLESS.to_owned()),
            Expr::Path(constant) => self.value_at(&constant.path, scope, depth),
            Expr::MethodCall(call) if CONVERSIONS.iter().any(|it| call.method == it) => {
                inner(&call.receiver)
            }
            Expr::Call(call) => {
                let Expr::Path(function) = &*call.func else { return None };
                let words: Vec<_> =
                    function.path.segments.iter().map(|it| it.ident.to_string()).collect();
                match (&words[..], call.args.first()) {
                    ([.., name, new], None) if new == "new" => self
                        .value_at(&function.path, scope, depth)
                        .or_else(|| self.default_of(&Ty::named(name), depth)),
                    (_, None) => self.value_at(&function.path, scope, depth),
                    ([.., last], Some(only))
                        if call.args.len() == 1
                            && (last == "from" || is_constructor(&function.path)) =>
                    {
                        inner(only)
                    }
                    _ => None,
                }
            }
            Expr::Macro(call) if call.mac.path.is_ident("vec") => {
                let parser = Punctuated::<Expr, Token![,]>::parse_terminated;
                let items = call.mac.parse_body_with(parser).ok()?;
                let items =
                    items.iter().map(|it| self.literal(it, scope, depth).unwrap_or(UNKNOWN.into()));
                Some(list(items))
            }
            Expr::Tuple(tuple) => {
                Some(compound(tuple.elems.iter().map(|it| (None, inner(it))).collect()))
            }
            Expr::Struct(value) => {
                let field = |it: &'e FieldValue| {
                    (Some(it.member.to_token_stream().to_string()), inner(&it.expr))
                };
                Some(compound(value.fields.iter().map(field).collect()))
            }
            _ => None,
        }
    }
}

/// A struct from its fields, each with its key if it has one.
fn compound(fields: Vec<(Option<String>, Option<String>)>) -> String {
    let (is_named, count) = (fields.iter().all(|it| it.0.is_some()), fields.len());
    let field = |(key, value): (Option<String>, Option<String>)| {
        key.map(|key| quoted(&key) + ":").unwrap_or_default() + value.as_deref().unwrap_or(UNKNOWN)
    };
    let list = fields.into_iter().map(field).collect::<Vec<_>>().join(",");
    match (is_named, count) {
        (true, _) => format!("{{{list}}}"),
        (false, 1) => list,
        (false, _) => format!("[{list}]"),
    }
}

/// Such as `Self`, `None` or `Sort::Newest`, unlike a function or a constant.
fn is_constructor(path: &syn::Path) -> bool {
    let name = path.segments.last().map(|it| it.ident.to_string()).unwrap_or_default();
    name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase)
}
