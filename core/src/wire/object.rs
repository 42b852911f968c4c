//! Taking a request's JSON objects and lists apart.

use std::borrow::Cow;
use std::fmt;

use serde::Deserialize;
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::{Field, Invalid, MAX_ITEMS, invalid};

type Member<'a> = (Cow<'a, str>, &'a RawValue);

/// The members of a JSON object, with their values unparsed.
pub(crate) fn members(json: &RawValue) -> Result<Vec<Member<'_>>, Invalid> {
    #[derive(Deserialize)]
    struct Name<'a>(#[serde(borrow)] Cow<'a, str>);
    struct Members;

    impl<'a> Visitor<'a> for Members {
        type Value = Result<Vec<Member<'a>>, Invalid>;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("an object")
        }

        fn visit_map<Map: MapAccess<'a>>(self, mut map: Map) -> Result<Self::Value, Map::Error> {
            let (mut members, mut count) = (Vec::<Member>::new(), 0);
            let mut repeated = None;
            while let Some((Name(name), value)) = map.next_entry()? {
                count += 1;
                if count > MAX_ITEMS {
                    continue;
                }
                if members.iter().any(|(earlier, _)| *earlier == name) {
                    repeated = Some(Invalid::new(format_args!("has {name:.64} twice")));
                }
                members.push((name, value));
            }
            let few = Invalid::ensure(count <= MAX_ITEMS, "has too many names");
            Ok(few.and(repeated.map_or(Ok(members), Err)))
        }
    }

    Invalid::ensure(json.get().starts_with('{'), "must be an object")?;
    serde::Deserializer::deserialize_map(json, Members)
        .map_err(|_| Invalid::new("has a name that is not valid Unicode"))?
}

pub(super) fn check_length(length: usize) -> Result<(), Invalid> {
    Invalid::ensure(length <= MAX_ITEMS, "must have at most 1000 items")
}

/// The items of a list, unparsed. Those past the limit take no memory.
pub(super) fn items(json: &RawValue) -> Result<Vec<&RawValue>, Invalid> {
    struct Items;

    impl<'a> Visitor<'a> for Items {
        type Value = Vec<&'a RawValue>;

        fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
            f.write_str("a list")
        }

        fn visit_seq<List: SeqAccess<'a>>(
            self,
            mut list: List,
        ) -> Result<Self::Value, List::Error> {
            let mut items = Vec::new();
            while let Some(item) = list.next_element()? {
                items.truncate(MAX_ITEMS);
                items.push(item);
            }
            Ok(items)
        }
    }

    let items = serde::Deserializer::deserialize_seq(json, Items)
        .map_err(|_| Invalid::new("must be a list"))?;
    check_length(items.len())?;
    Ok(items)
}

/// A JSON object whose members are taken one by one, by their Rust names.
pub(crate) struct Object<'a>(Vec<Member<'a>>);

impl<'a> Object<'a> {
    /// Reads `json` with `take`, and refuses whatever that leaves.
    pub(crate) fn read<T>(
        json: &'a RawValue,
        take: impl FnOnce(&mut Self) -> Result<T, Invalid>,
    ) -> Result<T, Invalid> {
        let mut object = Self(members(json)?);
        let taken = take(&mut object)?;
        object.unknown().map_or(Ok(taken), Err)
    }

    fn unknown(&self) -> Option<Invalid> {
        self.0.first().map(|(name, _)| Invalid::unknown(name))
    }

    pub(crate) fn raw(&mut self, name: &str) -> Option<&'a RawValue> {
        let index = self.0.iter().position(|(given, _)| given.chars().eq(camel_case(name)))?;
        Some(self.0.remove(index).1)
    }

    /// `null` is refused like any other wrong type. Encoders write NaN as `null`, and a NaN
    /// amount must never pass for "no amount, so all of it".
    pub(crate) fn optional<T: Field>(&mut self, name: &str) -> Result<Option<T>, Invalid> {
        self.raw(name).map(T::read).transpose().map_err(|invalid| invalid.within(name))
    }

    /// Requires a field, once all have been taken. If it is missing and a member is left over, the
    /// error names that member, which is likely a misspelling.
    pub(crate) fn require<T>(&self, name: &str, value: Option<T>) -> Result<T, Invalid> {
        value.ok_or_else(|| self.unknown().unwrap_or_else(|| invalid(name, "is required")))
    }
}

pub(crate) fn camel_case(snake_case: &str) -> impl Iterator<Item = char> {
    let before = std::iter::once(' ').chain(snake_case.chars());
    before.zip(snake_case.chars()).filter_map(|pair| match pair {
        (_, '_') => None,
        ('_', letter) => Some(letter.to_ascii_uppercase()),
        (_, letter) => Some(letter),
    })
}
