import { invalidInput } from "./error.js";
import type { BookMethods } from "./generated/methods.js";
import type { Event, WorkerRound } from "./generated/values.js";
import { onWrite } from "./wake.js";
import { isObject } from "./wire.js";

/** The longest delay that a timer can hold. */
const MAX_POLL_MS = 2 ** 31 - 1;

/** What a worker needs of a book. */
type Book = Pick<
  BookMethods,
  "nextWork" | "claimConsumer" | "releaseConsumer" | "reportConsumerError" | "acknowledge"
>;

/** How a worker runs. Without `consumer` and `handle` it only wakes for deadlines. */
export interface WorkerOptions {
  /** The name under which the book remembers how far `handle` has come. */
  consumer?: string;
  /**
   * Takes each page of events, in order. If it throws, the same events come again later, so make it
   * idempotent by their `uid`. A promise that it returns is awaited, and so is each one in a list.
   * It cannot be a generator, and returning an iterator counts as a failure.
   */
  handle?: (events: Event[]) => unknown;
  /** The longest sleep, and so the wait after a failure, in milliseconds. 5,000 unless given. */
  poll?: number;
  /**
   * How long the other workers wait if this one dies, from a second to an hour, in milliseconds.
   * 10,000 unless given. It is renewed while `handle` runs, unless that blocks the event loop.
   */
  lease?: number;
  /** Takes each failure, and the worker goes on even if it throws. `console.error` unless given. */
  onError?: (error: unknown) => void;
}

/** What a worker keeps from `start` to `stop`. */
class Shift {
  readonly name = `${processId()}-${Math.random().toString(16).slice(2, 14)}`;
  readonly startedAt = performance.now();
  /** Aborted by the first write since the round began. */
  woken = new AbortController();
  writtenAt: number | undefined;
  hasClaimed = false;

  wake(): void {
    this.writtenAt = performance.now();
    // Without a reason, each abort would make an error with a stack trace.
    this.woken.abort(null);
  }
}

/**
 * Wakes for a book's deadlines and delivers its events, each at least once.
 *
 * Of the workers under one name, in any process or language, one delivers at a time. A commit in
 * this process wakes it at once, and one in another within half a second.
 */
export class Worker implements AsyncDisposable {
  readonly #book: Book;
  readonly #options: WorkerOptions;
  readonly #poll: number;
  #run: { stopping: AbortController; ended: Promise<void> } | undefined;

  /** Makes a worker, which does nothing until `start`. */
  constructor(book: Book, options: WorkerOptions = {}) {
    if (!isObject(options as unknown)) throw invalidInput("options", "must be an object");
    const { consumer, handle, onError, poll = 5000 } = options;
    if ((consumer === undefined) !== (handle === undefined)) {
      throw invalidInput("consumer", "must be given together with handle");
    }
    if (!(poll >= 1 && poll <= MAX_POLL_MS)) {
      throw invalidInput("poll", `must be 1 to ${MAX_POLL_MS} milliseconds`);
    }
    checkCallback("handle", handle);
    checkCallback("onError", onError);
    this.#book = book;
    this.#options = options;
    this.#poll = Number(poll);
  }

  /** Begins work in the background, unless it has begun. */
  start(): this {
    if (!this.#run || this.#run.stopping.signal.aborted) {
      const stopping = new AbortController();
      const before = this.#run?.ended ?? Promise.resolve();
      this.#run = { stopping, ended: before.then(() => this.#loop(stopping.signal)) };
    }
    return this;
  }

  /** Waits for the current page, so `handle` must not await it. Then gives up the lease. */
  async stop(): Promise<void> {
    this.#run?.stopping.abort();
    await this.#run?.ended;
  }

  /** The same as `stop`. */
  [Symbol.asyncDispose](): Promise<void> {
    return this.stop();
  }

