// A book inside the application's own transaction.

import {
  type AtomicResults,
  type BatchResults,
  bookClosed,
  type Operations,
  operationsOn,
} from "../../bindings-js/src/book.js";
import type { Command } from "../../bindings-js/src/command.js";
import {
  hostError,
  invalidInput,
  unwrap,
  type WireResult,
  withCoreErrors,
} from "../../bindings-js/src/error.js";
import type { BookMethods } from "../../bindings-js/src/generated/methods.js";
import { wakeWorkers } from "../../bindings-js/src/wake.js";
import { stringify } from "../../bindings-js/src/wire.js";
import { addon, type DriverHandle } from "./addon.js";
import {
  type AdapterCaller,
  type AsyncCaller,
  adapterCaller,
  callerOn,
  driverErrorIn,
  isAdapter,
  noTransaction,
  type SyncCaller,
} from "./caller.js";
import { postgresqlRunner } from "./postgresql.js";
import {
  type Done,
  failureOutcome,
  type Script,
  type Statement,
  timedOut,
  timeoutsOf,
} from "./session.js";
import type { Store } from "./store.js";
import { type Runs, reported } from "./telemetry.js";
import { monotonic, unwatch, watch } from "./watchdog.js";

/** A book's machines and batches, inside a transaction. */
export type BookWithin = Operations;

/** What is done with the book in an ORM's transaction. */
export type Scope<Transaction, Result> = (
  book: BookWithin,
  transaction: Transaction,
) => Result | PromiseLike<Result>;

type Encode = Parameters<Parameters<typeof operationsOn>[0]>[0];

type Synchronous<Methods> = {
  [Name in keyof Methods]: Methods[Name] extends (...input: infer Input) => Promise<infer Reply>
    ? (...input: Input) => Reply
    : Synchronous<Methods[Name]>;
};

/** The same for better-sqlite3. Every method returns its reply, or throws its refusal. */
export interface SyncBookWithin extends Synchronous<BookMethods> {
  /** Runs up to 1,000 commands in order. A refusal stops none of the others. */
  batch<const Commands extends readonly Command[]>(
    input: Commands | { commands: Commands },
  ): BatchResults<Commands>;
  /** Runs 1 to 1,000 commands in order, all or none, under one key. */
  atomic<const Commands extends readonly Command[]>(input: {
    key: string;
    commands: Commands;
  }): AtomicResults<Commands>;
  /** Runs an operation by its name, such as `ledger.transfer`, with plain JSON values in and out. */
  call(operation: string, input?: unknown): unknown;
}

/** Each has a cache, so a burst of callers must not leave a driver for each of them. */
const MAX_IDLE_DRIVERS = 16;

/** One call. It yields each statement, and is given its rows or thrown its failure. */
type Run<Result> = Generator<Statement, Result, unknown[][]>;

export function wrongDatabase(book = "main"): Error {
  const message = `the connection is not to the database that has book "${book}"`;
  return hostError({ code: "wrong_database", book }, 400, message);
}

/** What a book keeps for its callers' transactions. */
export class Callers {
  readonly #store: Store;
  readonly #runOnPostgresql: ReturnType<typeof postgresqlRunner>;
  /** By their kind of placeholder. */
  readonly #idle = { usual: [] as DriverHandle[], question: [] as DriverHandle[] };
  readonly #timeout: number;
  #location: string | null = null;
  #closed = false;

