//! Ids that the book makes from keys.

/// Declares the id of something that a keyed command makes.
macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize)]
        pub struct $name(uuid::Uuid);

        impl From<uuid::Uuid> for $name {
            fn from(id: uuid::Uuid) -> Self {
                Self(id)
            }
        }

        impl From<$name> for uuid::Uuid {
            fn from(id: $name) -> Self {
                id.0
            }
        }

        impl std::str::FromStr for $name {
            type Err = uuid::Error;

            fn from_str(text: &str) -> Result<Self, uuid::Error> {
                text.parse().map(Self)
            }
        }

        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                self.0.fmt(f)
            }
        }

        impl $crate::wire::Field for $name {
            fn read(
                json: &serde_json::value::RawValue,
            ) -> Result<Self, $crate::wire::Invalid> {
                let problem = "must be an id that the book gave (a UUID), not a key";
                String::read(json)?.parse().map_err(|_| $crate::wire::Invalid::new(problem))
            }

            fn digest(&self, digest: &mut $crate::wire::Digest) {
                digest.bytes(self.0.as_bytes());
            }
        }

        $crate::wire::inline_schema!($name, { "type": "string" });
    };
}
pub(crate) use id;

/// The id of a further record of the command that made `first`.
pub(crate) fn derive_id<Id: From<uuid::Uuid>>(first: impl Into<uuid::Uuid>, role: &str) -> Id {
    uuid::Uuid::new_v5(&first.into(), role.as_bytes()).into()
}
