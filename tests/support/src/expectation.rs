//! The JSON that a scenario writes: references to earlier replies, and subsets of a reply.

use std::collections::BTreeMap;

use serde_json::Value;

/// Replaces each string such as `$page.items.0` by that part of a named reply.
pub(crate) fn resolve(value: &Value, named: &BTreeMap<String, Value>) -> Result<Value, String> {
    match value {
        Value::String(text) if text.starts_with("$$") => Ok(text[1..].into()),
        Value::String(text) if text.starts_with('$') => {
            let path = text[1..].replace('.', "/");
            let (name, pointer) = path.split_at(path.find('/').unwrap_or(path.len()));
            let found = named.get(name).and_then(|reply| reply.pointer(pointer));
            found.cloned().ok_or_else(|| format!("{text} refers to nothing"))
        }
        Value::Array(items) => items.iter().map(|item| resolve(item, named)).collect(),
        Value::Object(members) => {
            members.iter().map(|(name, value)| Ok((name.clone(), resolve(value, named)?))).collect()
        }
        plain => Ok(plain.clone()),
    }
}

/// Objects may have more members than expected. Lists have exactly as many items.
pub(crate) fn check_subset(expected: &Value, actual: &Value, path: &str) -> Result<(), String> {
    match (expected, actual) {
        (Value::Object(members), Value::Object(found)) if !members.is_empty() => {
            members.iter().try_for_each(|(name, expected)| {
                let path = format!("{path}.{name}");
                let actual = found.get(name).ok_or_else(|| format!("{path} is missing"))?;
                check_subset(expected, actual, &path)
            })
        }
        (Value::Array(items), Value::Array(found)) if items.len() == found.len() => {
            items.iter().zip(found).enumerate().try_for_each(|(index, (expected, actual))| {
                check_subset(expected, actual, &format!("{path}.{index}"))
            })
        }
        _ if expected == actual => Ok(()),
        _ => Err(format!("{path} is {actual}, not {expected}")),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn a_subset_allows_further_members_and_nothing_else() {
        let actual = json!({"a": [{"b": 1, "c": null}], "d": "1"});
        assert_eq!(check_subset(&json!({"a": [{"c": null}]}), &actual, ""), Ok(()));
        let wrong = [json!({"a": []}), json!({"a": [{}]}), json!({"d": 1}), json!({"e": null})];
        for expected in wrong {
            assert!(check_subset(&expected, &actual, "").is_err(), "{expected}");
        }
    }

    #[test]
    fn a_reference_reaches_into_a_reply_or_fails() {
        let named = BTreeMap::from([("page".to_owned(), json!({"items": [7]}))]);
        assert_eq!(resolve(&json!(["$page.items.0", "$$5"]), &named), Ok(json!([7, "$5"])));
        assert!(resolve(&json!("$page.next"), &named).is_err());
    }
}
