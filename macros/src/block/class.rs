//! A block that is also a `#[wasm_bindgen]` class.

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::Parser;
use syn::spanned::Spanned;
use syn::{Attribute, FnArg, ImplItem, ItemImpl, ReturnType, Type};

use super::{last_word, split_attributes};
use crate::omissions::with_source;
use crate::source::{Source, Ty};

/// What `#[wasm_bindgen]` leaves on each method, if it is written above our attribute.
const MARKER: &str = "__wasm_bindgen_class_marker";

/// The types that tools take and wasm-bindgen does not, besides the crate's own and collections.
const FOR_SERDE: [&str; 14] = [
    "Call",
    "Shared",
    "ReadOnly",
    "Provided",
    "AsString",
    "Untrusted",
    "Image",
    "ToolError",
    "Value",
    "Uuid",
    "Url",
    "NaiveDate",
    "DateTime",
    "Duration",
];

pub(super) struct Class {
    /// In JavaScript.
    name: String,
    at: Span,
}

impl Class {
    pub(super) fn of(block: &ItemImpl) -> Option<Self> {
        let methods = block
            .items
            .iter()
            .filter_map(|it| if let ImplItem::Fn(it) = it { Some(it) } else { None });
        let mut markers = methods.flat_map(|it| &it.attrs).filter(|it| last_word(it) == MARKER);
        let own = block.attrs.iter().find(|it| is_bindgens(it));
        let tokens = flat(own.or_else(|| markers.next())?.meta.to_token_stream());
        let Type::Path(path) = &*block.self_ty else { return None };
        let rust_name = path.path.segments.last()?.ident.to_string();
        // `js_class = Name`, or in the marker `RustName = "Name"`.
        let given = tokens
            .windows(3)
            .find(|it| (it[0] == "js_class" || it[0] == rust_name) && it[1] == "=");
        Some(Self {
            name: given.map_or(rust_name, |it| it[2].trim_matches('"').to_owned()),
            at: path.span(),
        })
    }

    pub(super) fn description(&self) -> TokenStream {
        let name = &self.name;
        let borrows = with_source(|(source, _)| source.borrows(self.at)).unwrap_or_default();
        let [readers, self_writers] =
            [borrows.readers, borrows.self_writers].map(|it| it.join(" "));
        let has_cells = borrows.has_cells;
        quote! {
            __webmcp::ClassDescription {
                name: __webmcp::Cow::Borrowed(#name),
                readers: __webmcp::Cow::Borrowed(#readers),
                self_writers: __webmcp::Cow::Borrowed(#self_writers),
                has_cells: #has_cells,
            }
        }
    }
}

/// Also inside `cfg_attr`.
fn is_bindgens(attribute: &Attribute) -> bool {
    let word = last_word(attribute);
    [MARKER, "wasm_bindgen"].contains(&&*word)
        || word == "cfg_attr"
            && flat(attribute.meta.to_token_stream()).iter().any(|it| it == "wasm_bindgen")
}

fn flat(tokens: TokenStream) -> Vec<String> {
    let each = tokens.into_iter().flat_map(|token| match token {
        TokenTree::Group(group) => flat(group.stream()),
        token => vec![token.to_string()],
    });
    each.collect()
}

pub(super) fn without_its_attributes(function: TokenStream) -> TokenStream {
    let (mut attributes, rest) = split_attributes.parse2(function).unwrap_or_default();
    attributes.retain(|it| !is_bindgens(it));
    quote!(#(#attributes)* #rest)
}

/// False if wasm-bindgen is sure to refuse the method. Its block then cannot hold it as `pub`.
pub(super) fn can_export(item: &ImplItem) -> bool {
    let ImplItem::Fn(method) = item else { return false };
    let inputs = method
        .sig
        .inputs
        .iter()
        .filter_map(|it| if let FnArg::Typed(it) = it { Some(&*it.ty) } else { None });
    let output =
        if let ReturnType::Type(_, output) = &method.sig.output { Some(&**output) } else { None };
    let borrows_inside = |ty: &Type| {
        !matches!(ty, Type::Reference(_)) && flat(ty.to_token_stream()).iter().any(|it| it == "&")
    };
    if inputs.clone().any(borrows_inside)
        || output.is_some_and(|it| borrows_inside(it) || matches!(it, Type::Reference(_)))
    {
        return false;
    }
    let crosses = with_source(|(source, _)| {
        let scope = source.scope_at(method.sig.ident.span());
        inputs.chain(output).all(|ty| {
            let ty = source.resolve(ty, scope, &[]);
            may_cross(&ty, source)
        })
    });
    crosses.unwrap_or(true)
}

fn may_cross(ty: &Ty, source: &Source) -> bool {
    match (&*ty.name, &ty.arguments[..], ty.items.first()) {
        (name, _, Some(&item)) => source.is_converted_for_bindgen(name, item),
        // An error needs only `Into<JsValue>`, which the crate may implement for a type of its own.
        ("Result", [value, error], _) => {
            let converts = |&item: &usize| {
                source.is_converted_for_bindgen(&error.name, item)
                    || source.converts_to_js(&error.name)
            };
            may_cross(value, source)
                && error.items.first().map_or_else(|| may_cross(error, source), converts)
        }
        ("Result", ..) | ("(", [_, ..], _) => false,
        ("Vec" | "[", [item], _) if matches!(&*item.name, "Vec" | "Option" | "bool" | "char") => {
            false
        }
        (name, arguments, _) => {
            !FOR_SERDE.contains(&name)
                && !name.ends_with("Map")
                && !name.ends_with("Set")
                && arguments.iter().all(|it| may_cross(it, source))
        }
    }
}
