//! The statements that turn format 1's tables into those of [`Dialect::schema`].
//!
//! The tables keep their names, so a format 1 process never makes its tables or views again. On a
//! server they are altered, and so keep their owner and their grants.

use std::collections::BTreeSet;

use crate::kernel::FORMAT;
use crate::kernel::log::BEFORE_TICKETS;
use crate::sql::open::LOCK_SCHEMA;
use crate::sql::query::Sql;
use crate::sql::step::{Cells, Dialect, Rows, Statement};

/// Such a lock is the whole server's, and its name has at most 64 characters.
const MYSQL_LOCK: &str = "LEFT(CONCAT('holdbook ', DATABASE()), 64)";

/// How many positions each commit takes, once format 1's `seq` is called `id`.
const SIZES: &str = "(SELECT book, id, id - coalesce(lag(id) OVER (PARTITION BY book ORDER BY id), 0) \
    AS size FROM holdbook_log) s";

/// The columns that the tables have, each as `table.column`.
#[derive(Default)]
pub(super) struct Columns(BTreeSet<String>);

impl Columns {
    pub(super) fn read(rows: &Rows) -> Self {
        let cells = rows.iter().cloned().map(Cells::new);
        Self(cells.map(|mut cells| format!("{}.{}", cells.text(), cells.text())).collect())
    }

    pub(super) fn has(&self, column: &str) -> bool {
        self.0.contains(column)
    }

    /// Whether an earlier migration has filled the listings and the indexes, and has only to finish.
    pub(super) fn are_rows_filled(&self) -> bool {
        !self.has("holdbook_books.kinds")
    }

    /// Whether an earlier migration has given the records their new columns.
    pub(super) fn has_version(&self) -> bool {
        self.has("holdbook_records.version")
    }
}

impl Sql {
    /// Takes the lock that makes migrations run one at a time, and gives 1 if it has it. Unlike a
    /// writer's, its connection is not ended for being silent.
    pub(super) fn begin_migration(&self) -> Vec<Statement> {
        match self.dialect() {
            Dialect::Sqlite => self.plain(&[
                // With these two, renaming a table changes nothing that refers to it.
                "PRAGMA foreign_keys = OFF",
                "PRAGMA legacy_alter_table = ON",
                // The undo of one statement can be as large as a table.
                "PRAGMA temp_store = FILE",
                "BEGIN EXCLUSIVE",
                "SELECT 1",
            ]),
            Dialect::Postgresql => {
                let mut statements = self.begin();
                statements.extend(self.plain(&["SET LOCAL statement_timeout = 0", LOCK_SCHEMA]));
                statements
            }
            Dialect::Mysql => {
                let seconds = self.options.lock_timeout_ms.div_ceil(1000);
                self.plain(&[
                    &format!(
                        "SET @holdbook_lock = @@lock_wait_timeout, lock_wait_timeout = {seconds}"
                    ),
                    &format!("SELECT GET_LOCK({MYSQL_LOCK}, {seconds})"),
                ])
            }
        }
    }

    /// Ends it with `COMMIT` or `ROLLBACK`, and leaves the connection fit for its next use.
    pub(super) fn end_migration(&self, how: &str) -> Vec<Statement> {
        match self.dialect() {
            Dialect::Sqlite => self.plain(&[how, "PRAGMA temp_store = MEMORY"]),
            Dialect::Postgresql => self.plain(&[how]),
            Dialect::Mysql => self.plain(&[
                &format!("DO RELEASE_LOCK({MYSQL_LOCK})"),
                "SET lock_wait_timeout = @holdbook_lock",
            ]),
        }
    }

    pub(super) fn list_columns(&self) -> Statement {
        const TABLES: &str =
            "'holdbook_books', 'holdbook_listings', 'holdbook_log', 'holdbook_records'";
        let text = match self.dialect() {
            Dialect::Sqlite => format!(
                "SELECT t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c \
                 WHERE t.name IN ({TABLES})"
            ),
            Dialect::Postgresql => format!(
                "SELECT relname::text, attname::text FROM unnest(ARRAY[{TABLES}]) AS name \
                 JOIN pg_class c ON c.oid = to_regclass(name) JOIN pg_attribute ON attrelid = c.oid"
            ),
            Dialect::Mysql => format!(
                "SELECT {}, {} FROM information_schema.columns \
                 WHERE table_schema = DATABASE() AND table_name IN ({TABLES})",
                self.as_text("table_name"),
                self.as_text("column_name")
            ),
        };
        self.statement(&text, [])
    }

