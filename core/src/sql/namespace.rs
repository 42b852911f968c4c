//! Which of PostgreSQL's schemas has the tables.
//!
//! Each statement names the schema, since a connection may be a pooler's or the application's, and
//! its `search_path` is then not the book's to set.

use super::query::Sql;
use super::step::{Dialect, Options, Statement};
use crate::kernel::Error;
use crate::wire::invalid;

impl Options {
    pub(super) fn named_schema(&self) -> Option<&str> {
        self.schema.as_deref().or(self.inherited_schema.as_deref())
    }

    /// The name goes into the text of statements, so it has nothing that would need escaping there.
    pub(super) fn check_schema(&self) -> Result<(), Error> {
        let Some(schema) = self.named_schema() else { return Ok(()) };
        let is_plain = schema.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
        let problem = match self.dialect {
            Dialect::Postgresql if is_plain && (1..=63).contains(&schema.len()) => return Ok(()),
            Dialect::Postgresql => "must be 1 to 63 bytes of letters, digits, _ and -",
            Dialect::Sqlite | Dialect::Mysql => {
                "is only for PostgreSQL, also in a schema_translate_map: elsewhere, give a URL \
                 that names the database"
            }
        };
        Err(invalid("schema", problem).into())
    }

    /// Names the schema before each of Holdbook's tables and views in `sql`, if there is one to name.
    pub fn qualify(&self, sql: String) -> String {
        let Some(schema) = self.named_schema() else { return sql };
        let mut qualified = String::new();
        for (index, piece) in sql.split("holdbook_").enumerate() {
            if index > 0 {
                // An index goes into its table's schema, and its name may not say so.
                if !qualified.ends_with("INDEX IF NOT EXISTS ") {
                    qualified.extend(["\"", schema, "\"."]);
                }
                qualified.push_str("holdbook_");
            }
            qualified.push_str(piece);
        }
        qualified
    }
}

impl Sql {
    /// `CREATE SCHEMA IF NOT EXISTS` would need the privilege even where it exists.
    pub(super) fn create_schema(&self) -> Option<Statement> {
        let schema = self.options.named_schema()?;
        let sql = format!(
            "DO 'BEGIN IF NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = ''{schema}'') \
             THEN CREATE SCHEMA \"{schema}\"; END IF; END'"
        );
        // It is not qualified, since the schema's own name may look like a table's.
        Some(Statement { sql, params: Vec::new() })
    }

    /// An arm of a `CASE`, which says so if it is not clear which schema's tables are meant.
    pub(super) fn unclear_schema(&self) -> String {
        // Split, so that it is never qualified.
        const FOUND: &str = "to_regclass('holdbook' || '_records')";
        let theirs = format!(
            "(SELECT nspname FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace \
             WHERE c.oid = {FOUND})"
        );
        match (&self.options.schema, &self.options.inherited_schema) {
            (Some(_), _) => String::new(),
            // Format 1's release ignored such a schema. Its tables have or have had the column `live`.
            (None, Some(_)) => format!(
                "WHEN to_regclass('holdbook_records') IS NULL AND EXISTS (SELECT FROM pg_attribute \
                 WHERE attrelid = {FOUND} AND (attname = 'live' OR attisdropped)) \
                 THEN 'the schema that is named has no books, and an earlier release, which \
                 ignored that setting, kept its books in ' || {theirs} || '. Give the option \
                 `schema` to say which is meant'"
            ),
            (None, None) => format!(
                "WHEN {theirs} <> current_schema() THEN 'the search_path begins with ' \
                 || current_schema() || ', but the tables that it finds are in ' || {theirs} \
                 || ', where others may share them. Give `schema` to say which is meant'"
            ),
        }
    }
}
