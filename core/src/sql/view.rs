//! What a machine writes its SQL views with: the fields of a record's JSON, typed in each dialect.
//!
//! A path such as `note.kind` or `1.0.3` starts at the body of the record `r`.

use super::step::Dialect;

/// Text that compares byte for byte. MariaDB reads only the first comment, and MySQL the second.
const MYSQL_EXACT: &str = "/*M! COLLATE utf8mb4_nopad_bin */ /*!80017 COLLATE utf8mb4_0900_bin */";

impl Dialect {
    /// A view with a row for each record of a kind, whose first column is the book's name. `ids` is
    /// the letter before the slash in their ids, which lets the primary key skip other records.
    pub(crate) fn view(
        self,
        name: &str,
        (ids, kind): (char, &str),
        join: &str,
        columns: &[(&str, String)],
    ) -> String {
        let create = match self {
            Self::Sqlite => "CREATE VIEW IF NOT EXISTS",
            Self::Postgresql | Self::Mysql => "CREATE OR REPLACE VIEW",
        };
        let book = self.exact("b.name");
        let columns = columns.iter().map(|(name, value)| format!(",\n  {value} AS {name}"));
        let columns: String = columns.collect();
        format!(
            "{create} {name} AS SELECT\n  {book} AS book{columns}\n\
             FROM holdbook_books b JOIN holdbook_records r ON r.book = b.id{join}\n\
             WHERE r.id > '{ids}/' AND r.id < '{ids}0' AND r.kind = '{kind}'"
        )
    }

    /// Joins, as `alias`, the record whose id is `prefix` and what follows the slash in `r`'s.
    pub(crate) fn join(self, alias: &str, prefix: &str) -> String {
        let id = match self {
            Self::Sqlite | Self::Postgresql => format!("'{prefix}' || substr(r.id, 3)"),
            Self::Mysql => format!("CONCAT('{prefix}', substr(r.id, 3))"),
        };
        format!(
            "\nLEFT JOIN holdbook_records {alias} ON {alias}.book = r.book AND {alias}.id = {id}"
        )
    }

    /// What follows the slash in the record's id.
    pub(crate) fn id(self) -> String {
        self.exact("substr(r.id, 3)")
    }

    /// The name in an id that has one after its slash, and the number after that and a letter.
    pub(crate) fn name_and_number(self) -> [String; 2] {
        let end = match self {
            Self::Sqlite | Self::Mysql => "instr(r.id, char(31))",
            Self::Postgresql => "strpos(r.id, chr(31))",
        };
        let name = self.exact(&format!("substr(r.id, 3, {end} - 3)"));
        [name, self.whole(&format!("substr(r.id, {end} + 2)"))]
    }

    /// The field as text, or `NULL`. A path that starts with `alias:` is in a joined record.
    pub(crate) fn text(self, path: &str) -> String {
        self.exact(&self.field(path))
    }

    fn exact(self, text: &str) -> String {
        match self {
            Self::Sqlite | Self::Postgresql => text.into(),
            Self::Mysql => format!("CONVERT({text} USING utf8mb4) {MYSQL_EXACT}"),
        }
    }

    fn field(self, path: &str) -> String {
        let (record, path) = path.split_once(':').unwrap_or(("r", path));
        let steps = path.split('.').map(|step| match step.parse::<u8>() {
            Ok(index) => format!("[{index}]"),
            Err(_) => format!(".{step}"),
        });
        let steps: String = steps.collect();
        match self {
            Self::Sqlite => format!("json_extract({record}.body, '${steps}')"),
            Self::Postgresql => {
                format!("({record}.body::json #>> '{{{}}}')", path.replace('.', ","))
            }
            Self::Mysql => format!("JSON_UNQUOTE(JSON_EXTRACT({record}.body, '${steps}'))"),
        }
    }

    pub(crate) fn present(self, path: &str) -> String {
        format!("({} IS NOT NULL)", self.field(path))
    }

    fn whole(self, text: &str) -> String {
        let integer = if self == Self::Mysql { "SIGNED" } else { "BIGINT" };
        format!("CAST({text} AS {integer})")
    }

    /// An object, which is empty if the field is absent.
    pub(crate) fn object(self, path: &str) -> String {
        let object = format!("coalesce({}, '{{}}')", self.text(path));
        if self == Self::Postgresql { format!("{object}::jsonb") } else { object }
    }

    /// Decimal text as an exact number. SQLite has none, so there it stays text.
    pub(crate) fn amount(self, text: String) -> String {
        match self {
            Self::Sqlite => text,
            Self::Postgresql => format!("CAST({text} AS numeric)"),
            Self::Mysql => format!("CAST({text} AS DECIMAL(65, 24))"),
        }
    }

    /// RFC 3339 text in UTC as a time. SQLite has none, so there it stays text.
    pub(crate) fn time(self, text: String) -> String {
        match self {
            Self::Sqlite => text,
            Self::Postgresql => format!("CAST({text} AS timestamptz)"),
            Self::Mysql => format!("CAST(substr({text}, 1, 23) AS DATETIME(3))"),
        }
    }

    /// A field of milliseconds, as [`Dialect::time`] gives a time.
    pub(crate) fn millis(self, path: &str) -> String {
        let millis = self.whole(&self.field(path));
        match self {
            Self::Sqlite => {
                format!("strftime('%Y-%m-%dT%H:%M:%fZ', {millis} / 1000.0, 'unixepoch')")
            }
            Self::Postgresql => {
                format!("(timestamptz 'epoch' + {millis} * interval '1 millisecond')")
            }
            Self::Mysql => {
                format!(
                    "CAST(TIMESTAMPADD(MICROSECOND, {millis} * 1000, '1970-01-01') AS DATETIME(3))"
                )
            }
        }
    }
}
