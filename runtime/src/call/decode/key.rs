//! Decodes an object's key, which may stand for an integer, a boolean or a unit variant.

use std::str::FromStr;

use serde::de::{Deserializer, Error as _, Unexpected, Visitor};
use webmcp_tool_core::json::push_quoted;

use super::{DecodeError, Variant};

type Result<T> = std::result::Result<T, DecodeError>;

pub(super) struct KeyDecoder<'de>(pub(super) &'de str);

impl KeyDecoder<'_> {
    /// Takes only the one way of writing a value, or `"7"` and `"07"` would overwrite each other.
    fn parse<T: FromStr + ToString>(&self, type_name: &str) -> Result<T> {
        self.0.parse().ok().filter(|value: &T| value.to_string() == self.0).ok_or_else(|| {
            let mut expected = format!("keys of type {type_name}, not ");
            push_quoted(&mut expected, self.0);
            DecodeError::invalid_value(Unexpected::Map, &expected.as_str())
        })
    }
}

macro_rules! parsed {
    ($($method:ident $visit:ident $ty:ty,)*) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            visitor.$visit(self.parse::<$ty>(stringify!($ty))?)
        }
    )*};
}

impl<'de> Deserializer<'de> for KeyDecoder<'de> {
    type Error = DecodeError;

    #[inline]
    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_borrowed_str(self.0)
    }

    parsed! {
        deserialize_bool visit_bool bool,
        deserialize_i8 visit_i8 i8,
        deserialize_i16 visit_i16 i16,
        deserialize_i32 visit_i32 i32,
        deserialize_i64 visit_i64 i64,
        deserialize_i128 visit_i128 i128,
        deserialize_u8 visit_u8 u8,
        deserialize_u16 visit_u16 u16,
        deserialize_u32 visit_u32 u32,
        deserialize_u64 visit_u64 u64,
        deserialize_u128 visit_u128 u128,
        deserialize_f32 visit_f32 f32,
        deserialize_f64 visit_f64 f64,
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_some(self)
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value> {
        visitor.visit_enum(Variant { name: self.0, payload: None })
    }

    serde::forward_to_deserialize_any! {
        char str string bytes byte_buf unit unit_struct seq tuple tuple_struct map struct
        identifier ignored_any
    }
}