    /// Reads the books. But for MySQL, it first waits for every transaction that uses the tables.
    pub(super) fn lock_books(&self, columns: &Columns) -> Vec<Statement> {
        let mut statements = match self.dialect() {
            Dialect::Sqlite | Dialect::Mysql => Vec::new(),
            Dialect::Postgresql => self.plain(&[
                // In the order in which format 1's writers take them.
                "LOCK TABLE holdbook_books, holdbook_records, holdbook_log",
                // The new table belongs beside the old ones.
                "SELECT set_config('search_path', relnamespace::regnamespace::text, true) \
                 FROM pg_class WHERE oid = 'holdbook_books'::regclass",
            ]),
        };
        statements.push(self.list_books(columns));
        statements
    }

    fn list_books(&self, columns: &Columns) -> Statement {
        let name = self.as_text("name");
        let kinds = if columns.are_rows_filled() { "''" } else { "kinds" };
        let text = format!("SELECT id, {name}, format, {kinds} FROM holdbook_books ORDER BY id");
        self.statement(&text, [])
    }

    /// Renames the books' `seq` and `time`, without which format 1 can neither read, commit nor add
    /// a book. Then it reads the books.
    pub(super) fn convert_books(&self, columns: &Columns) -> Vec<Statement> {
        // First, so that on MySQL a user who lacks a privilege has shut nobody out.
        let mut statements = match columns.has("holdbook_listings.place") {
            true => Vec::new(),
            false => self.create_table("holdbook_listings"),
        };
        // Views read only the columns that both formats have. SQLite cannot replace one.
        let is_sqlite = self.dialect() == Dialect::Sqlite;
        let outdated = "DROP VIEW IF EXISTS holdbook_transactions";
        statements.extend(is_sqlite.then(|| self.statement(outdated, [])));
        statements.extend(self.create("holdbook_transactions AS"));
        statements.extend(self.create("holdbook_account_settings AS"));
        // Rows may be left by an interrupted migration, or from before a format 1 backup was restored.
        statements.push(self.statement("DELETE FROM holdbook_listings", []));
        statements.extend(match self.dialect() {
            // Nobody else can read the file until the end.
            Dialect::Sqlite => Vec::new(),
            Dialect::Postgresql => self.plain(&[
                "ALTER TABLE holdbook_books RENAME seq TO base",
                "ALTER TABLE holdbook_books RENAME time TO created",
            ]),
            Dialect::Mysql if columns.has("holdbook_books.base") => Vec::new(),
            Dialect::Mysql => self
                .plain(&["ALTER TABLE holdbook_books CHANGE seq base BIGINT NOT NULL, \
                 CHANGE time created BIGINT NOT NULL"]),
        });
        statements.push(self.list_books(columns));
        statements
    }

    /// A commit's last position becomes its id too, since its records have that as their version.
    pub(super) fn convert_log(&self, columns: &Columns) -> Vec<Statement> {
        // From here on, a format 1 process that opens a book is told why it cannot.
        let mut statements = self.plain(&[&format!("UPDATE holdbook_books SET format = {FORMAT}")]);
        match self.dialect() {
            // A window function would keep a whole book's rows.
            Dialect::Sqlite => statements.extend(self.rebuild(
                "holdbook_log",
                "book, seq, seq, seq - coalesce((SELECT max(seq) FROM holdbook_old \
                 WHERE book = o.book AND seq < o.seq), 0), at, records, events",
            )),
            Dialect::Postgresql => statements.extend(self.plain(&[
                "ALTER TABLE holdbook_log RENAME seq TO id",
                "ALTER TABLE holdbook_log ADD seq BIGINT, ADD size INTEGER NOT NULL DEFAULT 1",
                &format!(
                    "UPDATE holdbook_log l SET size = s.size FROM {SIZES} \
                     WHERE s.book = l.book AND s.id = l.id AND s.size <> 1"
                ),
                // This rewrites the table, and so leaves no dead rows.
                "ALTER TABLE holdbook_log ALTER seq TYPE BIGINT USING id, ALTER seq SET NOT NULL, \
                 ALTER size DROP DEFAULT",
                &format!(
                    "ALTER TABLE holdbook_log ADD UNIQUE (book, seq), ALTER seq ADD GENERATED \
                     BY DEFAULT AS IDENTITY (MINVALUE {} MAXVALUE -1)",
                    BEFORE_TICKETS + 1
                ),
                // Or with poor statistics each page of live records would sort all the rest.
                "SET LOCAL enable_sort = off",
            ])),
            Dialect::Mysql if columns.has("holdbook_log.ticket") => {}
            Dialect::Mysql => {
                let add = "ALTER TABLE holdbook_log CHANGE seq id BIGINT NOT NULL, \
                    ADD seq BIGINT NOT NULL AFTER id, ADD size INTEGER NOT NULL AFTER seq";
                statements
                    .extend((!columns.has("holdbook_log.id")).then(|| self.statement(add, [])));
                statements.extend(self.plain(&[
                    &format!(
                        "UPDATE holdbook_log l JOIN {SIZES} ON s.book = l.book AND s.id = l.id \
                         SET l.seq = l.id, l.size = s.size"
                    ),
                    "ALTER TABLE holdbook_log ADD ticket BIGINT NOT NULL AUTO_INCREMENT AFTER seq, \
                     ADD KEY holdbook_log_seq (book, seq, ticket), ADD KEY holdbook_log_ticket (ticket)",
                ]));
            }
        }
        statements
    }

