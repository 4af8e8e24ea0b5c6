//! Decodes Rust types from a [`Document`], with the same conventions as serde_json.

mod error;
mod key;
mod parameters;

use serde::de::{self, DeserializeOwned, DeserializeSeed, Deserializer, Error as _, Visitor};
use webmcp_tool_core::decoding::Decoding;
use webmcp_tool_core::json::{Cursor, Document, Packed, Position, Token};

pub(super) use self::error::{DecodeError, Recorder};
use self::error::{note_decoded, note_ignored};
use self::key::KeyDecoder;
pub(super) use self::parameters::Parameters;

type Result<T> = std::result::Result<T, DecodeError>;

/// `decoding` is told what serde did, and why it failed if it did.
pub(crate) fn decode<T: DeserializeOwned>(
    document: &Document<'_>,
    decoding: &mut Decoding,
) -> Option<T> {
    let (mut recorder, mut value) = (Recorder::default(), None);
    let root = Decoder::start(document, &mut recorder);
    let failure = T::deserialize(root).map(|decoded| value = Some(decoded)).err();
    recorder.finish(root.at, failure, decoding);
    value
}

#[derive(Clone, Copy)]
pub(super) struct Decoder<'de> {
    document: &'de Document<'de>,
    at: Position,
}

impl<'de> Decoder<'de> {
    #[inline(never)]
    pub(super) fn start(document: &'de Document<'de>, recorder: &mut Recorder) -> Self {
        recorder.start();
        Self { document, at: document.resolve(0) }
    }

    #[inline]
    fn token(self) -> Token {
        self.document.token(self.at)
    }

    /// One copy per type, not one per field of that type.
    #[inline(never)]
    fn decode<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        seed.deserialize(self).map_err(|error| error.at(self.at))
    }

    #[inline]
    fn contents(self, len: u32) -> Contents<'de> {
        Contents { value: self, cursor: self.document.contents(self.at), left: len, last: None }
    }

    /// An adjacently tagged enum asks for its tag and content as two fields. If the content comes
    /// first serde buffers it, and then reads integer keys differently, so the tag is put first.
    fn fields(self, names: &[&str]) -> Option<Contents<'de>> {
        let Token::Object { len, .. } = self.token() else { return None };
        let mut entries = self.contents(len);
        if let ([_, content], 2) = (names, len)
            && self.document.key(self.at + 1) == *content
        {
            entries.last = entries.cursor.next_entry(self.document);
        }
        Some(entries)
    }

    #[inline]
    fn number<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.token() {
            Token::Integer(Packed(number @ ..0)) => visitor.visit_i64(number),
            Token::Integer(Packed(number)) => visitor.visit_u64(number.cast_unsigned()),
            Token::Huge(Packed(number)) => visitor.visit_u64(number),
            Token::Float(Packed(number)) => visitor.visit_f64(number),
            _ => Err(DecodeError::wrong_type(&visitor)),
        }
    }
}

/// Each hint reaches one `visit_` method, so that the others are left out of the module.
macro_rules! forward {
    ($target:ident: $($method:ident($($unused:ty),*))*) => {$(
        #[inline]
        fn $method<V: Visitor<'de>>(self, $(_: $unused,)* visitor: V) -> Result<V::Value> {
            self.$target(visitor)
        }
    )*};
}

