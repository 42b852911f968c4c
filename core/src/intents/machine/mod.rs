//! The transitions of an intent that every family shares. They use no `Tx`, so they serve both the
//! book and callers who keep their own tables. They reach a family only through [`FamilyRules`].

mod broadcast;
mod intervention;
mod outcome;
mod replacement;
mod state;

pub(super) use broadcast::BroadcastAnswer;
pub(super) use state::{FamilyRules, IntentMachine, NextStage, ask};
