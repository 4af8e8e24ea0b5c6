//! Tells a refusal of a value's shape from a type's own validation of its content.

use crate::description::{Refusal, RefusalKind};

/// What serde itself says through `Error::custom`.
const SERDE_MESSAGES: [&str; 6] = [
    "unknown field `",
    "can only flatten",
    "i128 is not supported",
    "u128 is not supported",
    "no variant of enum ",
    NO_VARIANT,
];
const NO_VARIANT: &str = "data did not match any variant of ";

/// `try_from`, `Uuid` and their like refuse values that no schema could have ruled out.
pub fn is_validation(refusal: &Refusal) -> bool {
    match refusal.kind {
        RefusalKind::InvalidType | RefusalKind::MissingField | RefusalKind::UnknownField => false,
        RefusalKind::InvalidValue | RefusalKind::InvalidLength | RefusalKind::UnknownVariant => {
            true
        }
        RefusalKind::Custom => !SERDE_MESSAGES.iter().any(|own| refusal.message.starts_with(own)),
    }
}

/// An untagged enum's refusal, whose reasons are among the dropped errors.
pub fn matched_no_variant(refusal: &Refusal) -> bool {
    refusal.message.starts_with(NO_VARIANT)
}

pub fn missing_field(refusal: &Refusal) -> Option<&str> {
    refusal.subject.as_deref().filter(|_| refusal.kind == RefusalKind::MissingField)
}

/// The message without the value that was refused.
pub fn reason(refusal: &Refusal) -> &str {
    refusal.message.split(", got ").next().unwrap_or_default()
}

pub fn are_alike(one: &Refusal, other: &Refusal) -> bool {
    one.path == other.path && reason(one) == reason(other)
}

/// The variants that serde listed on refusing `name`.
pub fn known_variants<'a>(refusal: &'a Refusal, name: &str) -> Option<Vec<&'a str>> {
    if refusal.kind != RefusalKind::UnknownVariant || refusal.subject.as_deref() != Some(name) {
        return None;
    }
    let (_, listed) = refusal.message.split_once(", expected one of ")?;
    Some(listed.split('`').skip(1).step_by(2).collect())
}
