// A book in a database. The core's driver decides everything, and this runs what it asks for.

import { setImmediate as nextTurn } from "node:timers/promises";
import type { Backend } from "../../bindings-js/src/book.js";
import { type WireResult, withCoreErrors } from "../../bindings-js/src/error.js";
import { OPERATIONS } from "../../bindings-js/src/generated/table.js";
import { stringify } from "../../bindings-js/src/wire.js";
import { addon, type DriverHandle } from "./addon.js";
import { type Connector, type Done, Session, type Step, timedOut, timeoutsOf } from "./session.js";
import type { Runs } from "./telemetry.js";
import { monotonic, unwatch, type Watched, watch } from "./watchdog.js";

/** The most calls in one run of the driver, which bounds how long it blocks the event loop. */
const MAX_CALLS = 1000;

/** What every driver of one book is made from. */
export interface Settings {
  connector: Connector;
  /** The core's options. */
  options: { name?: string | undefined };
  now(): number;
}

interface PendingCall {
  call: [operation: string, input: string];
  deadline: number;
  runs: Runs | undefined;
  resolve(result: WireResult): void;
  reject(error: unknown): void;
}

interface Role {
  /** Further options for the core. */
  options?: { shared?: boolean; create?: boolean };
  forScans?: boolean;
  /** Runs a call that has to wait long for a lock. Without this, it gets `lock_timeout`. */
  handOver?(pending: PendingCall): void;
}

/** A driver and the calls that wait for it. Concurrent calls share one commit. */
class Dispatcher implements Watched {
  readonly #driver: DriverHandle;
  readonly #session: Session;
  readonly #now: () => number;
  readonly #role: Role;
  readonly #timeout: number;
  readonly #margin: number;
  /** By their deadlines. */
  readonly #waiting: PendingCall[] = [];
  #draining: Promise<void> | undefined;

  constructor({ connector, options, now }: Settings, role: Role) {
    const driverOptions = stringify({ ...options, ...role.options });
    this.#driver = withCoreErrors(() => new addon.Driver(driverOptions));
    this.#session = new Session(connector, driverOptions);
    [this.#timeout, this.#margin] = timeoutsOf(driverOptions);
    this.#now = now;
    this.#role = role;
  }

  call(operation: string, input: string, runs?: Runs): Promise<WireResult> {
    // A scan waits for the scans before it, whose every step has a timeout.
    const deadline = this.#role.forScans ? Infinity : monotonic() + this.#timeout;
    return new Promise((resolve, reject) => {
      this.add({ call: [operation, input], deadline, runs, resolve, reject });
    });
  }

  add(pending: PendingCall): void {
    if (this.#waiting.push(pending) === 1) this.#watchFirst();
    this.#draining ??= this.#drain();
  }

  /** Answers the waiting calls that have too little time left to be begun. */
  expire(): void {
    const result = () => timedOut(this.#session.exhausted ?? "turn");
    for (const { resolve } of this.#takeUntil(monotonic() + this.#margin)) resolve(result());
  }

  #takeUntil(deadline: number, most = Infinity): PendingCall[] {
    const later = this.#waiting.findIndex((pending) => pending.deadline > deadline);
    const taken = this.#waiting.splice(0, Math.min(later < 0 ? Infinity : later, most));
    this.#watchFirst();
    return taken;
  }

  #watchFirst(): void {
    const [first] = this.#waiting;
    if (first) watch(this, first.deadline);
    else unwatch(this);
  }

  location(): string | null {
    return this.#driver.location();
  }

  async close(): Promise<void> {
    await this.#draining;
    this.abort();
  }

  /** Fails the run that is under way, once its script has ended. */
  abort(): void {
    this.#driver.close();
  }

  async #drain(): Promise<void> {
    while (this.#waiting.length > 0) {
      await nextTurn();
      this.expire();
      const [first] = this.#waiting;
      if (!first) break;
      const taken = this.#takeUntil(first.deadline + this.#margin, MAX_CALLS);
      this.#session.deadline = Math.min(first.deadline, monotonic() + this.#timeout);
      try {
        const { done, blocked } = await this.#run(taken.map(({ call }) => call));
        this.#session.end("release");
        for (const [index, pending] of taken.entries()) {
          pending.runs?.push(JSON.parse(this.#driver.cost()));
          if (this.#role.handOver && blocked?.includes(index)) this.#role.handOver(pending);
          else pending.resolve(done[index] as WireResult);
        }
      } catch (error) {
        this.#session.end("abandon");
        for (const { reject } of taken) reject(error);
      }
    }
    this.#draining = undefined;
  }

  async #run(calls: PendingCall["call"][]): Promise<Done> {
    const ask = (next: (now: number) => string): Exclude<Step, { read: true }> => {
      const now = this.#now();
      return JSON.parse(withCoreErrors(() => next(now)));
    };
    let step = ask((now) => this.#driver.start(calls, now));
    while ("run" in step) {
      // SQLite is synchronous, so a long scan has to yield to the event loop by itself.
      if (this.#role.forScans) await nextTurn();
      const outcome = await this.#session.run(step.run);
      step = ask((now) => this.#driver.resume(outcome, now));
    }
    return step;
  }
}

/** The backend of a book in a database. Each dispatcher connects when it gets a call. */
export class Store implements Backend {
  readonly settings: Settings;
  readonly #calls: Dispatcher;
  /** For the calls that wait long for a lock, so that the others go on. */
  readonly #blocked: Dispatcher;
  readonly #scans: Dispatcher;
  readonly #numbering: Dispatcher;
  #isNumbering = false;

  constructor(settings: Settings) {
    this.settings = settings;
    this.#calls = new Dispatcher(settings, {
      options: { shared: true },
      handOver: (pending) => this.#blocked.add(pending),
    });
    this.#blocked = new Dispatcher(settings, { options: { create: false } });
    this.#scans = new Dispatcher(settings, { forScans: true });
    this.#numbering = new Dispatcher(settings, { options: { shared: true, create: false } });
  }

  call(operation: string, input: string, runs?: Runs): Promise<WireResult> {
    const dispatcher = OPERATIONS.get(operation)?.scan ? this.#scans : this.#calls;
    return dispatcher.call(operation, input, runs);
  }

  /** Where the book is, once it has been opened. */
  location(): string | null {
    return this.#calls.location();
  }

  /** Numbers the log in the background. If that fails, whoever next needs positions does it. */
  number(): void {
    if (this.#isNumbering) return;
    this.#isNumbering = true;
    const finished = () => {
      this.#isNumbering = false;
    };
    this.#numbering.call("about", "{}").then(finished, finished);
  }

  async close(): Promise<void> {
    // It may be waiting for a pool whose last connection the closing caller has.
    this.#numbering.abort();
    await Promise.all([this.#calls.close(), this.#scans.close()]);
    await this.#blocked.close();
    await this.settings.connector.close();
  }
}
