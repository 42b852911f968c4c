//! The error that every call returns.

use std::any::Any;
use std::fmt;
use std::sync::{Arc, OnceLock};

use super::{BookError, StorageError};
use crate::value::ArithmeticError;
use crate::wire::{ErrorCause, Invalid};

/// Why a call did not do what it asked. Match on [`Error::cause`], or compare [`Error::code`].
#[derive(Clone)]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    cause: Arc<dyn ErrorCause>,
    step: Option<usize>,
    replayed: bool,
    /// See [`Error::cause_as`].
    converted: OnceLock<Arc<dyn Any + Send + Sync>>,
}

impl Error {
    fn new(cause: Arc<dyn ErrorCause>) -> Self {
        Self(Box::new(Details { cause, step: None, replayed: false, converted: OnceLock::new() }))
    }

    /// The stable name of the cause, such as `insufficient_funds`.
    pub fn code(&self) -> &'static str {
        self.0.cause.code_and_status().0
    }

    /// The HTTP status that suits the cause.
    pub fn status(&self) -> u16 {
        self.0.cause.code_and_status().1
    }

    /// Whether this is the remembered refusal of an earlier call with the same key.
    pub fn replayed(&self) -> bool {
        self.0.replayed
    }

    /// In an atomic batch, the index of the command that was refused.
    pub fn step(&self) -> Option<usize> {
        self.0.step
    }

    /// The cause, if it is of this enum.
    pub(crate) fn downcast<Cause: ErrorCause>(&self) -> Option<&Cause> {
        (&*self.0.cause as &dyn Any).downcast_ref()
    }

    /// Converts the cause once and caches it, so that a reference can be returned. It is
    /// type-erased because the kernel cannot name `Cause`, which lists every machine.
    pub(crate) fn cause_as<T: Any + Send + Sync>(&self, convert: fn(&Self) -> T) -> Option<&T> {
        self.0.converted.get_or_init(|| Arc::new(convert(self))).downcast_ref()
    }

    pub(crate) fn with_cause(&self, cause: impl ErrorCause) -> Self {
        let (cause, converted) = (Arc::new(cause), OnceLock::new());
        Self(Box::new(Details { cause, converted, ..*self.0 }))
    }

    pub(crate) fn at_step(mut self, step: Option<usize>) -> Self {
        self.0.step = step;
        self
    }

    pub(super) fn into_replayed(mut self) -> Self {
        self.0.replayed = true;
        self
    }

    pub(super) fn cause_json(&self) -> String {
        self.0.cause.to_json()
    }

    /// Whether a key remembers this error. It does if the book's state caused it, and not if the
    /// request was malformed or the storage failed.
    pub(crate) fn uses_up_key(&self) -> bool {
        match self.downcast::<BookError>() {
            Some(_) => matches!(self.status(), 404 | 409),
            None => self.downcast::<StorageError>().is_none(),
        }
    }
}

impl<Cause: ErrorCause> From<Cause> for Error {
    fn from(cause: Cause) -> Self {
        Self::new(Arc::new(cause))
    }
}

impl From<Invalid> for Error {
    fn from(invalid: Invalid) -> Self {
        Self::from(match invalid.into_parts() {
            (field, Some(problem)) => BookError::InvalidInput { field, problem },
            (field, None) => BookError::UnknownField { field },
        })
    }
}

/// Guards refuse any amount of a caller's that could overflow. Every other sum adds up parts of a
/// total that is known to fit, so an overflow here means that a stored amount is damaged.
impl From<ArithmeticError> for Error {
    fn from(error: ArithmeticError) -> Self {
        StorageError::damaged("amount", error).into()
    }
}

impl PartialEq for Error {
    fn eq(&self, other: &Self) -> bool {
        let parts = |error: &Self| (error.cause_json(), error.step(), error.replayed());
        parts(self) == parts(other)
    }
}

impl Eq for Error {}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Details { cause, step, replayed, .. } = &*self.0;
        let mut fields = f.debug_struct("Error");
        fields.field("cause", cause).field("step", step).field("replayed", replayed).finish()
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0.step {
            Some(step) => write!(f, "commands[{step}]: {}", self.0.cause),
            None => write!(f, "{}", self.0.cause),
        }
    }
}

impl std::error::Error for Error {}
