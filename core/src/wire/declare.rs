//! The macros that declare requests, replies and values.

/// Declares the input of an operation, or a part of one. Its doc comment documents the operation
/// in every language.
///
/// Required fields become the arguments of `new`, and optional ones become setters, so a later
/// release can add an optional field without breaking a caller.
macro_rules! request {
    (
        $(#[doc = $doc:literal])*
        pub struct $name:ident {
            $($(#[doc = $required_doc:literal])* $required:ident: $Required:ty,)*
        } $(optional {
            $($(#[doc = $optional_doc:literal])* $optional:ident: $Optional:ty,)*
        })?
    ) => {
        $(#[doc = $doc])*
        #[derive(Debug, Clone)]
        #[non_exhaustive]
        pub struct $name {
            $($(#[doc = $required_doc])* pub $required: $Required,)*
            $($($(#[doc = $optional_doc])* pub $optional: Option<$Optional>,)*)?
        }

        impl $name {
            /// A request with its required fields.
            #[allow(clippy::too_many_arguments)]
            pub fn new($($required: impl Into<$Required>),*) -> Self {
                Self { $($required: $required.into(),)* $($($optional: None,)*)? }
            }

            $($(
                $(#[doc = $optional_doc])*
                #[must_use]
                pub fn $optional(mut self, $optional: impl Into<$Optional>) -> Self {
                    self.$optional = Some($optional.into());
                    self
                }
            )*)?
        }

        $crate::wire::request!(@shorthand $name $($Required),*);

        #[allow(unused_variables, unused_imports)]
        const _: () = {
            use $crate::wire::{
                AnyField, Digest, Field, Fields, Invalid, Object, Request, field_name,
            };

            impl Request for $name {
                fn take(object: &mut Object) -> Result<Self, Invalid> {
                    $(let $required = object.optional(field_name!($required))?;)*
                    $($(let $optional = object.optional(field_name!($optional))?;)*)?
                    Ok(Self {
                        $($required: object.require(field_name!($required), $required)?,)*
                        $($($optional,)*)?
                    })
                }
            }

            impl Fields for $name {
                fn visit(&self, visit: &mut dyn FnMut(&'static str, &dyn AnyField)) {
                    $(visit(field_name!($required), &self.$required);)*
                    $($(visit(field_name!($optional), &self.$optional);)*)?
                }
            }

            impl Field for $name {
                const LARGE: bool = false $(|| <$Required>::LARGE)*;

                fn read(json: &serde_json::value::RawValue) -> Result<Self, Invalid> {
                    Object::read(json, Self::take)
                }

                fn check(&self) -> Result<(), Invalid> {
                    <dyn Fields>::check_each(self)
                }

                fn digest(&self, digest: &mut Digest) {
                    digest.fields(&<dyn Fields>::digests(self, &[]));
                }
            }

            #[cfg(feature = "manifest")]
            impl schemars::JsonSchema for $name {
                fn schema_name() -> std::borrow::Cow<'static, str> {
                    stringify!($name).into()
                }

                fn json_schema(schemas: &mut schemars::SchemaGenerator) -> schemars::Schema {
                    use $crate::wire::schema::{Property, object_schema};

                    let required = vec![$(Property {
                        name: field_name!($required),
                        doc: &[$($required_doc),*],
                        schema: schemas.subschema_for::<$Required>(),
                    }),*];
                    let optional = vec![$($(Property {
                        name: field_name!($optional),
                        doc: &[$($optional_doc),*],
                        schema: schemas.subschema_for::<$Optional>(),
                    }),*)?];
                    object_schema(&[$($doc),*], required, optional)
                }
            }
        };
    };
    // A request with no required field can be given as `()`, and one with a single required
    // field as that field.
    (@shorthand $name:ident) => {
        impl Default for $name {
            fn default() -> Self {
                Self::new()
            }
        }

        impl From<()> for $name {
            fn from((): ()) -> Self {
                Self::new()
            }
        }
    };
    (@shorthand $name:ident $Only:ty) => {
        impl<T: Into<$Only>> From<T> for $name {
            fn from(only: T) -> Self {
                Self::new(only)
            }
        }
    };
    (@shorthand $name:ident $($Several:ty),*) => {};
}
pub(crate) use request;

/// A field's name, without the `r#` that a keyword needs.
macro_rules! field_name {
    (r#type) => {
        "type"
    };
    ($name:ident) => {
        stringify!($name)
    };
}
pub(crate) use field_name;

/// Declares a struct that an operation returns. Every field is always on the wire.
macro_rules! reply {
    ($(#[$meta:meta])* pub struct $($rest:tt)*) => {
        #[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
        #[cfg_attr(feature = "manifest", derive(schemars::JsonSchema))]
        $(#[$meta])*
        #[serde(rename_all = "camelCase")]
        #[non_exhaustive]
        pub struct $($rest)*
    };
}
pub(crate) use reply;

/// Declares an enum whose variants are strings on the wire, for requests, replies and records alike.
macro_rules! string_enum {
    ($(#[$meta:meta])* pub enum $name:ident $variants:tt) => {
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        #[derive(serde::Serialize, serde::Deserialize)]
        #[cfg_attr(feature = "manifest", derive(schemars::JsonSchema))]
        $(#[$meta])*
        #[serde(rename_all = "snake_case")]
        #[non_exhaustive]
        pub enum $name $variants

        $crate::wire::field_with_serde!($name);
        $crate::wire::display_as_on_the_wire!($name);
    };
}
pub(crate) use string_enum;

/// Prints a string enum as it is spelt on the wire and in the other languages.
macro_rules! display_as_on_the_wire {
    ($name:ident) => {
        impl std::fmt::Display for $name {
            fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
                serde::Serialize::serialize(self, f)
            }
        }
    };
}
pub(crate) use display_as_on_the_wire;

/// Lets a type that serde reads and writes be a field of a request.
macro_rules! field_with_serde {
    ($name:ident $(, check = $check:expr)?) => {
        impl $crate::wire::Field for $name {
            fn read(
                json: &serde_json::value::RawValue,
            ) -> Result<Self, $crate::wire::Invalid> {
                $crate::wire::read_with_serde(json)
            }

            $(fn check(&self) -> Result<(), $crate::wire::Invalid> {
                $check(self)
            })?

            fn digest(&self, digest: &mut $crate::wire::Digest) {
                digest.bytes($crate::wire::to_json(self).as_bytes());
            }
        }
    };
}
pub(crate) use field_with_serde;

/// Gives a type a JSON Schema that is written out wherever the type is used.
macro_rules! inline_schema {
    ($Type:ty, $schema:tt) => {
        #[cfg(feature = "manifest")]
        impl schemars::JsonSchema for $Type {
            fn inline_schema() -> bool {
                true
            }

            fn schema_name() -> std::borrow::Cow<'static, str> {
                stringify!($Type).into()
            }

            fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
                schemars::json_schema!($schema)
            }
        }
    };
}
pub(crate) use inline_schema;
