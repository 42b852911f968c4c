//! The errors that belong to no machine.

use super::ConsumerInterventionId;
use crate::value::Time;
use crate::wire::{Key, Label, errors};

errors! {
    /// A refusal that any operation can give. Only those with the status 404 or 409 use up a key.
    pub enum BookError {
        /// A field is missing, malformed or past its limit.
        400 "invalid_input" InvalidInput { field: String, problem: String }
            => ("{field}: {problem}"),
        /// The request has a field that its operation does not.
        400 "unknown_field" UnknownField { field: String }
            => ("{field}: there is no such field"),
        /// The key was used for another request. `fields` names what differs.
        422 "key_reused" KeyReused { key: Key, fields: Vec<String> }
            => ("key \"{key}\" was used for a request that differs in: {}", fields.join(", ")),
        /// The id is taken by something that was defined differently. `fields` names what differs.
        409 "already_exists" AlreadyExists { kind: String, id: String, fields: Vec<String> }
            => ("{kind} \"{id}\" already exists, and the request that made it differs in: {}", fields.join(", ")),
        /// A command of an atomic batch would end or report something that has already ended or been
        /// reported: by an earlier call, by its deadline, or earlier in the batch.
        409 "already_ended" AlreadyEnded { operation: String, id: String }
            => ("{operation} has nothing left to do for {id:?}, so the whole batch is refused"),
        /// A new report in an atomic batch would not settle what it names, as with a second payment
        /// for an order. It has not been recorded, so send it again on its own.
        409 "report_not_applied" ReportNotApplied { id: String }
            => ("the report would not settle {id:?}, so the whole batch is refused: send the report on its own"),
        /// The replies of a batch would pass their limit. None of its commands took effect.
        413 "reply_too_large" ReplyTooLarge { limit_mib: u32 }
            => ("the replies would be over {limit_mib} MiB of JSON, so nothing was changed: send fewer commands in a batch"),
        /// An earlier call with this key ran the atomic batch, and its replies have since grown past
        /// their limit. Do not send its commands again.
        413 "replay_too_large" ReplayTooLarge { limit_mib: u32 }
            => ("the batch has already run, but its replies are now over {limit_mib} MiB of JSON: read what it made one by one"),
        /// The book was opened read-only, and the operation would change it.
        405 "read_only" ReadOnly {}
            => ("the book was opened read-only"),
        /// The connection that was given to `within` is in autocommit, with no transaction open.
        400 "no_transaction" NoTransaction {}
            => ("the connection has no transaction open: begin one, or call the book itself"),
        /// The connection that was given to `within` is to another database than the book's.
        400 "wrong_database" WrongDatabase { book: String }
            => ("the connection is not to the database that has book \"{book}\""),
        /// The operation cannot run inside a caller's transaction. Its answer is acted on outside the
        /// database, which a rollback could not take back, or it concerns the whole book.
        400 "standalone_operation" StandaloneOperation { operation: String }
            => ("{operation} cannot run inside your transaction: call it on the book itself, after you have committed"),
        /// An export cannot be read, has been changed, or fails its audit. Nothing was imported.
        400 "invalid_export" InvalidExport { line: u64, problem: String }
            => ("line {line} of the export: {problem}"),
        /// No worker has run under this name, and nothing has been acknowledged under it.
        404 "consumer_not_found" ConsumerNotFound { consumer: Label }
            => ("there is no consumer \"{consumer}\""),
        /// No rewind or skip has this id.
        404 "consumer_intervention_not_found" ConsumerInterventionNotFound { id: ConsumerInterventionId }
            => ("there is no consumer intervention {id}"),
        /// No event has this position.
        404 "event_not_found" EventNotFound { position: i64 }
            => ("there is no event at position {position}"),
        /// The consumer has acknowledged or skipped the event already.
        409 "event_not_waiting" EventNotWaiting { consumer: Label, position: i64 }
            => ("consumer \"{consumer}\" has already acknowledged or skipped the event at position {position}"),
        /// Holdbook met a fault of its own. Sending the same key again is safe. Please report it.
        500 "internal" Internal { detail: String }
            => ("Holdbook met a fault of its own: {detail}"),
    }
}

errors! {
    /// The storage failed. This does not mean that the request was refused, and it is safe to retry
    /// with the same key.
    pub enum StorageError {
        /// The database failed or could not be reached. The command took no effect.
        503 "storage_failed" StorageFailed { detail: String }
            => ("the database failed, and nothing was changed: {detail}"),
        /// The commit may or may not have happened. Send the same key again to find out.
        503 "outcome_unknown" OutcomeUnknown { detail: String }
            => ("the commit may or may not have happened, so send the same key again: {detail}"),
        /// Another writer kept a record locked for too long. The command took no effect.
        503 "lock_timeout" LockTimeout { waited_ms: u32 }
            => ("another writer kept a record locked for {waited_ms} ms, and nothing was changed"),
        /// The database's clock is over a day ahead of this host's, so one of them is wrong. The
        /// command took no effect, and nothing has expired.
        503 "clock_skew" ClockSkew { database: Time, host: Time }
            => ("the database's clock says {database} and this host's says {host}, so nothing was changed: correct the one that is wrong"),
        /// The database lacks Holdbook's tables, and the book was opened with `create` off.
        500 "schema_missing" SchemaMissing {}
            => ("the database lacks Holdbook's tables"),
        /// The database has format 1, and the book was opened read-only or with `create` off.
        500 "migration_needed" MigrationNeeded {}
            => ("the database has Holdbook's format 1: stop the processes of the earlier release, then run `holdbook migrate URL`"),
        /// The database has no book of this name, and it was opened read-only or with `must_exist`.
        404 "book_not_found" BookNotFound { book: String }
            => ("the database has no book \"{book}\""),
        /// An import needs a name that the database does not have yet.
        409 "book_exists" BookExists { book: String }
            => ("the database already has a book \"{book}\""),
        /// The book has a newer format or a kind of record that this build lacks. It is untouched.
        500 "book_unsupported" BookUnsupported { book: String, problem: String }
            => ("book \"{book}\" needs another build of Holdbook: {problem}"),
        /// The book was closed before the call.
        500 "book_closed" BookClosed {}
            => ("the book is closed"),
        /// A stored record is missing or unreadable: something else has written to the tables.
        500 "record_damaged" RecordDamaged { record: String, problem: String }
            => ("the stored record {record:?} is damaged, so run an audit: {problem}"),
    }
}

impl StorageError {
    pub(crate) fn damaged(record: impl ToString, problem: impl ToString) -> Self {
        Self::RecordDamaged { record: record.to_string(), problem: problem.to_string() }
    }
}
