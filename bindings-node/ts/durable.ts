// A book in a database. The core's driver decides everything, and this runs what it asks for.

import { setImmediate as nextTurn } from "node:timers/promises";
import type { Engine } from "../../bindings-js/src/book.js";
import { throughCore, type WireResult } from "../../bindings-js/src/error.js";
import { OPERATIONS } from "../../bindings-js/src/generated/table.js";
import { addon, type DriverHandle } from "./addon.js";
import { Session, type Step, type Store } from "./store.js";

/** Bounds how long one run keeps the event loop. */
const MOST_CALLS = 1000;

interface Waiting {
  call: [operation: string, input: string];
  resolve(result: WireResult): void;
  reject(error: unknown): void;
}

/** A driver and the calls that wait for it. Those that wait together share a commit. */
class Lane {
  readonly #driver: DriverHandle;
  readonly #session: Session;
  readonly #now: () => number;
  readonly #forScans: boolean;
  readonly #waiting: Waiting[] = [];
  #draining: Promise<void> | undefined;

  constructor(store: Store, settings: string, now: () => number, forScans: boolean) {
    this.#driver = throughCore(() => new addon.Driver(settings));
    this.#session = new Session(store, settings);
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
      const taken = this.#waiting.splice(0, MOST_CALLS);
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

  async #run(calls: Waiting["call"][]): Promise<WireResult[]> {
    const ask = (next: (now: number) => string): Exclude<Step, { read: true }> => {
      const now = this.#now();
      return JSON.parse(throughCore(() => next(now)));
    };
    let step = ask((now) => this.#driver.start(calls, now));
    while ("run" in step) {
      // SQLite answers at once, so a long scan has to let other work in by itself.
      if (this.#forScans) await nextTurn();
      const outcome = await this.#session.run(step.run);
      step = ask((now) => this.#driver.resume(outcome, now));
    }
    return step.done;
  }
}

export function durableEngine(store: Store, settings: string, now: () => number): Engine {
  const calls = new Lane(store, settings, now, false);
  const scans = new Lane(store, settings, now, true);
  return {
    call: (operation, input) =>
      (OPERATIONS.get(operation)?.mode === "scan" ? scans : calls).call(operation, input),
    async close() {
      await Promise.all([calls.close(), scans.close()]);
      await store.close();
    },
  };
}
