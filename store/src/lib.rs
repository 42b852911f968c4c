//! Keeps a Holdbook book in SQL.
