//! Fills a [`Document`] from serde_json's parser.

use std::fmt;

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Visitor};

use super::document::{Document, Packed, Position, Token};

/// How serde_json hands over a float if any crate in the build turns on `arbitrary_precision`.
const NUMBER_MARKER: &str = "$serde_json::private::Number";

pub(crate) enum ParseError {
    TooDeep,
    Syntax(serde_json::Error),
}

impl<'s> Document<'s> {
    /// `max_depth` counts arrays and objects, the root included.
    pub(crate) fn parse(source: &'s str, max_depth: usize) -> Result<Self, ParseError> {
        let tokens = Vec::with_capacity(source.len() / 6 + 4);
        let mut document = Self { source, unescaped: String::new(), tokens };
        document.append(source, max_depth)?;
        Ok(document)
    }

    /// Replaces the string at `at` by the JSON that it holds, if `wanted` takes that kind of value.
    pub(crate) fn unquote(
        &mut self,
        at: Position,
        max_depth: usize,
        wanted: &dyn Fn(Token) -> bool,
    ) -> Option<Position> {
        // Strings within strings could otherwise copy the input once per level.
        if self.unescaped.len() > 2 * self.source.len() {
            return None;
        }
        let text = self.text(at)?.to_owned();
        let (root, kept_text) = (self.tokens.len(), self.unescaped.len());
        if self.append(&text, max_depth).is_err() || !wanted(self.tokens[root]) {
            self.tokens.truncate(root);
            self.unescaped.truncate(kept_text);
            return None;
        }
        self.tokens[at as usize] = Token::Moved(root as Position);
        Some(root as Position)
    }

    fn append(&mut self, json: &str, max_depth: usize) -> Result<(), ParseError> {
        let mut parser = serde_json::Deserializer::from_str(json);
        let parsed = Builder { document: self, depth_left: max_depth }.deserialize(&mut parser);
        // Any well-formed value is welcome, so the builder's only complaint is depth.
        parsed
            .and_then(|()| parser.end())
            .map_err(|e| if e.is_data() { ParseError::TooDeep } else { ParseError::Syntax(e) })
    }

    #[inline]
    fn push_text(&mut self, text: &str) {
        let mut start = text.as_ptr().addr().wrapping_sub(self.source.as_ptr().addr());
        if start >= self.source.len() {
            start = self.source.len() + self.unescaped.len();
            self.unescaped.push_str(text);
        }
        self.tokens.push(Token::Text { start: start as u32, len: text.len() as u32 });
    }
}

struct Builder<'d, 's> {
    document: &'d mut Document<'s>,
    depth_left: usize,
}

impl<'s> Builder<'_, 's> {
    #[inline]
    fn push<E>(self, token: Token) -> Result<(), E> {
        self.document.tokens.push(token);
        Ok(())
    }

    /// Reserves the container's own token, which is written once its end is known.
    fn open<E: de::Error>(&mut self) -> Result<usize, E> {
        self.depth_left = self.depth_left.checked_sub(1).ok_or_else(|| E::custom("too deep"))?;
        self.document.tokens.push(Token::Null);
        Ok(self.document.tokens.len() - 1)
    }

    #[inline]
    fn inner(&mut self) -> Builder<'_, 's> {
        Builder { document: self.document, depth_left: self.depth_left }
    }

    fn marked_number(&self, object: Position) -> Option<f64> {
        let digits = self.document.text(self.document.get(object, NUMBER_MARKER)?)?;
        digits.parse::<serde_json::Number>().ok()?.as_f64()
    }
}

impl<'de> DeserializeSeed<'de> for Builder<'_, '_> {
    type Value = ();

    #[inline]
    fn deserialize<D: Deserializer<'de>>(self, parser: D) -> Result<(), D::Error> {
        parser.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for Builder<'_, '_> {
    type Value = ();

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("JSON")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        self.push(Token::Null)
    }

    fn visit_bool<E>(self, value: bool) -> Result<(), E> {
        self.push(Token::Boolean(value))
    }

    fn visit_i64<E>(self, value: i64) -> Result<(), E> {
        self.push(Token::Integer(Packed(value)))
    }

    fn visit_u64<E>(self, value: u64) -> Result<(), E> {
        self.push(match i64::try_from(value) {
            Ok(value) => Token::Integer(Packed(value)),
            Err(_) => Token::Huge(Packed(value)),
        })
    }

    fn visit_f64<E>(self, value: f64) -> Result<(), E> {
        self.push(Token::from_float(value))
    }

    fn visit_str<E>(self, value: &str) -> Result<(), E> {
        self.document.push_text(value);
        Ok(())
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<(), A::Error> {
        let at = self.open()?;
        let mut len = 0;
        while items.next_element_seed(self.inner())?.is_some() {
            len += 1;
        }
        let tokens = &mut self.document.tokens;
        tokens[at] = Token::Array { len, end: tokens.len() as Position };
        Ok(())
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut entries: A) -> Result<(), A::Error> {
        let at = self.open()?;
        let mut len = 0;
        while entries.next_key_seed(self.inner())?.is_some() {
            entries.next_value_seed(self.inner())?;
            len += 1;
        }
        let tokens = &mut self.document.tokens;
        tokens[at] = Token::Object { len, end: tokens.len() as Position };
        if numbers_are_marked()
            && let Some(number) = self.marked_number(at as Position)
        {
            self.document.tokens.truncate(at);
            return self.push(Token::from_float(number));
        }
        Ok(())
    }
}

/// With `arbitrary_precision` a number holds its digits in a `String`, so it needs dropping.
const fn numbers_are_marked() -> bool {
    std::mem::needs_drop::<serde_json::Number>()
}