  async #loop(stopped: AbortSignal): Promise<void> {
    const shift = new Shift();
    const stopListening = onWrite(this.#book, () => shift.wake());
    stopped.addEventListener("abort", () => shift.wake());
    while (!stopped.aborted) {
      let [pauseMs, sleepMs] = [this.#poll, this.#poll];
      try {
        [pauseMs, sleepMs] = await this.#work(shift);
      } catch (error) {
        void this.#report(error);
      }
      await sleep(pauseMs, stopped);
      if (sleepMs > pauseMs && !stopped.aborted) await sleep(sleepMs - pauseMs, shift.woken.signal);
    }
    stopListening();
    const { consumer } = this.#options;
    if (consumer === undefined || !shift.hasClaimed) return;
    // Failing that, the lease lapses.
    await this.#book.releaseConsumer({ consumer, worker: shift.name }).catch(ignore);
  }

  /** Delivers at most one page. Gives the pause and the whole sleep, in milliseconds. */
  async #work(shift: Shift): Promise<[number, number]> {
    try {
      let work = await this.#nextWork(shift);
      if (work.claim) {
        await this.#claim(shift);
        work = await this.#nextWork(shift);
      }
      await this.#deliverPage(shift, work);
      return [work.pauseMs, work.sleepMs];
    } catch (error) {
      void this.#report(error);
      const { sleepMs } = await this.#book.nextWork({ poll: this.#poll });
      return [sleepMs, sleepMs];
    }
  }

  #nextWork(shift: Shift): Promise<WorkerRound> {
    const since = (then: number) => Math.floor(performance.now() - then);
    shift.woken = new AbortController();
    return this.#book.nextWork({
      poll: this.#poll,
      consumer: this.#options.consumer,
      worker: shift.name,
      runningMs: since(shift.startedAt),
      writtenMs: shift.writtenAt === undefined ? undefined : since(shift.writtenAt),
    });
  }

  async #claim(shift: Shift): Promise<void> {
    const { consumer = "", lease } = this.#options;
    shift.hasClaimed = true;
    await this.#book.claimConsumer({ consumer, worker: shift.name, lease });
  }

  /** Never rejects. Nothing awaits it, so that `onError` can await `stop`. */
  async #report(error: unknown): Promise<void> {
    const { onError = console.error } = this.#options;
    try {
      await finish("onError", onError(error));
    } catch (failure) {
      console.error("holdbook: a worker's onError failed with", failure, "while it took", error);
    }
  }

  async #deliverPage(shift: Shift, work: WorkerRound): Promise<void> {
    const { consumer, handle } = this.#options;
    const { events, renewMs, after, attempt } = work;
    const [first, last] = [events[0], events.at(-1)];
    if (consumer === undefined || !handle || !first || !last) return;
    const [own, { position, uid }] = [{ consumer, worker: shift.name }, last];
    const page = { firstPosition: first.position, lastPosition: position, attempt };
    shift.writtenAt = undefined;
    // A fault that lasts is reported when the page is acknowledged.
    const renewing = setInterval(() => this.#claim(shift).catch(ignore), renewMs);
    try {
      await finish("handle", handle(events));
    } catch (error) {
      const message = describe(error);
      await this.#book.reportConsumerError({ ...own, ...page, message }).catch(ignore);
      throw error;
    } finally {
      clearInterval(renewing);
    }
    await this.#book.acknowledge({ ...own, position, uid, after });
  }
}

function ignore(): void {}

/** A browser has none. */
function processId(): number {
  return (globalThis as { process?: { pid?: number } }).process?.pid ?? 0;
}

/** Anything can be thrown, and the book takes no half of a surrogate pair. */
function describe(error: unknown): string {
  try {
    return String(error).replace(/\p{Surrogate}/gu, "?");
  } catch {
    return typeof error;
  }
}

function checkCallback(field: string, callback: unknown): void {
  if (callback === undefined) return;
  const kind = Object.prototype.toString.call(callback);
  if (typeof callback !== "function" || kind.endsWith("GeneratorFunction]")) {
    throw invalidInput(field, "must be a plain or async function: nothing would run a generator");
  }
}

/** Waits for what a callback returned, and refuses work that nothing would run. */
async function finish(field: string, returned: unknown): Promise<void> {
  const result = await returned;
  // Waits for every part, so that none is still running when the page comes again.
  for (const part of await Promise.allSettled(Array.isArray(result) ? result : [result])) {
    if (part.status === "rejected") throw part.reason;
    const value = Object(part.value);
    const isIterable = Symbol.iterator in value || Symbol.asyncIterator in value;
    if (isIterable && typeof value.next === "function") {
      throw invalidInput(field, "must do its work, not return an iterator that nothing would run");
    }
  }
}

function sleep(milliseconds: number, stopped: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(wake, stopped.aborted ? 0 : milliseconds);
    stopped.addEventListener("abort", wake);
    function wake() {
      clearTimeout(timer);
      stopped.removeEventListener("abort", wake);
      resolve();
    }
  });
}
