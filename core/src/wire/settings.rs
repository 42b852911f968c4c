//! Settings, which every machine declares, takes and shows in the same way.

/// Declares each setting once: as a field of a reply, and as an optional field of each request
/// that follows. The reply gets `initial`, which gives the defaults. Each request gets `over`, which
/// overrides older settings with those that it gives.
///
/// `others` depend on a context, such as a currency's scale. Each names a function that gives its
/// default in that context, and after `by` one that converts a given value. A number that
/// stored settings may lack needs `#[serde(default)]`.
macro_rules! settings {
    (
        $(#[doc = $doc:literal])*
        pub struct $name:ident($Context:ty) {
            switches { $($(#[doc = $switch_doc:literal])* $switch:ident = $on:literal;)* }
            numbers {$(
                $(#[doc = $number_doc:literal])* $(#[serde $absent:tt])?
                $number:ident = $default:tt in $range:expr;
            )*}
            others {$(
                $(#[doc = $other_doc:literal])*
                $other:ident: $Given:ty => $Kept:ty = $initial:expr, by $read:expr;
            )*}
        }
        $($requests:tt)*
    ) => {
        $crate::wire::reply! {
            $(#[doc = $doc])*
            #[derive(serde::Deserialize)]
            pub struct $name {
                $($(#[doc = $switch_doc])* pub $switch: bool,)*
                $($(#[doc = $number_doc])* $(#[serde $absent])? pub $number: i64,)*
                $($(#[doc = $other_doc])* pub $other: $Kept,)*
            }
        }

        impl $name {
            pub(crate) fn initial(_context: $Context) -> Self {
                Self { $($switch: $on,)* $($number: $default,)* $($other: $initial(_context),)* }
            }
        }

        $crate::wire::settings!(@each [$($requests)*] [
            $($(#[doc = $switch_doc])* $switch: bool,)*
            $($(#[doc = $number_doc])* $number: i64,)*
            $($(#[doc = $other_doc])* $other: $Given,)*
        ] {
            pub(crate) fn over(
                &self,
                old: &$name,
                _context: $Context,
            ) -> Result<$name, $crate::wire::Invalid> {
                Ok($name {
                    $($switch: self.$switch.unwrap_or(old.$switch),)*
                    $($number: $crate::wire::bounded(
                        stringify!($number),
                        self.$number.unwrap_or(old.$number),
                        $range,
                    )?,)*
                    $($other: match &self.$other {
                        Some(given) => $read(given, _context)?,
                        None => old.$other.clone(),
                    },)*
                })
            }
        });
    };
    (
        @each [$($(#[doc = $doc:literal])* pub struct $name:ident $required:tt optional $own:tt)*]
        $settings:tt $methods:tt
    ) => {$(
        $crate::wire::settings!(@one [$(#[doc = $doc])* pub struct $name $required] $own $settings);

        impl $name $methods
    )*};
    (@one [$($head:tt)*] { $($own:tt)* } [$($settings:tt)*]) => {
        $crate::wire::request! { $($head)* optional { $($own)* $($settings)* } }
    };
}
pub(crate) use settings;
