//! A plan as one flat JSON array, which a module reads back in a tenth of the code that serde's
//! derives would take. Fields go in order, a list after its length, and a variant after its number.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{
    ArrayRule, Count, Entry, Literal, Node, NumberRule, ObjectRule, Pattern, Plan, Property, Step,
    StringRule, ToolPlan,
};
use crate::json::{Document, Position, Token};

impl ToolPlan {
    /// One line of text.
    pub fn pack(&self) -> String {
        let mut values = Vec::new();
        self.write(&mut values);
        serde_json::Value::Array(values).to_string()
    }

    /// The text must be `pack`'s, which the fingerprint and the ABI version see to.
    pub fn unpack(text: &str) -> Option<Self> {
        Some(Self::read(&mut Reader { document: &Document::parse(text, 1).ok()?, at: 0 }))
    }
}

impl Serialize for ToolPlan {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&self.pack())
    }
}

impl<'de> Deserialize<'de> for ToolPlan {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::unpack(&String::deserialize(deserializer)?)
            .ok_or_else(|| de::Error::custom("not a plan"))
    }
}

struct Reader<'d> {
    document: &'d Document<'d>,
    at: Position,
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
    fn write(&self, values: &mut Vec<serde_json::Value>);
    fn read(reader: &mut Reader<'_>) -> Self;
}

macro_rules! pack_scalars {
    ($($ty:ty: |$own:ident| $write:expr, |$reader:ident| $read:expr;)*) => {$(
        impl Pack for $ty {
            fn write(&self, values: &mut Vec<serde_json::Value>) {
                let $own = self;
                values.push($write.into());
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

/// No `T` here starts with a null of its own.
impl<T: Pack> Pack for Option<T> {
    fn write(&self, values: &mut Vec<serde_json::Value>) {
        match self {
            Some(value) => value.write(values),
            None => values.push(serde_json::Value::Null),
        }
    }

    #[inline(never)]
    fn read(reader: &mut Reader<'_>) -> Self {
        (!reader.take_null()).then(|| T::read(reader))
    }
}

impl<T: Pack> Pack for Vec<T> {
    fn write(&self, values: &mut Vec<serde_json::Value>) {
        values.push(self.len().into());
        self.iter().for_each(|item| item.write(values));
    }

    #[inline(never)]
    fn read(reader: &mut Reader<'_>) -> Self {
        (0..u32::read(reader)).map(|_| T::read(reader)).collect()
    }
}

macro_rules! pack_structs {
    ($($name:ident { $($field:ident),* })*) => {$(
        impl Pack for $name {
            fn write(&self, values: &mut Vec<serde_json::Value>) {
                $(self.$field.write(values);)*
            }

            fn read(reader: &mut Reader<'_>) -> Self {
                Self { $($field: Pack::read(reader)),* }
            }
        }
    )*};
}

pack_structs! {
    ToolPlan { input, output }
    Plan { nodes, patterns }
    NumberRule { integer, single, min, max, above, below, multiple_of }
    StringRule { length, patterns }
    Count { min, max }
    ArrayRule { prefix, items, length, unique }
    ObjectRule { properties, entries, closed, size }
    Property { name, node, required, needs }
    Entry { key, value }
    Pattern { wording, steps, classes }
}

macro_rules! pack_enums {
    ($($name:ident { $zero:ident, $($number:literal: $variant:ident $(($($field:ident),*))?),* })*) => {$(
        impl Pack for $name {
            fn write(&self, values: &mut Vec<serde_json::Value>) {
                match self {
                    Self::$zero => values.push(0.into()),
                    $(Self::$variant $(($($field),*))? => {
                        values.push($number.into());
                        $($($field.write(values);)*)?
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
        7: Array(rule), 8: Object(rule), 9: Tagged(branches), 10: Untagged(branches)
    }
    Literal { Null, 1: Boolean(value), 2: Number(value), 3: String(value) }
    Step {
        Match, 1: Class(class), 2: Split(first, second), 3: Jump(target), 4: Start, 5: End,
        6: Boundary(wanted)
    }
}
