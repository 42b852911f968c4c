//! Joins the machines into one book: the registry, and one enum each for all errors and all events.

use serde::Serialize;

use super::Cause;
use crate::kernel::Error;

/// Takes each machine's enum of errors, its enum of events, and its modules for the registry.
macro_rules! machines {
    ($(#[cfg($cfg:meta)] $Machine:ident($Errors:ty, $Events:ty, $($module:expr),+);)*) => {
        pub(crate) static REGISTRY: $crate::kernel::Registry =
            $crate::kernel::Registry(&[$crate::kernel::MODULE, $($(#[cfg($cfg)] $module,)+)*]);

        /// The cause of an [`Error`](crate::Error): a refusal by the book or by a machine, or a
        /// fault of the storage.
        #[derive(Debug, Clone, PartialEq, Eq, thiserror::Error, serde::Serialize)]
        #[serde(untagged)]
        #[non_exhaustive]
        pub enum Cause {
            /// A refusal that any operation can give.
            #[error(transparent)]
            Book(#[from] $crate::BookError),
            /// The storage failed. This does not mean that the request was refused.
            #[error(transparent)]
            Storage(#[from] $crate::StorageError),
            $(
                #[doc = concat!("A refusal by [`", stringify!($Machine), "`].")]
                #[cfg($cfg)]
                #[error(transparent)]
                $Machine(#[from] $Errors),
            )*
        }

        impl Cause {
            /// `None` only for an enum of errors that has no line in `machines!`.
            pub(super) fn of(error: &$crate::Error) -> Option<Self> {
                $(#[cfg($cfg)] if let Some(cause) = error.downcast::<$Errors>() {
                    return Some(Self::$Machine(cause.clone()));
                })*
                let book = error.downcast().cloned().map(Self::Book);
                book.or_else(|| error.downcast().cloned().map(Self::Storage))
            }
        }

        #[cfg(feature = "manifest")]
        pub(super) fn describe_errors(manifest: &mut $crate::api::manifest::Manifest) {
            manifest.errors::<$crate::BookError>("book");
            manifest.errors::<$crate::StorageError>("storage");
            $(#[cfg($cfg)] manifest.errors::<$Errors>(stringify!($Machine));)*
        }

        /// What an event reports.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, serde::Serialize)]
        #[cfg_attr(feature = "manifest", derive(schemars::JsonSchema))]
        #[serde(untagged)]
        #[non_exhaustive]
        pub enum EventType {
            /// An event of the book itself.
            Book($crate::BookEvent),
            $(
                #[doc = concat!("An event of [`", stringify!($Machine), "`].")]
                #[cfg($cfg)]
                $Machine($Events),
            )*
        }

        $crate::wire::display_as_on_the_wire!(EventType);

        impl EventType {
            pub(super) fn named(name: &str) -> Option<Self> {
                $(#[cfg($cfg)] if let Some(event) = $crate::kernel::EventName::named(name) {
                    return Some(Self::$Machine(event));
                })*
                $crate::kernel::EventName::named(name).map(Self::Book)
            }
        }

        impl<'a> serde::Deserialize<'a> for EventType {
            fn deserialize<D: serde::Deserializer<'a>>(text: D) -> Result<Self, D::Error> {
                let name = String::deserialize(text)?;
                Self::named(&name).ok_or_else(|| {
                    serde::de::Error::custom(format_args!("there is no event {name:.64}"))
                })
            }
        }

        impl From<$crate::BookEvent> for EventType {
            fn from(event: $crate::BookEvent) -> Self {
                Self::Book(event)
            }
        }

        $(
            #[cfg($cfg)]
            impl From<$Events> for EventType {
                fn from(event: $Events) -> Self {
                    Self::$Machine(event)
                }
            }
        )*
    };
}
pub(super) use machines;

impl Error {
    /// The cause, with its typed fields.
    #[allow(clippy::expect_used)]
    pub fn cause(&self) -> &Cause {
        let cause = self.cause_as(Cause::of).and_then(Option::as_ref);
        cause.expect("every enum of errors has a line in `machines!`")
    }
}

impl Serialize for Error {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        #[derive(Serialize)]
        struct WireError<'a> {
            #[serde(flatten)]
            cause: &'a Cause,
            message: String,
            status: u16,
            replayed: bool,
            step: Option<usize>,
        }
        let (cause, message, status) = (self.cause(), self.to_string(), self.status());
        WireError { cause, message, status, replayed: self.replayed(), step: self.step() }
            .serialize(serializer)
    }
}

#[cfg(test)]
mod tests {
    /// A fetch reads a book's kinds with `GROUP_CONCAT`, which MySQL cuts off at 1,024 bytes.
    #[test]
    fn the_names_of_all_kinds_fit_in_one_cell_of_mysql() {
        let kinds = crate::api::REGISTRY.0.iter().flat_map(|module| module.kinds);
        let names = Vec::from_iter(kinds.map(|kind| kind.name)).join(" ");
        assert!(names.len() <= 1024, "{} bytes: {names}", names.len());
    }
}
