// Noticing that a SQLite file is no longer the one that a book has open. SQLite goes on writing to
// a file that has been deleted or replaced, and reports no error.

import { realpathSync, statSync } from "node:fs";
import { hostError } from "../../bindings-js/src/error.js";

const REPLACED =
  "the file or its write-ahead log has been replaced or deleted while the book was open: stop " +
  "every process that uses it, restore it, and open the book again";
/** Whether a file that is smaller than before should not be, as it would be after `VACUUM`. */
const LACKS_PAGES =
  "SELECT 1 FROM pragma_page_count, pragma_page_size, pragma_auto_vacuum " +
  "WHERE auto_vacuum = 0 AND page_count * page_size >= ?";

const stat = (path: string) => statSync(path, { bigint: true, throwIfNoEntry: false });

/** The inode of a connection's log. A new log is made when no connection has it open. */
export type LogInode = bigint | undefined;

/** One handle's file. Once that has been replaced, every check throws. */
export class SqliteFile {
  readonly #path: string;
  #known: { inode: bigint; logPath: string } | undefined;
  #size = 0;
  #isReplaced = false;

  constructor(path: string) {
    this.#path = path;
  }

  check(log?: LogInode, hasRun = false) {
    const main = stat(this.#path);
    this.#isReplaced ||= this.#known !== undefined && this.#known.inode !== main?.ino;
    this.#isReplaced ||= log !== undefined && log !== this.#logInode();
    if (!this.#isReplaced) return main;
    // SQLite's own code for it, which tells the core that nothing was written.
    throw Object.assign(new Error(REPLACED), { code: hasRun ? "" : "SQLITE_READONLY_DBMOVED" });
  }

  /** A file that was overwritten in place keeps its inode, but an older copy is smaller. */
  beforeScript(query: (sql: string, size: number) => unknown[], log: LogInode): void {
    const size = Number(this.check(log)?.size ?? 0);
    if (size >= this.#size) return;
    this.#isReplaced = query(LACKS_PAGES, this.#size).length > 0;
    this.check();
    this.#size = size;
  }

  /** Gives the `log` for the connection's next script. */
  afterScript(log: LogInode): LogInode {
    const main = this.check(log, true);
    if (main) {
      this.#known ??= { inode: main.ino, logPath: `${realpathSync(this.#path)}-wal` };
      this.#size = Math.max(this.#size, Number(main.size));
    }
    return log ?? this.#logInode();
  }

  /** Before a call in a caller's transaction. */
  checkForCaller(): void {
    try {
      this.check();
    } catch (error) {
      if (!this.#isReplaced) throw error;
      const message = `the database failed, and nothing was changed: ${REPLACED}`;
      throw hostError({ code: "storage_failed", detail: REPLACED }, 503, message);
    }
  }

  #logInode(): LogInode {
    return this.#known && stat(this.#known.logPath)?.ino;
  }
}
