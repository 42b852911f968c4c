// What a kind of database provides, and how the core's scripts are run on it.

import { setTimeout as sleep } from "node:timers/promises";
import { throughCore, type WireResult } from "../../bindings-js/src/error.js";
import { addon } from "./addon.js";

export interface Statement {
  sql: string;
  params: (string | number)[];
}

export interface Script {
  statements: Statement[];
  delayMs: number;
}

export type Step = { run: Script } | { read: true } | { done: WireResult[] };

export interface Connection {
  /** The same object whenever the pool gives out the same connection. */
  readonly identity: object;
  /** The statement's rows, whose cells are text, integers or null. */
  run(statement: Statement): unknown[][] | Promise<unknown[][]>;
  /** Gives it back, with no transaction open. */
  release(): void;
  /** Gives it up after a failure, ending any transaction. */
  abandon(): void;
}

export interface Store {
  readonly dialect: "sqlite" | "postgresql" | "mysql";
  connect(): Connection | Promise<Connection>;
  /** Closes what the store itself opened. */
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

const setUp = new WeakSet<object>();

/** Runs scripts on one connection, from the first of a run to its end. */
export class Session {
  readonly #store: Store;
  readonly #setup: string[];
  #connection: Connection | undefined;

  constructor(store: Store, settings: string) {
    this.#store = store;
    this.#setup = JSON.parse(throughCore(() => addon.connectionSetup(settings)));
  }

  /** The script's outcome, for the core. It never throws. */
  async run({ statements, delayMs }: Script): Promise<string> {
    if (delayMs > 0) await sleep(delayMs);
    try {
      this.#connection ??= await this.#store.connect();
      const connection = this.#connection;
      if (!setUp.has(connection.identity)) {
        for (const sql of this.#setup) await connection.run({ sql, params: [] });
        setUp.add(connection.identity);
      }
      const rows = [];
      for (const statement of statements) rows.push(await connection.run(statement));
      return JSON.stringify({ rows });
    } catch (error) {
      this.end("abandon");
      return JSON.stringify({ failure: this.#describe(error as DriverError) });
    }
  }

  end(how: "release" | "abandon"): void {
    const connection = this.#connection;
    this.#connection = undefined;
    connection?.[how]();
  }

  #describe({ code, errno, message }: DriverError): { code: string; message: string } {
    // A refused connection to a name with several addresses has a code but no message.
    return {
      code: String((this.#store.dialect === "mysql" ? errno : code) ?? ""),
      message: message || String(code),
    };
  }
}

interface DriverError extends Error {
  code?: string;
  errno?: number;
}
