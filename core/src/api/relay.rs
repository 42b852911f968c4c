//! The relay's calls as commands, and their replies as its answers.

use super::{Batch, Book, Command, Reply};
use crate::kernel::{Error, GetAbout};
use crate::ledger::{Receive, RelayAnswer, RelayBook, RelayCall};
use crate::value::Time;

impl RelayBook for Book {
    fn answer(&mut self, call: RelayCall, now: Time) -> RelayAnswer<Error> {
        self.execute(now, &call.into()).into()
    }
}

impl From<RelayCall> for Command {
    fn from(call: RelayCall) -> Self {
        match call {
            RelayCall::Origin => GetAbout::new().into(),
            RelayCall::List(request) => request.into(),
            RelayCall::Deliver(messages) => {
                let commands = messages.into_iter().map(Receive::new).map(Self::from);
                Batch::new(Vec::from_iter(commands)).into()
            }
        }
    }
}

impl From<Result<Reply, Error>> for RelayAnswer<Error> {
    fn from(result: Result<Reply, Error>) -> Self {
        result.and_then(|reply| reply.into_output(as_answer)).unwrap_or_else(Self::Failed)
    }
}

fn as_answer(reply: Reply) -> Option<RelayAnswer<Error>> {
    match reply {
        Reply::GetAbout(about) => Some(RelayAnswer::Origin(about.origin)),
        Reply::ListMessages(page) => Some(RelayAnswer::Listed(page.items, page.next)),
        Reply::Batch(results) => {
            let replies = results.0.into_iter().map(|result| {
                result?.into_output(|reply| match reply {
                    Reply::Receive(received) => Some(received.reply),
                    _ => None,
                })
            });
            Some(RelayAnswer::Delivered(replies.collect()))
        }
        _ => None,
    }
}