    pub(super) fn convert_records(&self, columns: &Columns) -> Vec<Statement> {
        match self.dialect() {
            Dialect::Sqlite => [
                self.rebuild("holdbook_books", "id, name, origin, format, seq, time"),
                self.rebuild("holdbook_records", "book, id, kind, seq, stamp, body, NULL"),
            ]
            .concat(),
            Dialect::Postgresql => self.plain(&[
                "ALTER TABLE holdbook_books DROP kinds",
                "ALTER TABLE holdbook_records RENAME seq TO version",
                "ALTER TABLE holdbook_records DROP live, ADD IF NOT EXISTS at BIGINT",
            ]),
            Dialect::Mysql if columns.has_version() => self.plain(&["DO 0"]),
            Dialect::Mysql => self
                .plain(&["ALTER TABLE holdbook_records CHANGE seq version BIGINT NOT NULL, \
                 ADD at BIGINT, ALTER live SET DEFAULT 0"]),
        }
    }

    /// On MySQL each statement would wait for the disk. Elsewhere all is one transaction.
    pub(super) fn in_one_commit(&self, statements: Vec<Statement>) -> Vec<Statement> {
        if self.dialect() != Dialect::Mysql || statements.len() < 2 {
            return statements;
        }
        [self.plain(&["BEGIN"]), statements, self.plain(&["COMMIT"])].concat()
    }

    pub(super) fn finish_migration(&self, columns: &Columns) -> Vec<Statement> {
        let mut statements = self.plain(self.dialect().timeline_index());
        if self.dialect() == Dialect::Mysql {
            let books = "ALTER TABLE holdbook_books DROP COLUMN kinds";
            statements.extend((!columns.are_rows_filled()).then(|| self.statement(books, [])));
            statements.extend(self.plain(&[
                "ALTER TABLE holdbook_records DROP KEY holdbook_records_live, DROP COLUMN live, \
                 ADD KEY holdbook_records_at (book, at)",
            ]));
        }
        statements.extend(self.end_migration("COMMIT"));
        if self.dialect() == Dialect::Sqlite {
            // The write-ahead log has grown larger than the database.
            statements.push(self.statement("PRAGMA wal_checkpoint(TRUNCATE)", []));
        }
        statements
    }

    fn create_table(&self, table: &str) -> Vec<Statement> {
        self.create(&format!("EXISTS {table} ("))
    }

    /// The statements of the schema that have this text.
    fn create(&self, text: &str) -> Vec<Statement> {
        let (schema, named) = (self.dialect().schema(), format!(" {text}"));
        let own = schema.iter().filter(|text| text.contains(&named));
        own.map(|text| self.statement(text, [])).collect()
    }

    /// For SQLite, which cannot change a table's keys. `values` fill the new table's columns in their
    /// order, from the old row `o`.
    fn rebuild(&self, table: &str, values: &str) -> Vec<Statement> {
        let mut statements = self.plain(&[&format!("ALTER TABLE {table} RENAME TO holdbook_old")]);
        statements.extend(self.create_table(table));
        statements.extend(self.plain(&[
            &format!("INSERT INTO {table} SELECT {values} FROM holdbook_old o"),
            "DROP TABLE holdbook_old",
        ]));
        statements
    }
}
