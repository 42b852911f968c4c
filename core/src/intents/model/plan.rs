//! What an intent is to send, and the movements that it must cause.

use ethnum::U256;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::Value;

use super::quantity::ChainQuantity;
use crate::wire::reply;

reply! {
    /// An amount that goes from one address to another.
    #[derive(Deserialize)]
    pub struct ChainMovement {
        /// The token, or none for the native coin.
        pub token: Option<String>,
        /// The address that pays.
        pub source: String,
        /// The address that is paid.
        pub destination: String,
        /// In base units.
        pub amount: ChainQuantity,
    }
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct IntentPlan {
    pub call: Option<EvmCall>,
    pub gas_limit: Option<i64>,
    /// JSON text, so that its depth does not count towards the record's.
    #[serde(default, deserialize_with = "read_payload")]
    pub payload: Option<String>,
    pub movements: Vec<ChainMovement>,
}

/// A damaged payload must not pass for none, or a payment could go out without its destination tag.
fn read_payload<'a, Json: Deserializer<'a>>(json: Json) -> Result<Option<String>, Json::Error> {
    let is_object = |text: &str| serde_json::from_str(text).is_ok_and(|it: Value| it.is_object());
    match Option::<String>::deserialize(json)? {
        Some(text) if !is_object(&text) => {
            Err(serde::de::Error::custom("its payload is not a JSON object"))
        }
        payload => Ok(payload),
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct EvmCall {
    pub to: Option<String>,
    pub value: ChainQuantity,
    pub data: String,
}

impl IntentPlan {
    pub(crate) fn payload(&self) -> Value {
        self.payload.as_ref().and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default()
    }

    /// What the movements that pass `test` add up to.
    pub(crate) fn total(&self, test: impl Fn(&ChainMovement) -> bool) -> U256 {
        let amounts = self.movements.iter().filter(|movement| test(movement));
        amounts
            .filter_map(|movement| movement.amount.whole())
            .fold(U256::ZERO, U256::saturating_add)
    }
}