impl<'de> Deserializer<'de> for Decoder<'de> {
    type Error = DecodeError;

    forward!(number:
        deserialize_i8() deserialize_i16() deserialize_i32() deserialize_i64() deserialize_i128()
        deserialize_u8() deserialize_u16() deserialize_u32() deserialize_u64() deserialize_u128()
        deserialize_f32() deserialize_f64());
    forward!(deserialize_str: deserialize_char() deserialize_string() deserialize_identifier());
    forward!(deserialize_bytes: deserialize_byte_buf());
    forward!(deserialize_unit: deserialize_unit_struct(&'static str));
    forward!(deserialize_seq: deserialize_tuple(usize) deserialize_tuple_struct(&'static str, usize));

    fn deserialize_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.token() {
            Token::Null => visitor.visit_unit(),
            Token::Boolean(value) => visitor.visit_bool(value),
            Token::Text { .. } => self.deserialize_str(visitor),
            Token::Array { .. } => self.deserialize_seq(visitor),
            Token::Object { .. } => self.deserialize_map(visitor),
            _ => self.number(visitor),
        }
    }

    fn deserialize_bool<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.token() {
            Token::Boolean(value) => visitor.visit_bool(value),
            _ => Err(DecodeError::wrong_type(&visitor)),
        }
    }

    fn deserialize_str<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.document.text(self.at) {
            Some(text) => visitor.visit_borrowed_str(text),
            None => Err(DecodeError::wrong_type(&visitor)),
        }
    }

    fn deserialize_bytes<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.document.text(self.at) {
            Some(text) => visitor.visit_borrowed_bytes(text.as_bytes()),
            None => self.deserialize_seq(visitor),
        }
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.token() {
            Token::Null => visitor.visit_none(),
            _ => visitor.visit_some(self),
        }
    }

    fn deserialize_unit<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.token() {
            Token::Null => visitor.visit_unit(),
            _ => Err(DecodeError::wrong_type(&visitor)),
        }
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let Token::Array { len, .. } = self.token() else {
            return Err(DecodeError::wrong_type(&visitor));
        };
        let mut items = self.contents(len);
        let value = visitor.visit_seq(&mut items)?;
        items.finish().map(|()| value)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        match self.token() {
            Token::Object { len, .. } => visitor.visit_map(self.contents(len)),
            _ => Err(DecodeError::wrong_type(&visitor)),
        }
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        _: &'static str,
        fields: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        match self.fields(fields) {
            Some(entries) => visitor.visit_map(entries),
            None => Err(DecodeError::wrong_type(&visitor)),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value> {
        let Self { document, at } = self;
        let variant = match self.token() {
            Token::Text { .. } => Variant { name: document.key(at), payload: None },
            Token::Object { len: 1, .. } => {
                let payload = Self { document, at: document.resolve(at + 2) };
                Variant { name: document.key(at + 1), payload: Some(payload) }
            }
            _ => return Err(DecodeError::wrong_type(&visitor)),
        };
        visitor.visit_enum(variant)
    }

    fn deserialize_ignored_any<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        note_ignored(self.at);
        visitor.visit_unit()
    }
}

struct Contents<'de> {
    /// The current item, or the value of the current key.
    value: Decoder<'de>,
    cursor: Cursor,
    left: u32,
    /// An entry that was put off until the end.
    last: Option<(Position, Position)>,
}

impl<'de> Contents<'de> {
    fn advance_item(&mut self) -> Option<Decoder<'de>> {
        note_decoded(self.value.at);
        self.value.at = self.cursor.next_item(self.value.document)?;
        self.left -= 1;
        Some(self.value)
    }

    /// A tuple does not ask past its last item.
    #[inline(never)]
    fn finish(&self) -> Result<()> {
        note_decoded(self.value.at);
        if self.left == 0 { Ok(()) } else { Err(DecodeError::custom("too many items")) }
    }

    fn advance_key(&mut self) -> Option<&'de str> {
        note_decoded(self.value.at);
        let (key, value) =
            self.cursor.next_entry(self.value.document).or_else(|| self.last.take())?;
        self.value.at = value;
        self.value.document.text(key)
    }
}

impl<'de> de::SeqAccess<'de> for Contents<'de> {
    type Error = DecodeError;

    #[inline]
    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.advance_item().map(|item| item.decode(seed)).transpose()
    }

    fn size_hint(&self) -> Option<usize> {
        Some(self.left as usize)
    }
}

impl<'de> de::MapAccess<'de> for Contents<'de> {
    type Error = DecodeError;

    #[inline]
    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.advance_key().map(|key| seed.deserialize(KeyDecoder(key))).transpose()
    }

    #[inline]
    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        self.value.decode(seed)
    }
}

/// An externally tagged variant: `"Name"` or `{"Name": payload}`.
struct Variant<'de> {
    name: &'de str,
    payload: Option<Decoder<'de>>,
}

impl<'de> Variant<'de> {
    fn payload(self) -> Result<Decoder<'de>> {
        self.payload.ok_or_else(|| DecodeError::wrong_type(&"a variant with its data"))
    }
}

impl<'de> de::EnumAccess<'de> for Variant<'de> {
    type Error = DecodeError;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self)> {
        Ok((seed.deserialize(KeyDecoder(self.name))?, self))
    }
}

impl<'de> de::VariantAccess<'de> for Variant<'de> {
    type Error = DecodeError;

    fn unit_variant(self) -> Result<()> {
        self.payload.map_or(Ok(()), de::Deserialize::deserialize)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        self.payload()?.decode(seed)
    }

    fn tuple_variant<V: Visitor<'de>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.payload()?.deserialize_seq(visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, _: &[&str], visitor: V) -> Result<V::Value> {
        self.payload()?.deserialize_map(visitor)
    }
}
