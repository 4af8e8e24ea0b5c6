//! Writes JSON as serde_json does, but refuses what would reach JavaScript changed: integers past
//! 2^53 - 1, NaN and infinity.

mod container;
mod error;

use serde::ser::{Error as _, Serialize, Serializer};
use webmcp_tool_core::check::{Follower, Schema};
use webmcp_tool_core::json::{Document, OWN_DEPTH, is_safe, push_float, push_string};

use self::container::Container;
pub use self::error::EncodeError;

type Result<T = ()> = std::result::Result<T, EncodeError>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Integers {
    /// Only those that JavaScript holds exactly.
    Safe,
    /// All of 64 bits, for text that JavaScript does not read.
    Wide,
    /// Any, because they are put in quotes.
    Quoted,
    /// Each that is not safe becomes a string of its digits.
    Strings,
    /// Each that is not safe becomes a value that no schema takes unless it takes anything.
    Probes,
}

pub struct Encoder {
    json: String,
    integers: Integers,
    follower: Follower<'static>,
}

impl Encoder {
    pub fn encode<T: Serialize + ?Sized>(value: &T, integers: Integers) -> Result<String> {
        let mut encoder = Self::new(integers, None);
        value.serialize(&mut encoder).map(|()| encoder.json)
    }

    pub(super) fn new(integers: Integers, schema: Option<Schema<'static>>) -> Self {
        Self { json: String::with_capacity(128), integers, follower: Follower::new(schema) }
    }

    /// The JSON, and whether it is sure to fit the schema.
    pub(super) fn finish(self) -> (String, bool) {
        (self.json, self.follower.is_sure)
    }

    #[inline]
    fn raw(&mut self, text: &str) -> Result {
        self.json.push_str(text);
        Ok(())
    }

    #[inline]
    fn string(&mut self, text: &str) {
        push_string(&mut self.json, text);
    }

    fn integer(&mut self, digits: &str, safe: bool) -> Result {
        if safe { self.raw(digits) } else { self.unsafe_integer(digits) }
    }

