//! Intents as they are stored. The simulated chains hold them against their own blocks.

use std::collections::BTreeMap;

use serde::Deserialize;
use uuid::Uuid;

use super::bodies;
use crate::database::Change;

#[derive(Default)]
pub struct Intents(BTreeMap<Uuid, Intent>);

#[derive(Deserialize)]
pub struct Intent {
    pub id: Uuid,
    progress: Progress,
    pub funds: Option<Funds>,
    pub network: String,
    /// The intent whose nonce it uses up. Such a one pays nobody.
    pub fills: Option<Uuid>,
    /// The last commit that wrote it.
    #[serde(skip)]
    pub since: i64,
}

#[derive(Deserialize)]
pub struct Funds {
    pub hold: Uuid,
}

#[derive(Deserialize)]
struct Progress {
    earlier: Vec<Attempt>,
    attempt: Attempt,
}

#[derive(Deserialize)]
struct Attempt {
    status: String,
    candidates: Vec<Candidate>,
}

#[derive(Deserialize)]
struct Candidate {
    signed: Signed,
}

#[derive(Deserialize)]
struct Signed {
    hash: String,
    raw: String,
}

impl Intent {
    pub fn status(&self) -> &str {
        &self.progress.attempt.status
    }

    /// The hash under which these bytes are stored.
    pub fn hash_of(&self, raw: &str) -> Option<&str> {
        let attempts = self.progress.earlier.iter().chain([&self.progress.attempt]);
        let mut signed = attempts.flat_map(|it| &it.candidates).map(|it| &it.signed);
        signed.find(|signed| signed.raw == raw).map(|signed| &*signed.hash)
    }
}

impl Intents {
    pub fn read(&mut self, changes: &[Change], seq: i64) {
        for intent in bodies::<Intent>(changes, "intent") {
            let undone = self.0.get(&intent.id).is_some_and(|old| {
                matches!(old.status(), "confirmed" | "unpaid") && old.status() != intent.status()
            });
            assert!(!undone, "intent {} has ended twice", intent.id);
            self.0.insert(intent.id, Intent { since: seq, ..intent });
        }
    }

    pub fn get(&self, id: Uuid) -> &Intent {
        self.0.get(&id).unwrap_or_else(|| panic!("intent {id} was told, and is not stored"))
    }

    pub fn all(&self) -> impl Iterator<Item = &Intent> {
        self.0.values()
    }
}
