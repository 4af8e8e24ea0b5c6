//! A plan as one flat JSON array, which a module reads back in a tenth of the code that serde's
//! derives would take. Fields go in order, a list after its length, and a variant after its number.
//!
//! A node id above all before it is written as its distance from the highest, negated. Tools of one
//! form then have the same text, which compresses.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{
    ArrayRule, Count, Entry, Literal, Name, Node, NodeId, NumberRule, ObjectRule, Pattern, Plan,
    Property, Roots, Spelling, Step, StringRule, Style,
};
use crate::json::{Document, Position, Token};

impl Node {
    /// Equal for equal nodes.
    pub fn pack(&self) -> String {
        packed(self)
    }
}

fn packed(value: &impl Pack) -> String {
    let mut writer = Writer::default();
    value.write(&mut writer);
    serde_json::Value::Array(writer.values).to_string()
}

impl Plan {
    /// One line of text.
    pub fn pack(&self) -> String {
        packed(self)
    }

    /// The text must be `pack`'s, which the fingerprint and the ABI version see to.
    pub fn unpack(text: &str) -> Option<Self> {
        Some(Self::read(&mut Reader {
            document: &Document::parse(text, 1).ok()?,
            at: 0,
            highest: 0,
        }))
    }
}

impl Serialize for Plan {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.pack())
    }
}

impl<'de> Deserialize<'de> for Plan {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::unpack(&String::deserialize(deserializer)?)
            .ok_or_else(|| de::Error::custom("not a plan"))
    }
}

#[derive(Default)]
struct Writer {
    values: Vec<serde_json::Value>,
    highest: u32,
}

struct Reader<'d> {
    document: &'d Document<'d>,
    at: Position,
    highest: u32,
}

impl Reader<'_> {
    /// Steps over a null, if one is next.
    #[inline(never)]
    fn take_null(&mut self) -> bool {
        let is_null = matches!(self.document.token(self.at + 1), Token::Null);
        self.at += u32::from(is_null);
        is_null
    }
}

trait Pack: Sized {
    fn write(&self, writer: &mut Writer);
    fn read(reader: &mut Reader<'_>) -> Self;
}

macro_rules! pack_scalars {
    ($($ty:ty: |$own:ident| $write:expr, |$reader:ident| $read:expr;)*) => {$(
        impl Pack for $ty {
            fn write(&self, writer: &mut Writer) {
                let $own = self;
                writer.values.push($write.into());
            }

            #[inline(never)]
            fn read($reader: &mut Reader<'_>) -> Self {
                $read
            }
        }
    )*};
}

pack_scalars! {
    f64: |it| *it, |reader| {
        reader.at += 1;
        reader.document.token(reader.at).number().unwrap_or_default()
    };
    String: |it| it.as_str(), |reader| {
        reader.at += 1;
        reader.document.key(reader.at).to_owned()
    };
    u32: |it| *it, |reader| f64::read(reader) as u32;
    bool: |it| u32::from(*it), |reader| u32::read(reader) == 1;
}

impl Pack for NodeId {
    fn write(&self, writer: &mut Writer) {
        let distance = i64::from(writer.highest) - i64::from(self.0);
        writer.values.push(if distance < 0 { distance.into() } else { self.0.into() });
        writer.highest = writer.highest.max(self.0);
    }

    #[inline(never)]
    fn read(reader: &mut Reader<'_>) -> Self {
        let written = f64::read(reader);
        if written >= 0.0 {
            return Self(written as u32);
        }
        reader.highest += -written as u32;
        Self(reader.highest)
    }
}

impl Pack for Plan {
    fn write(&self, writer: &mut Writer) {
        self.nodes.write(writer);
        self.patterns.write(writer);
        writer.highest = 0;
        self.tools.write(writer);
        self.state.write(writer);
    }

    fn read(reader: &mut Reader<'_>) -> Self {
        let (nodes, patterns) = (Pack::read(reader), Pack::read(reader));
        reader.highest = 0;
        Self { nodes, patterns, tools: Pack::read(reader), state: Pack::read(reader) }
    }
}

/// No `T` here starts with a null of its own.
impl<T: Pack> Pack for Option<T> {
    fn write(&self, writer: &mut Writer) {
        match self {
            Some(value) => value.write(writer),
            None => writer.values.push(serde_json::Value::Null),
        }
    }

    #[inline(never)]
    fn read(reader: &mut Reader<'_>) -> Self {
        (!reader.take_null()).then(|| T::read(reader))
    }
}

impl<T: Pack> Pack for Box<T> {
    fn write(&self, writer: &mut Writer) {
        T::write(self, writer);
    }

    fn read(reader: &mut Reader<'_>) -> Self {
        Self::new(T::read(reader))
    }
}

impl<T: Pack> Pack for Vec<T> {
    fn write(&self, writer: &mut Writer) {
        writer.values.push(self.len().into());
        self.iter().for_each(|item| item.write(writer));
    }

    #[inline(never)]
    fn read(reader: &mut Reader<'_>) -> Self {
        (0..u32::read(reader)).map(|_| T::read(reader)).collect()
    }
}

macro_rules! pack_structs {
    ($($name:ident { $($field:ident),* })*) => {$(
        impl Pack for $name {
            fn write(&self, writer: &mut Writer) {
                $(self.$field.write(writer);)*
            }

            fn read(reader: &mut Reader<'_>) -> Self {
                Self { $($field: Pack::read(reader)),* }
            }
        }
    )*};
}

pack_structs! {
    Roots { input, output, error }
    NumberRule { integer, single, has_limits, min, max, above, below, multiple_of }
    StringRule { length, patterns, number, holds_number }
    Count { min, max }
    ArrayRule { prefix, items, length, unique, spelling }
    ObjectRule { properties, entries, closed, size, spelling, may_hide_fields, ignored_keys, secret_keys }
    Name { text, aliases, likenesses }
    Property { name, node, required, needs, leads_group, has_bad_default, default, blanks }
    Entry { key, value }
    Pattern { wording, steps, classes }
}

macro_rules! pack_enums {
    ($($name:ident { $zero:ident, $($number:literal: $variant:ident $(($($field:ident),*))?),* })*) => {$(
        impl Pack for $name {
            fn write(&self, writer: &mut Writer) {
                match self {
                    Self::$zero => writer.values.push(0.into()),
                    $(Self::$variant $(($($field),*))? => {
                        writer.values.push($number.into());
                        $($($field.write(writer);)*)?
                    })*
                }
            }

            fn read(reader: &mut Reader<'_>) -> Self {
                match u32::read(reader) {
                    $($number => {
                        $($(let $field = Pack::read(reader);)*)?
                        Self::$variant $(($($field),*))?
                    })*
                    _ => Self::$zero,
                }
            }
        }
    )*};
}

pack_enums! {
    Node {
        Never, 1: Any, 2: Null, 3: Boolean, 4: Number(rule), 5: String(rule), 6: Enum(literals),
        7: Array(rule), 8: Object(rule), 9: Union(style, branches)
    }
    Style { Tagged, 1: Choice, 2: Untagged, 3: Flattened }
    Spelling { Unknown, 1: Exact, 2: Parsed }
    Literal { Null, 1: Boolean(value), 2: Number(value), 3: String(value) }
    Step {
        Match, 1: Class(class), 2: Split(first, second), 3: Jump(target), 4: Start, 5: End,
        6: Boundary(wanted)
    }
}
