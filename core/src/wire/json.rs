//! Reading JSON into derived types, with little code for each type.
//!
//! `serde_json` compiles a copy of its parser for every struct, and for both of the forms that a
//! struct can take. With a hundred types that is a quarter of the wasm module. Here it only splits
//! objects and lists into unparsed pieces, in functions that all types share.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::value::{MapAccessDeserializer, MapDeserializer, SeqDeserializer, StrDeserializer};
use serde::de::{DeserializeOwned, Deserializer, Error as _, IntoDeserializer, MapAccess, Visitor};
use serde_json::value::RawValue;
use serde_json::{Error, Result};

pub(crate) fn from_json<T: DeserializeOwned>(json: &str) -> Result<T> {
    from_raw(piece(json)?)
}

pub(crate) fn from_raw<T: DeserializeOwned>(json: &RawValue) -> Result<T> {
    T::deserialize(RawJson(json))
}

#[inline(never)]
fn piece(json: &str) -> Result<&RawValue> {
    serde_json::from_str(json)
}

#[derive(Clone, Copy, Deserialize)]
#[serde(transparent)]
struct RawJson<'a>(#[serde(borrow)] &'a RawValue);

type Members<'a> = MapDeserializer<'a, std::vec::IntoIter<(RawJson<'a>, RawJson<'a>)>, Error>;

impl<'a> RawJson<'a> {
    #[inline(never)]
    fn text(self) -> Result<Cow<'a, str>> {
        #[derive(Deserialize)]
        struct Text<'a>(#[serde(borrow)] Cow<'a, str>);
        Ok(Text::deserialize(self.0)?.0)
    }

    /// Callers and nodes can only give integers within ±2^53. So one far beyond that is damage, and
    /// would make the next sum overflow.
    #[inline(never)]
    fn integer(self) -> Result<i64> {
        let number: i64 = self.0.get().trim_matches('"').parse().map_err(Error::custom)?;
        let in_range = number.unsigned_abs() < 1 << 62;
        in_range
            .then_some(number)
            .ok_or_else(|| Error::custom(format_args!("{number} is out of range")))
    }

    #[inline(never)]
    fn items(self) -> Result<SeqDeserializer<std::vec::IntoIter<Self>, Error>> {
        Ok(SeqDeserializer::new(Vec::deserialize(self.0)?.into_iter()))
    }

    #[inline(never)]
    fn members(self) -> Result<Members<'a>> {
        struct Pairs;

        impl<'a> Visitor<'a> for Pairs {
            type Value = Vec<(RawJson<'a>, RawJson<'a>)>;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("an object")
            }

            fn visit_map<Map>(self, mut map: Map) -> std::result::Result<Self::Value, Map::Error>
            where
                Map: MapAccess<'a>,
            {
                std::iter::from_fn(|| map.next_entry().transpose()).collect()
            }
        }

        Ok(MapDeserializer::new(self.0.deserialize_map(Pairs)?.into_iter()))
    }
}

impl<'a> IntoDeserializer<'a, Error> for RawJson<'a> {
    type Deserializer = Self;

    fn into_deserializer(self) -> Self {
        self
    }
}

/// An integer has quotes where it is a map's key.
macro_rules! integers {
    ($($method:ident $visit:ident),*) => {$(
        fn $method<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
            visitor.$visit(self.0.get().trim_matches('"').parse().map_err(Error::custom)?)
        }
    )*};
}

impl<'a> Deserializer<'a> for RawJson<'a> {
    type Error = Error;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        self.0.deserialize_any(visitor)
    }

    serde::forward_to_deserialize_any! {
        <V: Visitor<'a>> bool f32 f64 char bytes byte_buf unit unit_struct
    }

    integers! {
        deserialize_i8 visit_i8, deserialize_i16 visit_i16, deserialize_i32 visit_i32,
        deserialize_i128 visit_i128,
        deserialize_u8 visit_u8, deserialize_u16 visit_u16, deserialize_u32 visit_u32,
        deserialize_u64 visit_u64, deserialize_u128 visit_u128
    }

    fn deserialize_i64<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_i64(self.integer()?)
    }

    fn deserialize_str<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_str(&self.text()?)
    }

    fn deserialize_string<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_str(visitor)
    }

    fn deserialize_identifier<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        self.deserialize_str(visitor)
    }

    fn deserialize_ignored_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        if self.0.get() == "null" { visitor.visit_none() } else { visitor.visit_some(self) }
    }

    fn deserialize_newtype_struct<V: Visitor<'a>>(self, _: &str, visitor: V) -> Result<V::Value> {
        visitor.visit_newtype_struct(self)
    }

    fn deserialize_seq<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        self.items()?.deserialize_any(visitor)
    }

    fn deserialize_tuple<V: Visitor<'a>>(self, _: usize, visitor: V) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'a>>(
        self,
        _: &str,
        _: usize,
        visitor: V,
    ) -> Result<V::Value> {
        self.deserialize_seq(visitor)
    }

    fn deserialize_map<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_map(&mut self.members()?)
    }

    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _: &str,
        _: &[&str],
        visitor: V,
    ) -> Result<V::Value> {
        self.deserialize_map(visitor)
    }

    fn deserialize_enum<V: Visitor<'a>>(self, _: &str, _: &[&str], visitor: V) -> Result<V::Value> {
        if self.0.get().starts_with('"') {
            return visitor.visit_enum(StrDeserializer::new(&self.text()?));
        }
        visitor.visit_enum(MapAccessDeserializer::new(&mut self.members()?))
    }
}

/// Writing JSON fails only for a map whose keys are not strings, and this crate has none.
#[allow(clippy::expect_used)]
pub(crate) fn to_json(value: &impl serde::Serialize) -> String {
    serde_json::to_string(value).expect("every map has string keys")
}
