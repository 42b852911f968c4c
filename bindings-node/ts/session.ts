// What a kind of database provides, and how the core's scripts are run on it.

import { setTimeout as sleep } from "node:timers/promises";
import { type WireResult, withCoreErrors } from "../../bindings-js/src/error.js";
import { addon } from "./addon.js";
import { monotonic, unwatch, type Watched, watch } from "./watchdog.js";

export interface Statement {
  sql: string;
  params: (string | number)[];
}

export interface Script {
  statements: Statement[];
  delayMs: number;
  renewsTimeout?: true;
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
  /** For SQLite. Each throws if the file has been replaced. */
  beforeScript?(): void;
  afterScript?(): void;
  /** Gives it back, with no transaction open. */
  release(): void;
  /** Discards it after a failure, which ends any transaction. */
  abandon(): void;
}

/** What was being waited for when a timeout passed. */
export type Wait =
  "turn" | "applicationPool" | "sharedPool" | "connection" | "reply" | "callersReply";

/** The result of a call that no driver can answer, once its timeout has passed. */
export const timedOut = (wait: Wait): WireResult => JSON.parse(addon.timedOut(wait));

/** In milliseconds. The core's `Options::timeout_margin` says what the margin is for. */
export function timeoutsOf(driverOptions: string): [timeout: number, margin: number] {
  return JSON.parse(withCoreErrors(() => addon.timeouts(driverOptions)));
}

/** One try at getting a connection. */
export interface Attempt {
  /** After a failure, since the idle connections may be to the same dead or demoted server. */
  readonly anew: boolean;
  /** Set by the connector. It gives up what it can, and says what it was waiting for. */
  cancel?(): Wait;
}

/** What a connector throws when the application's pool has itself given up the wait. */
export class PoolExhausted extends Error {}

/** Gives out connections to one database. */
export interface Connector {
  readonly dialect: Dialect;
  /** That of the URL. */
  readonly schema?: string | null;
  connect(attempt: Attempt): Connection | Promise<Connection>;
  /** For SQLite, before a call in a caller's transaction. It throws if the file has been replaced. */
  checkFile?(): void;
  /** After a connection was silent, the idle ones are likely to be so too. */
  dropIdleConnections?(): void;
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
export class Session implements Watched {
  /** When the run at hand times out. */
  deadline = Infinity;
  /** The pool that the last script waited for in vain, if that is how it ended. */
  exhausted: Wait | undefined;
  readonly #connector: Connector;
  readonly #setup: string[];
  readonly #timeout: number;
  #connection: Connection | undefined;
  #hasFailed = false;
  /** The script that is out. What is left of one that timed out must not touch the session. */
  #running: (Attempt & { resolve(outcome: string): void }) | undefined;

  constructor(connector: Connector, driverOptions: string) {
    this.#connector = connector;
    this.#setup = JSON.parse(withCoreErrors(() => addon.connectionSetup(driverOptions)));
    [this.#timeout] = timeoutsOf(driverOptions);
  }

  /** The script's outcome, for the core. It never throws. */
  async run({ statements, delayMs, renewsTimeout }: Script): Promise<string> {
    if (delayMs > 0) await sleep(delayMs);
    if (renewsTimeout) this.deadline = monotonic() + this.#timeout;
    this.exhausted = undefined;
    if (monotonic() >= this.deadline) return this.#timeOut("turn");
    return new Promise((resolve) => {
      const running = { anew: this.#hasFailed, resolve };
      this.#running = running;
      watch(this, this.deadline);
      this.#send(running, statements).then(
        (rows) => {
          if (this.#running !== running) return;
          this.#hasFailed = false;
          this.#finish(rows);
        },
        (error) => {
          if (this.#running !== running) return;
          this.#hasFailed = true;
          this.end("abandon");
          const { dialect } = this.#connector;
          const isPool = error instanceof PoolExhausted;
          this.#finish(isPool ? this.#timeOut("applicationPool") : failureOutcome(dialect, error));
        },
      );
    });
  }

  expire(): void {
    const wait = this.#connection ? "reply" : (this.#running?.cancel?.() ?? "connection");
    if (wait === "reply") this.#connector.dropIdleConnections?.();
    this.#finish(this.#timeOut(wait));
  }

  async #send(attempt: Attempt, statements: Statement[]): Promise<string> {
    const connection = this.#connection ?? (await this.#connector.connect(attempt));
    if (this.#running !== attempt) {
      connection.release();
      return "";
    }
    this.#connection = connection;
    if (!configuredConnections.has(connection.identity)) {
      for (const sql of this.#setup) await connection.run({ sql, params: [] });
      configuredConnections.add(connection.identity);
    }
    const rows = [];
    connection.beforeScript?.();
    try {
      for (const statement of statements) rows.push(await connection.run(statement));
    } catch (error) {
      // MySQL would keep the locks until it notices that the connection is closed.
      if (this.#connector.dialect === "mysql" && Object(error).sqlState) {
        await Promise.allSettled([connection.run({ sql: "ROLLBACK", params: [] })]);
      }
      throw error;
    }
    connection.afterScript?.();
    return JSON.stringify({ rows });
  }

  #finish(outcome: string): void {
    unwatch(this);
    this.#running?.resolve(outcome);
    this.#running = undefined;
  }

  #timeOut(wait: Wait): string {
    if (wait === "applicationPool" || wait === "sharedPool") this.exhausted = wait;
    this.end("abandon");
    return JSON.stringify({ timeout: wait });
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
