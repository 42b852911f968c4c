-- What a book sets on its own SQLite connections.
PRAGMA journal_mode = WAL;
PRAGMA synchronous = FULL;
PRAGMA secure_delete = ON;
PRAGMA cache_size = -64000;
PRAGMA wal_autocheckpoint = 16000;
PRAGMA temp_store = MEMORY;
