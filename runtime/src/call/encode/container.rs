//! Encodes the contents of arrays and objects, and adds the path to an error on its way out.

use std::ops::Range;

use serde::ser::{self, Serialize};
use webmcp_tool_core::check::Open;

use super::{EncodeError, Encoder, Integers, Result};

pub struct Container<'e> {
    encoder: &'e mut Encoder,
    /// The tag of the object that this container is wrapped in.
    variant: Option<&'static str>,
    count: usize,
    open: Open<'static>,
    /// Where a map's current key was written, without its quotes.
    key: Range<usize>,
}

impl<'e> Container<'e> {
    pub(super) fn open(
        encoder: &'e mut Encoder,
        variant: Option<&'static str>,
        bracket: char,
    ) -> Self {
        if let Some(variant) = variant {
            encoder.follower.other();
            encoder.json.push('{');
            encoder.string(variant);
            encoder.json.push(':');
        }
        encoder.json.push(bracket);
        let open = encoder.follower.open(bracket == '{');
        Self { encoder, variant, count: 0, open, key: 0..0 }
    }

    pub(super) fn close(self, bracket: char) -> Result {
        self.encoder.follower.close(&self.open, self.count);
        self.encoder.json.push(bracket);
        if self.variant.is_some() {
            self.encoder.json.push('}');
        }
        Ok(())
    }

    #[inline]
    fn separate(&mut self) {
        if self.count > 0 {
            self.encoder.json.push(',');
        }
        self.count += 1;
    }

    #[inline]
    fn item<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
        self.encoder.follower.item(&self.open, self.count);
        self.separate();
        value.serialize(&mut *self.encoder).map_err(|error| self.locate(error, None))
    }

    pub(super) fn field<T: Serialize + ?Sized>(&mut self, name: &str, value: &T) -> Result {
        self.field_name(name);
        value.serialize(&mut *self.encoder).map_err(|error| self.locate(error, Some(name)))
    }

    fn field_name(&mut self, name: &str) {
        self.encoder.follower.field(&mut self.open, name);
        self.separate();
        self.encoder.string(name);
        self.encoder.json.push(':');
    }

    /// Turns the value written since `start` into a key.
    fn finish_key(&mut self, start: usize) -> Result {
        let json = &mut self.encoder.json;
        match json.as_bytes().get(start) {
            Some(b'"') => {}
            Some(b'[' | b'{' | b'n') | None => return Err(EncodeError::bad_key()),
            Some(_) => {
                json.insert(start, '"');
                json.push('"');
            }
        }
        self.key = start + 1..json.len() - 1;
        json.push(':');
        Ok(())
    }

    #[cold]
    #[inline(never)]
    fn locate(&self, error: EncodeError, key: Option<&str>) -> EncodeError {
        let error = match key {
            Some(key) => error.under_key(key),
            None => error.under_index(self.count - 1),
        };
        self.variant.into_iter().fold(error, EncodeError::under_key)
    }
}

macro_rules! implement {
    ($($name:ident::$method:ident($($key:ident)?) => $inner:ident, $bracket:literal;)*) => {$(
        impl ser::$name for Container<'_> {
            type Ok = ();
            type Error = EncodeError;

            #[inline]
            fn $method<T: Serialize + ?Sized>(&mut self, $($key: &'static str,)? value: &T) -> Result {
                self.$inner($($key,)? value)
            }

            #[inline]
            fn end(self) -> Result {
                self.close($bracket)
            }
        }
    )*};
}

implement! {
    SerializeSeq::serialize_element() => item, ']';
    SerializeTuple::serialize_element() => item, ']';
    SerializeTupleStruct::serialize_field() => item, ']';
    SerializeTupleVariant::serialize_field() => item, ']';
    SerializeStructVariant::serialize_field(name) => field, '}';
}

impl ser::SerializeMap for Container<'_> {
    type Ok = ();
    type Error = EncodeError;

    fn serialize_key<T: Serialize + ?Sized>(&mut self, key: &T) -> Result {
        self.encoder.follower.entry(&self.open, true);
        self.separate();
        let start = self.encoder.json.len();
        // A key is quoted, so JavaScript leaves its digits alone.
        let integers = std::mem::replace(&mut self.encoder.integers, Integers::Quoted);
        let written = key.serialize(&mut *self.encoder);
        self.encoder.integers = integers;
        written?;
        self.finish_key(start)
    }

    fn serialize_value<T: Serialize + ?Sized>(&mut self, value: &T) -> Result {
        self.encoder.follower.entry(&self.open, false);
        value
            .serialize(&mut *self.encoder)
            .map_err(|error| self.locate(error, self.encoder.json.get(self.key.clone())))
    }

    fn end(self) -> Result {
        self.close('}')
    }
}

/// serde_json's `RawValue`, and its `Number` under `arbitrary_precision`, pose as a struct whose
/// one field holds their JSON. The names are constants, so other structs compile without this.
#[inline(always)]
fn is_disguised_json(field: &str) -> bool {
    matches!(field.as_bytes(), [b'$', ..]) && field.starts_with("$serde_json::private::")
}

impl ser::SerializeStruct for Container<'_> {
    type Ok = ();
    type Error = EncodeError;

    #[inline(always)]
    fn serialize_field<T: Serialize + ?Sized>(&mut self, name: &'static str, value: &T) -> Result {
        if is_disguised_json(name) {
            self.encoder.json.pop();
            self.count = usize::MAX;
            return self.encoder.disguised_json(&Encoder::encode(value, Integers::Safe)?);
        }
        self.field(name, value)
    }

    #[inline]
    fn end(self) -> Result {
        let was_disguised = self.count == usize::MAX;
        if was_disguised { Ok(()) } else { self.close('}') }
    }
}
