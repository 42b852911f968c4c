//! Walks any reply for what all have in common, without the cost of writing its JSON.

use std::fmt::{Display, Error};

use serde::Serialize;
use serde::ser::{
    Impossible, SerializeMap, SerializeSeq, SerializeStruct, SerializeTuple, Serializer,
};

use crate::tally::Tally;

#[derive(Default)]
pub struct Gist {
    /// A digest of the reply's `id`, or 0.
    pub id: u64,
    pub replayed: bool,
}

/// Also counts each status and other word of the reply.
pub fn gist(reply: &impl Serialize, tally: &mut Tally) -> Gist {
    let mut walker = Walker { tally, gist: Gist::default(), depth: 0, field: "" };
    reply.serialize(&mut walker).unwrap();
    walker.gist
}

struct Walker<'a> {
    tally: &'a mut Tally,
    gist: Gist,
    depth: u32,
    field: &'static str,
}

type Walked = Result<(), Error>;

macro_rules! skip {
    ($($method:ident($($type:ty),*))*) => {$(
        fn $method(self $(, _: $type)*) -> Walked {
            Ok(())
        }
    )*};
}

macro_rules! enter {
    ($($method:ident($($type:ty),*))*) => {$(
        fn $method(self $(, _: $type)*) -> Result<Self, Error> {
            self.depth += 1;
            Ok(self)
        }
    )*};
}

macro_rules! pass_through {
    ($($method:ident($($type:ty),*))*) => {$(
        fn $method<T: Serialize + ?Sized>(self $(, _: $type)*, value: &T) -> Walked {
            value.serialize(self)
        }
    )*};
}

macro_rules! never {
    ($($method:ident($($type:ty),*))*) => {$(
        fn $method(self $(, _: $type)*) -> Result<Impossible<(), Error>, Error> {
            Err(Error)
        }
    )*};
}

impl Serializer for &mut Walker<'_> {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeTupleStruct = Impossible<(), Error>;
    type SerializeTupleVariant = Impossible<(), Error>;
    type SerializeStructVariant = Impossible<(), Error>;

    skip! {
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64)
        serialize_f32(f32) serialize_f64(f64) serialize_char(char) serialize_bytes(&[u8])
        serialize_none() serialize_unit() serialize_unit_struct(&'static str)
    }
    enter! {
        serialize_seq(Option<usize>) serialize_tuple(usize) serialize_map(Option<usize>)
        serialize_struct(&'static str, usize)
    }
    pass_through! {
        serialize_some() serialize_newtype_struct(&'static str)
        serialize_newtype_variant(&'static str, u32, &'static str)
    }
    never! {
        serialize_tuple_struct(&'static str, usize)
        serialize_tuple_variant(&'static str, u32, &'static str, usize)
        serialize_struct_variant(&'static str, u32, &'static str, usize)
    }

    fn serialize_bool(self, value: bool) -> Walked {
        self.gist.replayed |= value && self.depth == 1 && self.field == "replayed";
        Ok(())
    }

    fn serialize_str(self, text: &str) -> Walked {
        if self.depth == 1 && self.field == "id" {
            self.gist.id = text.bytes().fold(0, |sum, byte| sum.rotate_left(7) ^ u64::from(byte));
        }
        Ok(())
    }

    fn collect_str<T: Display + ?Sized>(self, _: &T) -> Walked {
        Ok(())
    }

    fn serialize_unit_variant(self, list: &'static str, _: u32, word: &'static str) -> Walked {
        self.tally.see(if list.ends_with("Event") { "EventType" } else { list }, word);
        Ok(())
    }
}

macro_rules! compound {
    ($($trait:ident: $($method:ident($($field:ident)?))*;)*) => {$(
        impl $trait for &mut Walker<'_> {
            type Ok = ();
            type Error = Error;

            $(fn $method<T: Serialize + ?Sized>(
                &mut self,
                $($field: &'static str,)?
                value: &T,
            ) -> Walked {
                $(self.field = $field;)?
                value.serialize(&mut **self)
            })*

            fn end(self) -> Walked {
                self.depth -= 1;
                Ok(())
            }
        }
    )*};
}

compound! {
    SerializeSeq: serialize_element();
    SerializeTuple: serialize_element();
    SerializeMap: serialize_key() serialize_value();
    SerializeStruct: serialize_field(field);
}
