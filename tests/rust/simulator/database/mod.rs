//! A database in memory, with transactions, snapshots and locks. It runs one statement at a time.

mod sql;
mod tables;

use std::collections::{BTreeMap, HashMap};
use std::rc::Rc;

use fastrand::Rng;
use holdbook::driver::{Cell, Dialect, Param, Rows, Statement};
use sql::Sql;
pub use tables::{Change, Commit, Tables};
use tables::{Record, integer, text};

/// SQLite's one lock, in place of a book's id.
const FILE: i64 = 0;

pub struct Database {
    pub dialect: Dialect,
    pub now: i64,
    /// By id, from 1. A snapshot shares them until the next write.
    pub books: Vec<Rc<Tables>>,
    has_tables: bool,
    /// Which connection has each lock.
    locks: BTreeMap<i64, u64>,
    connections: u64,
    /// Connections that their hosts have lost, each with the statement that is still on its way.
    strays: Vec<(Connection, Statement)>,
    recognised: HashMap<String, Rc<Sql>>,
}

pub struct Connection {
    id: u64,
    /// What its open transaction has written.
    writes: Option<Vec<(i64, Write)>>,
    snapshot: Option<Vec<Rc<Tables>>>,
}

enum Write {
    Head { seq: i64, time: i64, kinds: String },
    Log(Commit),
    Record(String, Record),
    Redaction(i64, String),
}

pub enum Refusal {
    /// Another connection has the lock that the statement needs.
    Blocked,
    /// A row of the log names no book.
    NoBook,
}

impl Database {
    pub fn new(dialect: Dialect, now: i64) -> Self {
        let (books, has_tables, locks, connections, strays, recognised) = Default::default();
        Self { dialect, now, books, has_tables, locks, connections, strays, recognised }
    }

    pub fn connect(&mut self) -> Connection {
        self.connections += 1;
        Connection { id: self.connections, writes: None, snapshot: None }
    }

    pub fn roll_back(&mut self, connection: &mut Connection) {
        (connection.writes, connection.snapshot) = (None, None);
        self.locks.retain(|_, holder| *holder != connection.id);
    }

    /// The host goes on with a new connection, while the old one keeps its locks.
    pub fn abandon(&mut self, connection: &mut Connection, statement: Statement) {
        let old = std::mem::replace(connection, self.connect());
        self.strays.push((old, statement));
    }

    pub fn has_strays(&self) -> bool {
        !self.strays.is_empty()
    }

    /// Lets one stray statement arrive, and closes its connection.
    pub fn run_stray(&mut self, rng: &mut Rng) {
        let (mut connection, statement) = self.strays.swap_remove(rng.usize(..self.strays.len()));
        match self.run(&mut connection, &statement) {
            Ok(_) => self.roll_back(&mut connection),
            Err(_) => self.strays.push((connection, statement)),
        }
    }

    pub fn run(&mut self, on: &mut Connection, statement: &Statement) -> Result<Rows, Refusal> {
        let (sql, params) = (self.recognise(&statement.sql), &statement.params[..]);
        let number = |index: usize| integer(&params[index]);
        let string = |index: usize| text(&params[index]).to_owned();
        let head = || Write::Head { seq: number(0), time: number(1), kinds: string(2) };
        let named = |books: &[Rc<Tables>]| books.iter().position(|it| it.name == string(0));
        let mut rows = Rows::new();
        match &*sql {
            Sql::Nothing => {}
            Sql::CountTables => rows.push(vec![Cell::Integer(3 * i64::from(self.has_tables))]),
            Sql::CreateLastTable => self.has_tables = true,
            Sql::InsertBook if named(&self.books).is_some() => {}
            Sql::InsertBook => {
                let (name, origin) = (string(0), string(1));
                self.books.push(Rc::new(Tables { name, origin, format: 1, ..Tables::default() }));
            }
            Sql::FindBook => rows.extend(named(&self.books).map(|index| {
                vec![Cell::Integer(index as i64 + 1), Cell::Integer(self.books[index].format)]
            })),
            Sql::Begin => on.writes = Some(Vec::new()),
            Sql::BeginImmediate => {
                self.lock(on, FILE)?;
                on.writes = Some(Vec::new());
            }
            Sql::BeginSnapshot => (on.writes, on.snapshot) = (Some(vec![]), Some(vec![])),
            Sql::LockBook => self.lock(on, number(0))?,
            Sql::Commit => self.commit(on),
            Sql::Rollback => self.roll_back(on),
            Sql::Fetch(parts) => {
                // A snapshot starts at its first read. Under the lock it is the present.
                let locked = self.locks.values().any(|holder| *holder == on.id);
                let books = match &mut on.snapshot {
                    Some(books) if !locked => {
                        books.extend(self.books.iter().skip(books.len()).cloned());
                        books
                    }
                    _ => &self.books,
                };
                let (book, mut params) = (&books[number(0) as usize - 1], params);
                for (part, tag, count) in parts {
                    let params = params.split_off(..*count).unwrap();
                    book.select(*part, *tag, params, self.now, &mut rows);
                }
                // A union has no order.
                if self.now % 2 == 0 {
                    rows.reverse();
                }
            }
            Sql::UpdateBook => {
                self.lock(on, number(3))?;
                self.write(on, [(number(3), head())]);
            }
            Sql::InsertLog => self.write(on, params.chunks(5).map(log_row)),
            Sql::LogIfUnchanged if self.is_as_guessed(params) => {
                self.write(on, [log_row(&params[5..])]);
            }
            Sql::LogIfUnchanged => return Err(Refusal::NoBook),
            Sql::WriteRecords => self.write(on, params.chunks(7).map(record_row)),
            Sql::RedactLog => self.write(on, [(number(1), Write::Redaction(number(2), string(0)))]),
            Sql::CommitIfUnchanged => {
                let id = number(3);
                self.lock(on, id)?;
                let book = &self.books[id as usize - 1];
                let mut writes = Vec::new();
                if self.is_as_guessed(&params[3..]) {
                    let (seq, at, records, events) = (number(0), number(1), string(9), string(10));
                    let [added, written] = [11, 17].map(|at| unnested(seq, &params[at..at + 6]));
                    for (id, _) in &added {
                        assert!(!book.records.contains_key(id), "{id} was taken to be new");
                    }
                    let rows_written = added.into_iter().chain(written);
                    writes.extend(rows_written.map(|(id, record)| Write::Record(id, record)));
                    writes.extend([head(), Write::Log(Commit { seq, at, records, events })]);
                    rows.push(vec![Cell::Integer(seq)]);
                }
                self.write(on, writes.into_iter().map(|write| (id, write)));
            }
        }
        Ok(rows)
    }