    #[cold]
    fn unsafe_integer(&mut self, digits: &str) -> Result {
        self.follower.is_sure = false;
        match self.integers {
            Integers::Safe => return Err(EncodeError::unsafe_integer(digits)),
            Integers::Wide | Integers::Quoted => self.json.push_str(digits),
            Integers::Strings => self.string(digits),
            Integers::Probes => self.json.push_str(r#"[{"":0},0]"#),
        }
        Ok(())
    }

    fn float<F: zmij::Float + Into<f64>>(&mut self, number: F) -> Result {
        let start = self.json.len();
        self.follower.number(number.into(), false, size_of::<F>() == size_of::<f64>());
        push_float(&mut self.json, number);
        match number.into().is_finite() {
            true => Ok(()),
            false => Err(EncodeError::not_finite(self.json.get(start..).unwrap_or_default())),
        }
    }

    /// Nothing reads more than 64 bits back.
    fn wider_integer(&mut self, digits: &str) -> Result {
        self.follower.other();
        match self.integers {
            Integers::Quoted => self.raw(digits),
            _ => Err(EncodeError::unsafe_integer(digits)),
        }
    }

    /// Writes the JSON that the JSON string `quoted` holds.
    #[cold]
    fn disguised_json(&mut self, quoted: &str) -> Result {
        let parse =
            |json| Document::parse(json, OWN_DEPTH).map_err(|_| EncodeError::custom("bad JSON"));
        self.follower.is_sure = false;
        let string = parse(quoted)?;
        let value = parse(string.key(0))?;
        match value.find_unsafe_integer(0) {
            Some(0) => self.unsafe_integer(string.key(0).trim()),
            Some(_) if !matches!(self.integers, Integers::Wide | Integers::Quoted) => {
                Err(EncodeError::unsafe_integer(string.key(0)))
            }
            _ => self.raw(string.key(0)),
        }
    }

    #[inline]
    fn open(&mut self, variant: Option<&'static str>, bracket: char) -> Result<Container<'_>> {
        Ok(Container::open(self, variant, bracket))
    }
}

macro_rules! widen {
    ($wide:ident: $($method:ident $ty:ty),*) => {$(
        #[inline]
        fn $method(self, value: $ty) -> Result {
            self.$wide(value.into())
        }
    )*};
}

impl<'e> Serializer for &'e mut Encoder {
    type Ok = ();
    type Error = EncodeError;
    type SerializeSeq = Container<'e>;
    type SerializeTuple = Container<'e>;
    type SerializeTupleStruct = Container<'e>;
    type SerializeTupleVariant = Container<'e>;
    type SerializeMap = Container<'e>;
    type SerializeStruct = Container<'e>;
    type SerializeStructVariant = Container<'e>;

    widen!(serialize_i64: serialize_i8 i8, serialize_i16 i16, serialize_i32 i32);
    widen!(serialize_u64: serialize_u8 u8, serialize_u16 u16, serialize_u32 u32);

    fn serialize_bool(self, value: bool) -> Result {
        self.follower.boolean();
        self.raw(if value { "true" } else { "false" })
    }

    fn serialize_i64(self, value: i64) -> Result {
        self.follower.number(value as f64, true, true);
        self.integer(itoa::Buffer::new().format(value), is_safe(value))
    }

    fn serialize_u64(self, value: u64) -> Result {
        self.follower.number(value as f64, true, true);
        self.integer(itoa::Buffer::new().format(value), i64::try_from(value).is_ok_and(is_safe))
    }

    fn serialize_i128(self, value: i128) -> Result {
        match i64::try_from(value) {
            Ok(value) => self.serialize_i64(value),
            Err(_) if value > 0 => self.serialize_u128(value.cast_unsigned()),
            Err(_) => self.wider_integer(itoa::Buffer::new().format(value)),
        }
    }

    fn serialize_u128(self, value: u128) -> Result {
        match u64::try_from(value) {
            Ok(value) => self.serialize_u64(value),
            Err(_) => self.wider_integer(itoa::Buffer::new().format(value)),
        }
    }

    fn serialize_f32(self, value: f32) -> Result {
        self.float(value)
    }

    fn serialize_f64(self, value: f64) -> Result {
        self.float(value)
    }

    fn serialize_char(self, value: char) -> Result {
        self.serialize_str(value.encode_utf8(&mut [0; 4]))
    }

    #[inline]
    fn serialize_str(self, value: &str) -> Result {
        self.follower.text(value);
        self.string(value);
        Ok(())
    }

    fn serialize_bytes(self, value: &[u8]) -> Result {
        self.collect_seq(value)
    }

    fn serialize_none(self) -> Result {
        self.serialize_unit()
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result {
        value.serialize(self)
    }

    fn serialize_unit(self) -> Result {
        self.follower.null();
        self.raw("null")
    }

    fn serialize_unit_struct(self, _: &str) -> Result {
        self.serialize_unit()
    }

    fn serialize_unit_variant(self, _: &str, _: u32, variant: &str) -> Result {
        self.serialize_str(variant)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: &str, value: &T) -> Result {
        value.serialize(self)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        value: &T,
    ) -> Result {
        let mut object = self.open(None, '{')?;
        object.field(variant, value)?;
        object.close('}')
    }

    fn serialize_seq(self, _: Option<usize>) -> Result<Container<'e>> {
        self.open(None, '[')
    }

    fn serialize_tuple(self, _: usize) -> Result<Container<'e>> {
        self.open(None, '[')
    }

    fn serialize_tuple_struct(self, _: &str, _: usize) -> Result<Container<'e>> {
        self.open(None, '[')
    }

    fn serialize_tuple_variant(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Container<'e>> {
        self.open(Some(variant), '[')
    }

    fn serialize_map(self, _: Option<usize>) -> Result<Container<'e>> {
        self.open(None, '{')
    }

    fn serialize_struct(self, _: &str, _: usize) -> Result<Container<'e>> {
        self.open(None, '{')
    }

    fn serialize_struct_variant(
        self,
        _: &str,
        _: u32,
        variant: &'static str,
        _: usize,
    ) -> Result<Container<'e>> {
        self.open(Some(variant), '{')
    }
}
