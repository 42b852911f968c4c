//! The macro that turns the operation table into dispatch, typed methods and manifest entries.

/// A typed method, which takes a key if its mode does. `$book` gets from `self` to the book.
macro_rules! method {
    (atomic $($rest:tt)*) => { $crate::api::table::method!(keyed $($rest)*); };
    (keyed $vis:vis $name:ident($Input:ident) -> $Answer:ty, $book:expr) => {
        #[doc = concat!("Runs [`", stringify!($Input), "`], once for each key.")]
        $vis fn $name(self, key: impl Into<$crate::Key>, input: impl Into<$Input>) -> $Answer {
            $book(self).call(Command::from(input.into()).key(key), |reply| match reply {
                Reply::$Input(output) => Some(output),
                _ => None,
            })
        }
    };
    ($mode:ident $vis:vis $name:ident($Input:ident) -> $Answer:ty, $book:expr) => {
        #[doc = concat!("Runs [`", stringify!($Input), "`].")]
        $vis fn $name(self, input: impl Into<$Input>) -> $Answer {
            $book(self).call(Command::from(input.into()), |reply| match reply {
                Reply::$Input(output) => Some(output),
                _ => None,
            })
        }
    };
}
pub(super) use method;

/// Reads the table in `operations.rs`. A line `keyed transfer(Transfer) -> Transaction;` under
/// `ledger` declares the operation `ledger.transfer`, run by the function `ledger::transfer`.
macro_rules! operations {
    (
        book {$(
            $book_mode:ident $book_name:ident($BookInput:ident) -> $BookOutput:ty
                $(, $book_flag:ident)*;
        )*}
        $(
            #[cfg($cfg:meta)]
            $machine:ident as $Machine:ident {
                $($mode:ident $name:ident($Input:ident) -> $Output:ty $(, $flag:ident)*;)*
            } rules {
                $($rule:ident($RuleInput:ident) -> $RuleOutput:ty;)*
            }
        )*
    ) => {
        /// The typed methods of a book, for whatever can run a [`Command`]: a book in memory at
        /// a given time, or a store.
        pub trait Operations: Sized {
            /// What a call gives: a `Result`, or a future of one.
            type Answer<T: Send + 'static>;

            /// Runs a command, and takes its output out of the reply.
            fn call<T: Send + 'static>(
                self,
                command: Command,
                output: fn(Reply) -> Option<T>,
            ) -> Self::Answer<T>;

            $($crate::api::table::method!(
                $book_mode $book_name($BookInput) -> Self::Answer<$BookOutput>,
                std::convert::identity
            );)*

            $(
                #[doc = concat!("The operations of [`", stringify!($machine), "`](crate::", stringify!($machine), ").")]
                #[cfg($cfg)]
                fn $machine(self) -> $Machine<Self> {
                    $Machine(self)
                }
            )*
        }

        $(
            #[cfg($cfg)]
            impl<B: Operations> $Machine<B> {
                $($crate::api::table::method!(
                    $mode pub $name($Input) -> B::Answer<$Output>,
                    |machine: Self| machine.0
                );)*
            }
        )*

        pub(super) static RULES: &[RuleEntry] = &[$($(
            #[cfg($cfg)]
            RuleEntry {
                name: concat!(stringify!($machine), ".", stringify!($rule)),
                large: <$RuleInput>::LARGE,
                run: |json| {
                    let output: $RuleOutput = $crate::$machine::$rule(<$RuleInput>::read(json)?)?;
                    Ok($crate::wire::to_json(&output))
                },
            },
        )*)*];

        #[cfg(feature = "manifest")]
        pub(super) fn describe_rules(manifest: &mut $crate::api::manifest::Manifest) {
            $($(
                #[cfg($cfg)]
                manifest.rule::<$RuleInput, $RuleOutput>(
                    concat!(stringify!($machine), ".", stringify!($rule)),
                );
            )*)*
        }

        $crate::api::table::operations! {
            @dispatch
            $([all()] $book_mode [stringify!($book_name)] [book::$book_name] [$($book_flag)*]
                ($BookInput) -> $BookOutput;)*
            $($([$cfg] $mode [concat!(stringify!($machine), ".", stringify!($name))]
                [$crate::$machine::$name] [$($flag)*] ($Input) -> $Output;)*)*
        }
    };
    (
        @dispatch
        $([$cfg:meta] $mode:ident [$name:expr] [$function:path] [$($flag:ident)*]
            ($Input:ident) -> $Output:ty;)*
    ) => {
        /// The output of any operation, named after its request.
        #[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
        #[serde(untagged)]
        #[non_exhaustive]
        #[allow(clippy::large_enum_variant)]
        pub enum Reply {$(
            #[doc = concat!("What [`", stringify!($Input), "`] gives.")]
            #[cfg($cfg)]
            $Input($Output),
        )*}

        $(
            #[cfg($cfg)]
            impl InTable for $Input {
                type Output = $Output;

                const NAME: &'static str = $name;
                const HANDLER: Handler<Self, $Output> = Handler::$mode($function)$(.$flag())*;
                const INTO_REPLY: fn($Output) -> Reply = Reply::$Input;
            }

            #[cfg($cfg)]
            impl From<$Input> for Command {
                fn from(input: $Input) -> Self {
                    Self::new(std::sync::Arc::new(input))
                }
            }
        )*

        pub(super) static OPERATIONS: &[OperationEntry] = &[$(#[cfg($cfg)] OperationEntry::of::<$Input>(),)*];

        #[cfg(feature = "manifest")]
        pub(super) fn describe_operations(manifest: &mut $crate::api::manifest::Manifest) {
            $(#[cfg($cfg)] manifest.operation::<$Input, $Output>(&OperationEntry::of::<$Input>());)*
        }
    };
}
pub(super) use operations;
