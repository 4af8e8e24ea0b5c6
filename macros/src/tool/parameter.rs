//! What each parameter is for, judged by how its type is written.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{
    Attribute, Error, Expr, FnArg, GenericArgument, Ident, Pat, Path, PathArguments, PathSegment,
    Receiver, ReceiverKind, Type, parse_quote, parse_quote_spanned,
};

use crate::errors::Errors;
use crate::{omissions, options};

/// Attributes that describe an argument. A function's parameter may not keep them.
const FIELD_ATTRIBUTES: [&str; 6] = ["doc", "serde", "schemars", "validate", "garde", "cfg_attr"];

pub(super) struct Parameter {
    pub(super) role: Role,
    /// The type as written, or the receiver, for errors to point at.
    pub(super) written: TokenStream,
    pub(super) cfgs: Vec<Attribute>,
    pub(super) field_attributes: Vec<Attribute>,
    /// `&Shared<S>`, `&Provided<T>` or `&Call`.
    pub(super) is_lent: bool,
    /// The function that lists an argument's values.
    pub(super) choices: Option<Expr>,
}

pub(super) enum Role {
    ReadOnly(Type),
    Borrowed(Type),
    Mutable(Type),
    Shared(Type),
    Provided(Type),
    Call,
    Argument(Argument),
}

pub(super) struct Argument {
    pub(super) name: Ident,
    /// The type that is decoded, such as `String` for `&str`.
    pub(super) owned: Type,
    pub(super) passing: Passing,
}

pub(super) enum Passing {
    Value,
    Reference,
    OptionalReference,
    /// Flattened, and put in rmcp's `Parameters`, which has this path.
    Parameters(Path),
}

impl Role {
    pub(super) fn state(&self) -> Option<&Type> {
        match self {
            Self::ReadOnly(state)
            | Self::Borrowed(state)
            | Self::Mutable(state)
            | Self::Shared(state) => Some(state),
            _ => None,
        }
    }

    pub(super) fn provided(&self) -> Option<&Type> {
        if let Self::Provided(provided) = self { Some(provided) } else { None }
    }

    pub(super) fn borrows_state(&self) -> bool {
        matches!(self, Self::ReadOnly(_) | Self::Borrowed(_) | Self::Mutable(_))
    }
}

