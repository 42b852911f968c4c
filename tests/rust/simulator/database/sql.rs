//! Recognises the driver's statements, in every dialect. One that is not known here is a failure.

#[derive(Debug)]
pub enum Sql {
    /// A setting, or a part of the schema that changes no answer.
    Nothing,
    CountTables,
    CreateLastTable,
    InsertBook,
    FindBook,
    Begin,
    /// SQLite's, which locks the file or fails at once.
    BeginImmediate,
    BeginSnapshot,
    LockBook,
    Commit,
    Rollback,
    /// Each part with its tag and its number of parameters.
    Fetch(Vec<(Part, i64, usize)>),
    UpdateBook,
    InsertLog,
    /// SQLite's, which fails unless the book's row and the keys are as guessed.
    LogIfUnchanged,
    WriteRecords,
    RedactLog,
    /// PostgreSQL's whole commit, if the book's row and the keys are as guessed.
    CommitIfUnchanged,
}

#[derive(Debug, Clone, Copy)]
pub enum Part {
    Head,
    Anchor,
    Live,
    IdsInJson,
    Ids,
    Span { limit: usize },
    LogBetween { events_only: bool },
    LogFrom { events_only: bool },
}

impl Sql {
    pub fn recognise(text: &str) -> Self {
        let starts = |start| text.starts_with(start);
        let guesses = text.contains("AND seq = ? AND time = ?") && text.contains("AND NOT EXISTS");
        match text {
            "BEGIN IMMEDIATE" => Self::BeginImmediate,
            "BEGIN ISOLATION LEVEL READ COMMITTED" => Self::Begin,
            // On SQLite this is a snapshot, and on MySQL it is followed by the lock.
            "BEGIN" | "START TRANSACTION READ ONLY" => Self::BeginSnapshot,
            "BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY" => Self::BeginSnapshot,
            "COMMIT" => Self::Commit,
            "ROLLBACK" => Self::Rollback,
            _ if starts("CREATE TABLE IF NOT EXISTS holdbook_log") => Self::CreateLastTable,
            _ if starts("CREATE ") || starts("SET ") || starts("PRAGMA ") => Self::Nothing,
            _ if starts("SELECT 1 FROM pg_advisory_xact_lock") => Self::Nothing,
            _ if starts("SELECT count(") => Self::CountTables,
            _ if starts("SELECT id, format FROM holdbook_books") => Self::FindBook,
            _ if starts("SELECT ") && text.ends_with("FOR UPDATE") => Self::LockBook,
            _ if starts("SELECT 0, seq, time") => {
                Self::Fetch(text.split(" UNION ALL ").map(part).collect())
            }
            _ if starts("INSERT INTO holdbook_books") => Self::InsertBook,
            _ if starts("INSERT INTO holdbook_log") && guesses => Self::LogIfUnchanged,
            _ if starts("INSERT INTO holdbook_log") => Self::InsertLog,
            _ if starts("INSERT INTO holdbook_records") => Self::WriteRecords,
            _ if starts("UPDATE holdbook_books") => Self::UpdateBook,
            _ if starts("UPDATE holdbook_log") => Self::RedactLog,
            _ if starts("WITH moved AS") && guesses => Self::CommitIfUnchanged,
            _ => panic!("the simulated database does not know {text}"),
        }
    }
}

fn part(text: &str) -> (Part, i64, usize) {
    let text = text.trim_start_matches("SELECT * FROM ").trim_start_matches('(');
    let tag = text["SELECT ".len()..].split(',').next().unwrap().parse().unwrap();
    let (has, events_only) = (|words| text.contains(words), text.contains("events <> '[]'"));
    let part = match tag {
        0 => Part::Head,
        -1 => Part::Anchor,
        1 if has("r.live = 1") => Part::Live,
        1 if has(" wanted") => Part::IdsInJson,
        1 if has("r.id IN (") => Part::Ids,
        1 if has("r.id > ? AND r.id < ? ORDER BY r.id") => {
            let limit = text.trim_end_matches(')').rsplit(' ').next().unwrap();
            Part::Span { limit: limit.parse().unwrap() }
        }
        2.. if has("seq > ? AND seq < ?") => Part::LogBetween { events_only },
        2.. if has("seq > (SELECT ?::bigint) AND seq < (SELECT ?::bigint)") => {
            Part::LogBetween { events_only }
        }
        2.. if has("seq >= ? ORDER BY seq LIMIT 1") => Part::LogFrom { events_only },
        _ => panic!("the simulated database does not know {text}"),
    };
    (part, tag, text.matches('?').count())
}
