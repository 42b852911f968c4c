// What a kind of database provides, and how the core's scripts are run on it.

import { setTimeout as sleep } from "node:timers/promises";
import { type WireResult, withCoreErrors } from "../../bindings-js/src/error.js";
import { addon } from "./addon.js";

export interface Statement {
  sql: string;
  params: (string | number)[];
}

export interface Script {
  statements: Statement[];
  delayMs: number;
}

/** A driver's answers. Those that are `blocked` took no effect, and need a longer wait. */
export interface Done {
  done: WireResult[];
  blocked?: number[];
  number?: true;
}

export type Step = { run: Script } | { read: true } | Done;

export type Dialect = "sqlite" | "postgresql" | "mysql";

export interface Connection {
  /** The same object whenever the pool gives out the same connection. */
  readonly identity: object;
  /** The statement's rows, whose cells are text, integers or null. */
  run(statement: Statement): unknown[][] | Promise<unknown[][]>;
  /** Gives it back, with no transaction open. */
  release(): void;
  /** Discards it after a failure, which ends any transaction. */
  abandon(): void;
}

/** Gives out connections to one database. */
export interface Connector {
  readonly dialect: Dialect;
  connect(): Connection | Promise<Connection>;
  /** Closes what the connector itself opened. */
  close(): void | Promise<void>;
}

/** Loads a database driver, which is an optional peer dependency. */
export function loadDriver<Driver>(name: string, install = name): Driver {
  try {
    require.resolve(name);
  } catch (cause) {
    const message = `This database needs the package ${name}. Run: npm install ${install}`;
    throw new Error(message, { cause });
  }
  return require(name);
}

const configuredConnections = new WeakSet<object>();

/** Runs scripts on one connection, from a run's first script to its last. */
export class Session {
  readonly #connector: Connector;
  readonly #setup: string[];
  #connection: Connection | undefined;

  constructor(connector: Connector, driverOptions: string) {
    this.#connector = connector;
    this.#setup = JSON.parse(withCoreErrors(() => addon.connectionSetup(driverOptions)));
  }

  /** The script's outcome, for the core. It never throws. */
  async run({ statements, delayMs }: Script): Promise<string> {
    if (delayMs > 0) await sleep(delayMs);
    try {
      this.#connection ??= await this.#connector.connect();
      const connection = this.#connection;
      if (!configuredConnections.has(connection.identity)) {
        for (const sql of this.#setup) await connection.run({ sql, params: [] });
        configuredConnections.add(connection.identity);
      }
      const rows = [];
      for (const statement of statements) rows.push(await connection.run(statement));
      return JSON.stringify({ rows });
    } catch (error) {
      this.end("abandon");
      return failureOutcome(this.#connector.dialect, error);
    }
  }

  end(how: "release" | "abandon"): void {
    const connection = this.#connection;
    this.#connection = undefined;
    connection?.[how]();
  }
}

/** The outcome of a script that a database's driver failed with this error. */
export function failureOutcome(dialect: Dialect, error: unknown): string {
  const { code, errno, message }: DriverError = Object(error);
  const failure = {
    code: String((dialect === "mysql" ? errno : code) ?? ""),
    // A refused connection to a name with several addresses has a code but no message.
    message: message || String(code),
  };
  return JSON.stringify({ failure });
}

interface DriverError extends Error {
  code?: string;
  errno?: number;
}
