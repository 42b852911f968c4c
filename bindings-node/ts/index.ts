import { type Book as AnyBook, type Backend, bookOn } from "../../bindings-js/src/book.js";
import { useCore } from "../../bindings-js/src/core.js";
import { invalidInput, type WireResult } from "../../bindings-js/src/error.js";
import { memoryBackend } from "../../bindings-js/src/memory.js";
import {
  type BookOptions,
  checkDatabaseIsSet,
  checkOptions,
  IMPORT_OPTIONS,
  type ImportOptions,
  now,
  type OptionKinds,
} from "../../bindings-js/src/options.js";
import { stringify } from "../../bindings-js/src/wire.js";
import { addon } from "./addon.js";
import type { ServerConnection, SqliteDatabase, TransactionAdapter } from "./caller.js";
import { connectorFor } from "./database.js";
import {
  type ExportDestination,
  type ExportSource,
  exportTo,
  importInto,
  linesOf,
} from "./export.js";
import type { Connector } from "./session.js";
import { Store } from "./store.js";
import { type Runs, reported } from "./telemetry.js";
import {
  type BookWithin,
  Callers,
  type Scope,
  type SyncBookWithin,
  wrongDatabase,
} from "./within.js";

export * from "../../bindings-js/src/index.js";
export { type Endpoint, NodeError, type RpcFunction } from "./endpoints.js";
export { ticketing } from "./plan.js";
export { EvmRunner, type EvmRunnerOptions, Runner, type RunnerOptions } from "./runner.js";
export { type EvmTransaction, type Signer, SignerRefusal } from "./signer.js";
export { type CallReport, instrument, type OpenTelemetryApi } from "./telemetry.js";
export type { BookWithin, ExportDestination, ExportSource, SyncBookWithin, TransactionAdapter };

useCore(addon);

/**
 * A URL such as `sqlite:///bank.db`, `postgresql://…` or `mysql://…`, or the application's pool of
 * pg or mysql2, which stays open when the book is closed.
 */
export type Database =
  | string
  | URL
  | { readonly totalCount: number; connect(): unknown }
  | { getConnection(...callback: never[]): unknown };

/** How to open a book. All but `name` and `clock` need a database. */
export interface OpenOptions extends BookOptions {
  /** Whether to make missing tables, and to migrate those of format 1. On unless given. */
  create?: boolean | undefined;
  /** Refuses to make the book, so that a mistyped name or URL cannot start one. Off unless given. */
  mustExist?: boolean | undefined;
  /** PostgreSQL's schema for the tables, in place of the URL's or the `search_path`'s. */
  schema?: string | undefined;
  /** Settles nothing, writes nothing, and reports as of the last commit. Off unless given. */
  readOnly?: boolean | undefined;
  /** The longest wait for a locked record, in milliseconds. 10,000 unless given. */
  lockTimeout?: number | undefined;
  /**
   * The longest that a call may take, in milliseconds. Unless given, 30,000, or 20,000 more than
   * `lockTimeout` if that is longer.
   */
  timeout?: number | undefined;
  /** The most records to keep in memory between calls. 100,000 unless given. */
  cache?: number | undefined;
  /**
   * Whether PostgreSQL keeps prepared statements. On unless given. Turn it off behind a pooler that
   * does not track them, such as PgBouncer without `max_prepared_statements`.
   */
  prepare?: boolean | undefined;
}

/** One total order of commands. Every method returns a promise, and a refusal rejects it. */
export interface Book extends AnyBook {
  /** The whole book as lines of JSON, which any language can import. */
  export(): Promise<string>;
  /** Streams the export to a file, or to a stream, which stays open. */
  export(destination: ExportDestination): Promise<void>;
  /**
   * The book inside the transaction that is open on a client of pg or a connection of mysql2.
   * What its calls change commits or rolls back with that transaction.
   */
  within(connection: ServerConnection): BookWithin;
  /**
   * The function to give to an ORM's `transaction`. It runs `scope` with the book inside that
   * transaction, and ends only once every call that was begun in it has. Later calls are refused.
   */
  within<Transaction extends object, Result>(
    adapter: TransactionAdapter<Transaction>,
    scope: Scope<Transaction, Result>,
  ): (transaction: Transaction) => Promise<Result>;
  /**
   * The book inside the transaction that is open on a better-sqlite3 database. Like that database's
   * own, its methods are synchronous, and a refusal is thrown.
   */
  within(database: SqliteDatabase): SyncBookWithin;
}

