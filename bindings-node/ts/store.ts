// A book in a database. The core's driver decides everything, and this runs what it asks for.

import { setImmediate as nextTurn } from "node:timers/promises";
import type { Backend } from "../../bindings-js/src/book.js";
import { type WireResult, withCoreErrors } from "../../bindings-js/src/error.js";
import { OPERATIONS } from "../../bindings-js/src/generated/table.js";
import { addon, type DriverHandle } from "./addon.js";
import { type Connector, Session, type Step } from "./session.js";

/** The most calls in one run of the driver, which bounds how long it blocks the event loop. */
const MAX_CALLS = 1000;

interface PendingCall {
  call: [operation: string, input: string];
  resolve(result: WireResult): void;
  reject(error: unknown): void;
}

/** A driver and the calls that wait for it. Concurrent calls share one commit. */
class Dispatcher {
  readonly #driver: DriverHandle;
  readonly #session: Session;
  readonly #now: () => number;
  readonly #forScans: boolean;
  readonly #waiting: PendingCall[] = [];
  #draining: Promise<void> | undefined;

  constructor(connector: Connector, driverOptions: string, now: () => number, forScans: boolean) {
    this.#driver = withCoreErrors(() => new addon.Driver(driverOptions));
    this.#session = new Session(connector, driverOptions);
    this.#now = now;
    this.#forScans = forScans;
  }

  call(operation: string, input: string): Promise<WireResult> {
    return new Promise((resolve, reject) => {
      this.#waiting.push({ call: [operation, input], resolve, reject });
      this.#draining ??= this.#drain();
    });
  }

  async close(): Promise<void> {
    await this.#draining;
    this.#driver.close();
  }

  async #drain(): Promise<void> {
    while (this.#waiting.length > 0) {
      await nextTurn();
      const taken = this.#waiting.splice(0, MAX_CALLS);
      try {
        const results = await this.#run(taken.map(({ call }) => call));
        this.#session.end("release");
        for (const [index, result] of results.entries()) taken[index]?.resolve(result);
      } catch (error) {
        this.#session.end("abandon");
        for (const { reject } of taken) reject(error);
      }
    }
    this.#draining = undefined;
  }

  async #run(calls: PendingCall["call"][]): Promise<WireResult[]> {
    const ask = (next: (now: number) => string): Exclude<Step, { read: true }> => {
      const now = this.#now();
      return JSON.parse(withCoreErrors(() => next(now)));
    };
    let step = ask((now) => this.#driver.start(calls, now));
    while ("run" in step) {
      // SQLite is synchronous, so a long scan has to yield to the event loop by itself.
      if (this.#forScans) await nextTurn();
      const outcome = await this.#session.run(step.run);
      step = ask((now) => this.#driver.resume(outcome, now));
    }
    return step.done;
  }
}

/** The backend of a book in a database. */
export function storeBackend(
  connector: Connector,
  driverOptions: string,
  now: () => number,
): Backend {
  const calls = new Dispatcher(connector, driverOptions, now, false);
  const scans = new Dispatcher(connector, driverOptions, now, true);
  return {
    call: (operation, input) =>
      (OPERATIONS.get(operation)?.scan ? scans : calls).call(operation, input),
    async close() {
      await Promise.all([calls.close(), scans.close()]);
      await connector.close();
    },
  };
}