  constructor(store: Store, prepare: boolean | undefined) {
    this.#store = store;
    [this.#timeout] = timeoutsOf(stringify(store.settings.options));
    this.#runOnPostgresql = postgresqlRunner(prepare);
  }

  within(connection: unknown, scope: unknown): unknown {
    const { connector, options } = this.#store.settings;
    if (isAdapter(connection)) {
      if (typeof scope !== "function") {
        throw invalidInput(
          "scope",
          "must be a function: orm.transaction(book.within(adapter, scope))",
        );
      }
      // Nothing can hold back an ORM's COMMIT but the function that it runs the transaction around.
      return async (transaction: object) =>
        this.#inScope(adapterCaller(connection, transaction, connector.dialect), (book) =>
          scope(book, transaction),
        );
    }
    const caller = callerOn(connection, this.#runOnPostgresql);
    if (caller.dialect !== connector.dialect) throw wrongDatabase(options.name);
    if (scope !== undefined) throw invalidInput("scope", "is only for an adapter");
    if ("turns" in caller) return operationsOn((encode) => this.#callInTurn(caller, encode));
    // A transaction of better-sqlite3 ends before any promise settles.
    return operationsOn((encode) => {
      const [operation, input, read] = encode();
      const call = (runs?: Runs) => runSync(caller, this.#begin(caller, [operation, input], runs));
      return read(unwrap(reported(options.name, operation, call)));
    });
  }

  /** The calls that were made finish by themselves, since they need nothing of the book's own. */
  close(): void {
    this.#closed = true;
    for (const idle of Object.values(this.#idle)) {
      for (const driver of idle.splice(0)) driver.close();
    }
  }

  async #inScope(caller: AdapterCaller, scope: (book: BookWithin) => unknown): Promise<unknown> {
    let ended = false;
    const book = operationsOn(async (encode) => {
      if (ended) throw noTransaction("the function that was given to `within` has ended");
      return this.#callInTurn(caller, encode);
    });
    let result: unknown;
    try {
      result = await scope(book);
    } finally {
      ended = true;
      await caller.turns.take(() => {});
    }
    return caller.isCut ? unwrap(timedOut("callersReply")) : result;
  }

  /** Takes its place in the queue before it first waits. */
  async #callInTurn(caller: AsyncCaller, encode: Encode): Promise<unknown> {
    const [operation, input, read] = encode();
    const call = (runs?: Runs) => {
      const run = this.#begin(caller, [operation, input], runs);
      return caller.turns.take(() => runInTime(caller, run, this.#timeout));
    };
    return read(unwrap(await reported(this.#store.settings.options.name, operation, call)));
  }

  #begin(caller: SyncCaller | AsyncCaller, call: [string, string], runs?: Runs): Run<WireResult> {
    if (this.#closed) throw bookClosed();
    this.#store.settings.connector.checkFile?.();
    this.#location ??= this.#store.location();
    return this.#call(caller, call, runs);
  }

  *#call(caller: SyncCaller | AsyncCaller, call: [string, string], runs?: Runs): Run<WireResult> {
    const { placeholders } = caller;
    const idle = this.#idle[placeholders ?? "usual"];
    const driver = idle.pop() ?? this.#newDriver(placeholders);
    try {
      const { done, number } = yield* this.#drive(driver, call);
      if (number && !this.#closed) this.#store.number();
      wakeWorkers(this.#store, call[0]);
      return done[0] as WireResult;
    } catch (error) {
      try {
        for (const sql of driver.undo()) yield { sql, params: [] };
      } catch {
        // The savepoint or the transaction is gone already.
      }
      throw error;
    } finally {
      runs?.push(JSON.parse(driver.cost()));
      if (this.#closed || idle.length >= MAX_IDLE_DRIVERS) driver.close();
      else idle.push(driver);
    }
  }

  #newDriver(placeholders: string | undefined): DriverHandle {
    const within = { location: this.#location };
    const options = stringify({ ...this.#store.settings.options, placeholders, within });
    return withCoreErrors(() => new addon.Driver(options));
  }

  /** Throws the caller's own driver's error, so that their retry recognises a deadlock. */
  *#drive(driver: DriverHandle, call: [string, string]): Run<Done> {
    const { connector, now } = this.#store.settings;
    const ask = (next: (now: number) => string): { run: Script } | { failed: true } | Done => {
      const time = now();
      return JSON.parse(withCoreErrors(() => next(time)));
    };
    let step = ask((now) => driver.start([call], now));
    let lastError: unknown;
    while ("run" in step) {
      let outcome: string;
      try {
        const rows = [];
        for (const statement of step.run.statements) rows.push(yield statement);
        outcome = JSON.stringify({ rows });
      } catch (error) {
        lastError = error;
        outcome = failureOutcome(connector.dialect, driverErrorIn(error));
      }
      step = ask((now) => driver.resume(outcome, now));
    }
    if ("failed" in step) throw lastError;
    return step;
  }
}

function runSync(caller: SyncCaller, run: Run<WireResult>): WireResult {
  caller.check();
  let next = run.next();
  while (!next.done) {
    let rows: unknown[][];
    try {
      rows = caller.run(next.value);
    } catch (error) {
      next = run.throw(error);
      continue;
    }
    next = run.next(rows);
  }
  return next.value;
}

function runInTime(
  caller: AsyncCaller,
  run: Run<WireResult>,
  timeout: number,
): Promise<WireResult> {
  return new Promise((resolve, reject) => {
    const watched = {
      expire() {
        resolve(timedOut("callersReply"));
        caller.cut();
      },
    };
    watch(watched, monotonic() + timeout);
    runAsync(caller, run)
      .finally(() => unwatch(watched))
      .then(resolve, reject);
  });
}

async function runAsync(caller: AsyncCaller, run: Run<WireResult>): Promise<WireResult> {
  await caller.check?.();
  let next = run.next();
  while (!next.done) {
    next = await caller.run(next.value).then(
      (rows) => run.next(rows),
      (error) => run.throw(error),
    );
  }
  return next.value;
}