type Where<Options = OpenOptions> = [] | [database: Database | null, options?: Options | undefined];

/**
 * Opens a book in a database, making it if need be. With no arguments, or with `null`, it lives in
 * memory. `undefined` is refused, since that is what an unset variable gives.
 */
export async function open(...given: Where): Promise<Book> {
  const [database, options] = checked(given);
  if (database === null) return nodeBook(memoryBackend(options), options);
  const connector = connectorFor(database, options);
  try {
    const settings = { connector, options: driverOptions(connector, options) };
    const store = new Store({ ...settings, now: () => now(options) });
    const book = nodeBook(store, options, new Callers(store, options.prepare));
    await book.idFor("open");
    return book;
  } catch (error) {
    await connector.close();
    throw error;
  }
}

/**
 * Copies an export to a new book, whole or not at all, and opens it. An export that has been
 * changed, or whose book fails its audit, is refused with `invalid_export`.
 */
export async function importBook(
  source: ExportSource,
  ...given: Where<OpenOptions & ImportOptions>
): Promise<Book> {
  const [database, options] = checked(given, IMPORT_OPTIONS);
  if (database === null) {
    let text = "";
    for await (const lines of linesOf(source)) text += `${lines.join("\n")}\n`;
    return nodeBook(memoryBackend(options, text), options);
  }
  const connector = connectorFor(database, options);
  try {
    await importInto(connector, stringify(driverOptions(connector, options)), source);
  } finally {
    await connector.close();
  }
  const { verify: _forTheImport, ...same } = options;
  return open(database, same);
}

const DATABASE_OPTIONS = {
  create: "true or false",
  mustExist: "true or false",
  schema: "a string",
  readOnly: "true or false",
  prepare: "true or false",
  lockTimeout: "a whole number, 0 to 2^32 - 1",
  timeout: "a whole number, 0 to 2^32 - 1",
  cache: "a whole number, 0 to 2^32 - 1",
} as const;

function checked(
  given: Where,
  more: OptionKinds = {},
): [Database | null, OpenOptions & ImportOptions] {
  const [database = null, options = {}] = given;
  checkDatabaseIsSet(given);
  checkOptions(options, { ...DATABASE_OPTIONS, ...more });
  for (const [field, value] of Object.entries(options)) {
    if (database === null && field in DATABASE_OPTIONS && value !== undefined) {
      throw invalidInput(field, "needs a database");
    }
  }
  return [database, options];
}

function driverOptions({ dialect, schema: inheritedSchema }: Connector, options: OpenOptions) {
  const { lockTimeout, timeout, clock, prepare: _forTheConnector, ...same } = options;
  const times = { databaseClock: !clock, lockTimeoutMs: lockTimeout, timeoutMs: timeout };
  return { ...same, ...times, fieldCase: "camel", dialect, inheritedSchema };
}

interface NodeBackend extends Backend {
  call(operation: string, input: string, runs?: Runs): WireResult | Promise<WireResult>;
}

function nodeBook(backend: NodeBackend, { name }: OpenOptions, callers?: Callers): Book {
  const book = bookOn({
    call: (operation, input) =>
      reported(name, operation, (runs) => backend.call(operation, input, runs)),
    location: () => backend.location(),
    close() {
      callers?.close();
      return backend.close();
    },
  });
  const within = (connection: unknown, scope?: unknown) => {
    if (!callers) throw wrongDatabase(name);
    return callers.within(connection, scope);
  };
  const exportBook = (destination?: ExportDestination) =>
    destination === undefined ? book.export() : exportTo(book, destination);
  return { ...book, export: exportBook as Book["export"], within: within as Book["within"] };
}
