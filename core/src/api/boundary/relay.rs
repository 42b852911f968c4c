//! The relay, as JSON text in and out.

use serde_json::value::RawValue;

use super::{FieldCase, result_json};
use crate::kernel::Error;
use crate::ledger::{ListMessages, Message, Relay, RelayAnswer, RelayCall, RelayStep};
use crate::wire::{Field, Invalid, invalid, members, to_json};

/// A [`Relay`]. The host does each step, and resumes with its result.
///
/// | Step | Result |
/// |---|---|
/// | `{"call": {"book", "operation", "input"}}` | That of the call, on the book with this index |
/// | `{"carry": [message, …]}` | `{"ok": [message, …]}`, with the messages that arrive |
/// | `{"done": result}` | None. The step holds the number delivered, or the first error |
///
/// The `error` of a result can be any JSON, and comes back unchanged.
pub struct RelayHandle {
    /// Its errors are JSON text.
    relay: Relay<String>,
    step: RelayStep<String>,
    case: FieldCase,
}

impl RelayHandle {
    /// A relay among this many books.
    pub fn new(books: usize, snake_case: bool) -> Self {
        let (relay, step) = Relay::start(books);
        Self { relay, step, case: FieldCase::new(snake_case) }
    }

    /// What the host does next.
    pub fn step(&self) -> String {
        match &self.step {
            RelayStep::Call { book, call } => {
                let (operation, input) = write_call(call);
                format!(r#"{{"call":{{"book":{book},"operation":"{operation}","input":{input}}}}}"#)
            }
            RelayStep::Carry(messages) => format!(r#"{{"carry":{}}}"#, to_json(messages)),
            RelayStep::Done(result) => {
                format!(r#"{{"done":{}}}"#, result_json(result.clone().map(|n| n.to_string())))
            }
        }
    }

    /// Takes the result of the step, and moves on to the next one.
    pub fn resume(&mut self, result: &str) -> Result<(), String> {
        self.case.catch_as_json(|| {
            let result =
                serde_json::from_str(result).map_err(|_| invalid("result", "is not JSON"))?;
            let answer = match read_result(result)? {
                Ok(reply) => self.read_answer(reply)?,
                Err(error) => RelayAnswer::Failed(error),
            };
            self.step = self.relay.resume(answer);
            Ok(())
        })
    }

    fn read_answer(&mut self, json: &RawValue) -> Result<RelayAnswer<String>, Invalid> {
        Ok(match &self.step {
            RelayStep::Call { call, .. } => read_reply(call, json)?,
            RelayStep::Carry(_) => {
                // A message that the network has mangled is refused alone, as `receive` would.
                let mut arrived = Vec::new();
                for json in list(json)? {
                    let message = Message::read(json).map_err(|invalid| invalid.within("message"));
                    match self.case.catch_as_json(|| message.map_err(Error::from)) {
                        Ok(message) => arrived.push(message),
                        Err(error) => self.relay.record_error(error),
                    }
                }
                RelayAnswer::Arrived(arrived)
            }
            RelayStep::Done(_) => return Err(invalid("result", "comes after the relay's end")),
        })
    }
}

/// The operation and its input.
fn write_call(call: &RelayCall) -> (&'static str, String) {
    match call {
        RelayCall::Origin => ("about", "{}".into()),
        RelayCall::List(ListMessages { after, limit, .. }) => {
            let after = after.as_ref().map(|after| format!(r#","after":{}"#, to_json(after)));
            let (limit, after) = (to_json(limit), after.unwrap_or_default());
            ("ledger.messages", format!(r#"{{"limit":{limit}{after}}}"#))
        }
        RelayCall::Deliver(messages) => {
            let commands = Vec::from_iter(messages.iter().map(|message| {
                let message = to_json(message);
                format!(r#"{{"operation":"ledger.receive","input":{{"message":{message}}}}}"#)
            }));
            ("batch", format!(r#"{{"commands":[{}]}}"#, commands.join(",")))
        }
    }
}

fn read_reply(call: &RelayCall, json: &RawValue) -> Result<RelayAnswer<String>, Invalid> {
    Ok(match call {
        RelayCall::Origin => RelayAnswer::Origin(Field::read(required(json, "origin")?)?),
        RelayCall::List(_) => {
            let items = list(required(json, "items")?)?.into_iter().map(Message::read);
            let next = member(json, "next")?.map(Field::read).transpose()?;
            RelayAnswer::Listed(items.collect::<Result<_, _>>()?, next)
        }
        RelayCall::Deliver(_) => {
            let mut replies = Vec::new();
            for result in list(json)? {
                replies.push(match read_result(result)? {
                    Ok(received) => {
                        Ok(member(received, "reply")?.map(Message::read).transpose()?)
                    }
                    Err(error) => Err(error),
                });
            }
            RelayAnswer::Delivered(replies)
        }
    })
}

/// The JSON of a result's reply, or that of its error.
fn read_result(json: &RawValue) -> Result<Result<&RawValue, String>, Invalid> {
    Ok(match member(json, "error")? {
        Some(error) => Err(error.get().into()),
        None => Ok(required(json, "ok")?),
    })
}

/// An object's member, unless it is missing or null. Derived readers would enlarge the wasm module.
fn member<'json>(object: &'json RawValue, name: &str) -> Result<Option<&'json RawValue>, Invalid> {
    let found = members(object)?.into_iter().find(|(given, _)| given == name);
    Ok(found.map(|(_, value)| value).filter(|value| value.get() != "null"))
}

fn required<'json>(object: &'json RawValue, name: &str) -> Result<&'json RawValue, Invalid> {
    member(object, name)?.ok_or_else(|| invalid(name, "is required"))
}

/// Unlike a list in a request, this one can have any length.
fn list(json: &RawValue) -> Result<Vec<&RawValue>, Invalid> {
    serde_json::from_str(json.get()).map_err(|_| invalid("result", "must be a list"))
}