    /// Takes the book's id, name, position and time, and the ids that must be free.
    fn is_as_guessed(&self, params: &[Param]) -> bool {
        let book = &self.books[integer(&params[0]) as usize - 1];
        let free: Vec<String> = serde_json::from_str(text(&params[4])).unwrap();
        (book.seq, book.time) == (integer(&params[2]), integer(&params[3]))
            && !free.iter().any(|id| book.records.contains_key(id))
    }

    fn recognise(&mut self, text: &str) -> Rc<Sql> {
        if let Some(sql) = self.recognised.get(text) {
            return sql.clone();
        }
        self.recognised.entry(text.into()).or_insert(Rc::new(Sql::recognise(text))).clone()
    }

    fn lock(&mut self, on: &Connection, book: i64) -> Result<(), Refusal> {
        let lock = if self.dialect == Dialect::Sqlite { FILE } else { book };
        if *self.locks.entry(lock).or_insert(on.id) == on.id {
            Ok(())
        } else {
            Err(Refusal::Blocked)
        }
    }

    fn write(&mut self, on: &mut Connection, writes: impl IntoIterator<Item = (i64, Write)>) {
        let autocommit = on.writes.is_none();
        on.writes.get_or_insert_default().extend(writes);
        if autocommit {
            self.commit(on);
        }
    }

    fn commit(&mut self, on: &mut Connection) {
        for (id, write) in on.writes.take().expect("no transaction is open") {
            let book = Rc::make_mut(&mut self.books[id as usize - 1]);
            match write {
                Write::Head { seq, time, kinds } => {
                    (book.seq, book.time, book.kinds) = (seq, time, kinds);
                }
                Write::Log(commit) => {
                    let last = book.log.last().map_or(0, |last| last.seq);
                    assert!(last < commit.seq, "a commit was written over another");
                    book.log.push(commit);
                }
                Write::Record(id, record) => book.put(id, record),
                Write::Redaction(seq, records) => {
                    let place = book.place(seq);
                    book.log[place].records = records;
                }
            }
        }
        self.roll_back(on);
    }
}

/// The records in five of PostgreSQL's arrays and a text of bodies.
fn unnested(seq: i64, columns: &[Param]) -> Vec<(String, Record)> {
    let [ids, kinds, logged, live, stamps] = [0, 1, 2, 3, 4].map(|index| {
        // Such an array is quoted as JSON is, but for its control characters.
        let array = text(&columns[index]);
        let items = array[1..array.len() - 1].replace('\u{1f}', "\\u001f");
        serde_json::from_str::<Vec<String>>(&format!("[{items}]")).unwrap()
    });
    let rows = ids.into_iter().zip(text(&columns[5]).split('\u{1e}')).enumerate();
    rows.map(|(index, (id, body))| {
        let (kind, stamp) = (kinds[index].clone(), stamps[index].clone());
        let seq = if logged[index] == "1" { seq } else { 0 };
        (id, Record { kind, seq, live: live[index] == "1", stamp, body: body.into() })
    })
    .collect()
}

fn log_row(row: &[Param]) -> (i64, Write) {
    let [book, seq, at] = [0, 1, 2].map(|index| integer(&row[index]));
    let [records, events] = [3, 4].map(|index| text(&row[index]).into());
    (book, Write::Log(Commit { seq, at, records, events }))
}

fn record_row(row: &[Param]) -> (i64, Write) {
    let [book, seq, live] = [0, 3, 4].map(|index| integer(&row[index]));
    let [id, kind, stamp, body] = [1, 2, 5, 6].map(|index| text(&row[index]).into());
    (book, Write::Record(id, Record { kind, seq, live: live == 1, stamp, body }))
}