impl Parameter {
    /// Also leaves `input` as rustc will accept it.
    pub(super) fn take_from(input: &mut FnArg, errors: &mut Errors) -> syn::Result<Self> {
        let attributes = match input {
            FnArg::Receiver(receiver) => &mut receiver.attrs,
            FnArg::Typed(typed) => &mut typed.attrs,
        };
        let is_for_field =
            |it: &mut Attribute| FIELD_ATTRIBUTES.iter().any(|name| it.path().is_ident(name));
        let mut field_attributes: Vec<_> = attributes.extract_if(.., is_for_field).collect();
        let choices = take_choices(attributes, errors);
        let cfgs = attributes.iter().filter(|it| it.path().is_ident("cfg")).cloned().collect();
        let (role, written, is_lent) = match input {
            FnArg::Receiver(receiver) => {
                (receiver_role(receiver)?, receiver.to_token_stream(), false)
            }
            FnArg::Typed(typed) => {
                let written = typed.ty.to_token_stream();
                let role = role(&typed.pat, ungroup(&typed.ty))?;
                let is_reference = matches!(ungroup(&typed.ty), Type::Reference(_));
                if matches!(role, Role::ReadOnly(_)) {
                    show_lifetime(&mut typed.ty);
                }
                let is_lent = is_reference
                    && matches!(role, Role::Shared(_) | Role::Provided(_) | Role::Call);
                (role, written, is_lent)
            }
        };
        if let Role::Argument(Argument { passing: Passing::Parameters(_), .. }) = role {
            field_attributes.push(parse_quote!(#[serde(flatten)]));
        }
        Ok(Self { role, written, cfgs, field_attributes, is_lent, choices })
    }
}

fn take_choices(attributes: &mut Vec<Attribute>, errors: &mut Errors) -> Option<Expr> {
    let mut choices = None;
    options::parse_each(options::take(attributes, errors), &["choices"], errors, |_, option| {
        choices = Some(option.expression("Book::sheet_names")?);
        Ok(())
    });
    choices
}

/// `Parameters<T>`, unless the crate declares that itself.
fn rmcp_parameters(pattern: &Pat, ty: &Type) -> Option<Argument> {
    let segment = last_segment(ty, "Parameters")?;
    let owned = type_argument(segment)?.clone();
    let is_own = omissions::with_source(|(source, _)| {
        let scope = source.scope_at(ty.span());
        let items = source.resolve(ty, scope, &[]).items;
        items.into_iter().any(|item| source.authors_crate(item).is_some())
    });
    let Type::Path(written) = ungroup(ty) else { return None };
    let mut path = written.path.clone();
    path.segments.last_mut()?.arguments = PathArguments::None;
    let name = argument_name(pattern).unwrap_or_else(|_| Ident::new("parameters", ty.span()));
    (is_own != Some(true)).then_some(Argument { name, owned, passing: Passing::Parameters(path) })
}

fn receiver_role(receiver: &Receiver) -> syn::Result<Role> {
    let state = parse_quote_spanned!(receiver.self_token.span=> Self);
    match &receiver.kind {
        ReceiverKind::Reference(_, _, None) => Ok(Role::Borrowed(state)),
        ReceiverKind::Reference(_, _, Some(_)) => Ok(Role::Mutable(state)),
        _ => Err(Error::new_spanned(
            receiver,
            "the toolset keeps its state; write `&self` or `&mut self`",
        )),
    }
}

fn role(pattern: &Pat, ty: &Type) -> syn::Result<Role> {
    if let Some(role) = injected(ty)? {
        return Ok(role);
    }
    if let Some(argument) = rmcp_parameters(pattern, ty) {
        return Ok(Role::Argument(argument));
    }
    let (owned, passing) = match ty {
        Type::Reference(reference) => {
            match (owned_form(&reference.elem), injected(&reference.elem)?) {
                (Some(owned), _) if reference.mutability.is_none() && !is_static(ty) => {
                    (owned, Passing::Reference)
                }
                (Some(owned), _) => {
                    let owned = quote!(#owned).to_string().replace(' ', "");
                    let owned = owned
                        .trim_start_matches("::std::vec::")
                        .trim_start_matches("::std::string::");
                    let owned = owned.trim_start_matches("::std::path::");
                    return Err(Error::new_spanned(
                        ty,
                        format!("take this argument by value: write `{owned}`"),
                    ));
                }
                (None, Some(Role::ReadOnly(_))) => {
                    return Err(Error::new_spanned(
                        ty,
                        "`ReadOnly<S>` is a reference already; remove the `&`",
                    ));
                }
                (None, Some(_)) if reference.mutability.is_some() => {
                    return Err(Error::new_spanned(
                        ty,
                        "this is a handle, and needs no `&mut`; take it by value",
                    ));
                }
                (None, Some(role)) => return Ok(role),
                (None, None) if reference.mutability.is_some() => {
                    return Ok(Role::Mutable((*reference.elem).clone()));
                }
                (None, None) => return Ok(Role::Borrowed((*reference.elem).clone())),
            }
        }
        _ => match optional_reference(ty) {
            Some(owned) => (
                parse_quote_spanned!(ty.span()=> ::core::option::Option<#owned>),
                Passing::OptionalReference,
            ),
            None => (ty.clone(), Passing::Value),
        },
    };
    Ok(Role::Argument(Argument { name: argument_name(pattern)?, owned, passing }))
}

fn argument_name(pattern: &Pat) -> syn::Result<Ident> {
    match pattern {
        Pat::Ident(binding) => Ok(binding.ident.clone()),
        _ => Err(Error::new_spanned(
            pattern,
            "agents pass arguments by name; write a plain name here, with `#[serde(flatten)]` if \
             the type's fields are the arguments",
        )),
    }
}

/// One of the runtime's own types, by its bare name or through the crate's.
fn injected(ty: &Type) -> syn::Result<Option<Role>> {
    let Type::Path(path) = ungroup(ty) else { return Ok(None) };
    let segments: Vec<&PathSegment> = path.path.segments.iter().collect();
    let last = match segments[..] {
        [last] if path.qself.is_none() => last,
        [.., parent, last] if crate::runtime_path::is_runtime(&parent.ident) => last,
        _ => return Ok(None),
    };
    let inner = || {
        let message = format!("say what it holds: write `{}<YourType>`", last.ident);
        type_argument(last).cloned().ok_or_else(|| Error::new_spanned(ty, message))
    };
    Ok(match last.ident.to_string().as_str() {
        "ReadOnly" => Some(Role::ReadOnly(inner()?)),
        "Shared" => Some(Role::Shared(inner()?)),
        "Provided" => Some(Role::Provided(inner()?)),
        "Call" if last.arguments.is_none() => Some(Role::Call),
        _ => None,
    })
}

/// The type that owns a `str`, a `[T]` or a `Path`.
fn owned_form(ty: &Type) -> Option<Type> {
    let span = ty.span();
    match ungroup(ty) {
        Type::Slice(slice) => {
            let item = &slice.elem;
            Some(parse_quote_spanned!(span=> ::std::vec::Vec<#item>))
        }
        ty if last_segment(ty, "str").is_some() => {
            Some(parse_quote_spanned!(span=> ::std::string::String))
        }
        ty if last_segment(ty, "Path").is_some_and(|it| it.arguments.is_none()) => {
            Some(parse_quote_spanned!(span=> ::std::path::PathBuf))
        }
        _ => None,
    }
}

fn optional_reference(ty: &Type) -> Option<Type> {
    match ungroup(option_of(ty)?) {
        inner @ Type::Reference(reference)
            if reference.mutability.is_none() && !is_static(inner) =>
        {
            owned_form(&reference.elem)
        }
        _ => None,
    }
}

fn is_static(ty: &Type) -> bool {
    matches!(ty, Type::Reference(reference) if reference.lifetime.as_ref().is_some_and(|it| it.ident == "static"))
}

pub(super) fn option_of(ty: &Type) -> Option<&Type> {
    type_argument(last_segment(ty, "Option")?)
}

fn last_segment<'t>(ty: &'t Type, name: &str) -> Option<&'t PathSegment> {
    let Type::Path(path) = ungroup(ty) else { return None };
    path.path.segments.last().filter(|segment| segment.ident == name)
}

fn type_argument(segment: &PathSegment) -> Option<&Type> {
    let PathArguments::AngleBracketed(arguments) = &segment.arguments else { return None };
    arguments.args.iter().find_map(|argument| match argument {
        GenericArgument::Type(ty) => Some(ty),
        _ => None,
    })
}

/// A type that came through `macro_rules!` is wrapped in an invisible group.
fn ungroup(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => ungroup(&group.elem),
        Type::Paren(parenthesised) => ungroup(&parenthesised.elem),
        ty => ty,
    }
}

/// Writes `ReadOnly<'_, S>`, so that `ReadOnly<S>` passes the lints against hidden lifetimes.
fn show_lifetime(ty: &mut Type) {
    *ty = ungroup(ty).clone();
    if let Type::Path(path) = ty
        && let Some(PathSegment { arguments: PathArguments::AngleBracketed(arguments), .. }) =
            path.path.segments.last_mut()
        && arguments.args.len() == 1
    {
        arguments.args.insert(0, parse_quote!('_));
    }
}
